"""Fixtures: the command line in this process, and one short real race to share."""

import json
import shutil
from typing import NamedTuple

import pytest

from racereferee import Referee
from racereferee.cli import main
from racereferee.replay.racefile.format import read_race_file


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs `referee` in an empty folder. A traceback would fail the test as an exception."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)  # Also restores the path that a driver extends.

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def short_race_folder(tmp_path_factory):
    """Holds `short.race`, and `referee.db` with that race as `short`: four bots, two laps."""
    folder = tmp_path_factory.mktemp("short")
    Referee(folder / "referee.db").run(
        race="short", bots=4, laps=2, export_to=folder / "short.race"
    )
    return folder


@pytest.fixture(scope="session")
def short_log(short_race_folder):
    return read_race_file(short_race_folder / "short.race")


@pytest.fixture
def referee(short_race_folder, tmp_path):
    """A referee with its own copy of the short race, in the folder where `cli` runs."""
    shutil.copytree(short_race_folder, tmp_path, dirs_exist_ok=True)
    return Referee(tmp_path / "referee.db")
