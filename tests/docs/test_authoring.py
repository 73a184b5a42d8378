import pytest

from racereferee import Referee
from racereferee.cli import main
from tests.support.docs import commands, files

PAGE = "guides/authoring.md"
FILES = files(PAGE)
KINDS = {
    "box.csv": "tracks",
    "wet-box.toml": "tracks",
    "light-gt.toml": "vehicles",
    "sprinter.toml": "vehicles",
    "low-drag.toml": "tunes",
    "rainy.toml": "rulesets",
    "club.toml": "modes",
    "wet-bikes.toml": "modes",
}


@pytest.fixture(autouse=True)
def _beside_the_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize("name", sorted(set(FILES) - {"race.toml"}))
def test_each_example_is_ready(name):
    assert Referee.catalogue(KINDS[name]).check(name).findings == ()


def test_the_garage_commands_run_and_so_does_the_race_that_uses_every_file():
    for command in commands(PAGE):
        assert main(command) == 0, command
    assert Referee().run("race.toml").cars == 4
    assert Referee().verify("club-night").verdict == "verified"
