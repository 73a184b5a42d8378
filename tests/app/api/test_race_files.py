"""Whatever only reads a race takes a `.race` file too."""

import dataclasses
import io
from importlib.metadata import version
from pathlib import Path

import pytest

import racereferee
from racereferee import BadInputError, Referee
from tests.support.leagues import STEWARD, finishing


def inputs(referee, race):
    referee.write_inputs(race, table := io.StringIO())
    return table.getvalue()


READINGS = {
    "results": Referee.results,
    "results as of": lambda referee, race: referee.results(race, as_of=3),
    "laps": Referee.laps,
    "incidents": Referee.incidents,
    "events": Referee.events,
    "tape": lambda referee, race: referee.events(race, tape=True),
    "version": Referee.version,
    "export_bytes": Referee.export_bytes,
    "export_warnings": Referee.export_warnings,
    "penalties": lambda referee, race: referee.stewards(race).penalties(),
    "cases": lambda referee, race: referee.stewards(race).cases(),
    "history": lambda referee, race: referee.stewards(race).history(),
    "document": lambda referee, race: referee.stewards(race).document(),
}


@pytest.mark.parametrize(("race", "own"), [("short", inputs), ("read", Referee.source)])
def test_a_file_gives_the_stored_race_s_answers_and_makes_no_store(referee, tmp_path, race, own):
    referee.import_file(finishing("Ann", "Bob"), "read")
    first, second = (row.driver for row in referee.results(race).rows[:2])
    referee.stewards(race).protest(first, lap=1, by=second, reason="cut")
    referee.stewards(race).rule("P1", {"time": 5000}, **STEWARD)
    (folder := tmp_path / "elsewhere").mkdir()
    referee.export(race, file := folder / "sent")
    storeless = Referee(folder / "referee.db")
    for name, read in (READINGS | {"own": own}).items():
        assert read(storeless, file) == read(referee, race), name
    assert list(folder.iterdir()) == [file]


@pytest.mark.parametrize("file", ["short.race", Path("short")])
def test_a_file_cannot_be_changed(referee, tmp_path, monkeypatch, file):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BadInputError, match="is a file, which can only be read"):
        referee.stewards(file).void(**STEWARD)


def test_a_race_that_is_nowhere_has_version_0(referee, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("laps.csv").write_bytes(finishing("Ann"))
    assert [referee.version(name) for name in ("none", "none.race", "laps.csv")] == [0, 0, 0]


def test_the_service_does_not_take_a_file_for_a_race(hosted, short_race_folder, monkeypatch):
    monkeypatch.chdir(short_race_folder)
    assert hosted.call(None, "GET", "/races/short.race/results").status_code == 404
    assert "there is no lobby" in hosted.call(None, "GET", "/lobbies/short.race").json()["error"]


def test_a_result_s_rows_are_dataclasses_which_is_what_pandas_names_columns_by(referee):
    row = referee.results("short").rows[0]
    assert list(dataclasses.asdict(row).items())[:2] == [("position", 1), ("driver", row.driver)]


def test_the_version_is_the_distribution_s():
    assert racereferee.__version__ == version("race-referee")
