"""What an earlier release stored opens, verifies and gives the same answers."""

import json
import re
import shutil

import pytest

from racereferee import Referee
from scripts.compatibility.fixtures import ANSWERS, FOLDER, ROOT, STORE, answer, differences
from tests.support.databases import stored_rows

FIXTURES = sorted(file.parent.name for file in FOLDER.glob(f"*/{ANSWERS}"))
SOURCE = ("app", "domain", "projections", "replay")


@pytest.fixture(params=FIXTURES)
def copy(request, tmp_path, monkeypatch):
    shutil.copytree(FOLDER / request.param, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_every_command_gives_the_pinned_answer(copy):
    pinned = json.loads((copy / ANSWERS).read_text("utf-8"))
    verdicts = [
        said["json"]["verdict"] for name, said in pinned.items() if name.startswith("verify")
    ]
    assert set(verdicts) == {"verified"}
    found = {command: answer(command) for command in pinned}
    assert list(differences(pinned, found)) == []


def test_the_store_takes_new_decisions_and_backs_up_with_every_link(copy):
    referee = Referee(STORE)
    assert referee.backup("copy.db").events == len(stored_rows(copy / STORE))
    for row in referee.races():
        if not row["voided"]:
            driver = referee.results(row["id"]).rows[0].driver
            stewards = referee.stewards(row["id"])
            stewards.penalty(driver, {"warning": 0}, review=True, by="Lee", reason="Years later")
            assert referee.verify(row["id"]).verdict == "verified"


def test_a_file_imports_and_exports_with_the_same_head(copy):
    referee, files = Referee("new.db"), sorted(copy.glob("*.race"))
    assert files
    for file in files:
        referee.import_file(file, file.stem)
        assert referee.export(file.stem, "again.race") == referee.verify(file).head


def test_every_topic_in_the_source_is_in_a_fixture(tmp_path):
    sources = (file for folder in SOURCE for file in (ROOT / folder).rglob("*.py"))
    topic = re.compile(r'"([a-z-]+\.[a-z-]+\.v\d+)"')
    known = {name for file in sources for name in topic.findall(file.read_text("utf-8"))}
    copies = [shutil.copyfile(FOLDER / name / STORE, tmp_path / name) for name in FIXTURES]
    stored = {row[3] for store in copies for row in stored_rows(store)}
    assert stored - known == set(), "these were released, and must always be read"
    assert known - stored == set(), "add a fixture for these: see docs/internals/development.md"


def test_only_an_added_key_is_no_difference():
    pinned = {"rows": [{"points": 25, "team": None}]}
    assert not list(differences(pinned, {"rows": [{"points": 25, "team": None, "wins": 1}]}))
    for rows in ([], [{"points": 25}], [{"points": 18, "team": None}]):
        assert list(differences(pinned, {"rows": rows}))
