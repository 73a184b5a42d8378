"""Each method and route that reads a table can be told its encoding."""

import io

import pytest

from racereferee import BadInputError
from tests.support.leagues import finishing

NAME, ENCODING = "Łukasz", "cp852"
"""No detector would choose this old DOS code page for one name."""
LAPS = finishing(NAME, "Bob").decode().encode(ENCODING)
ROSTER = f"driver,team\n{NAME},Red\n".encode(ENCODING)
PLACES = f"round,driver,position\n1,{NAME},1\n".encode(ENCODING)


def test_an_import_and_a_season_are_read_in_the_named_encoding(league):
    league.import_file(LAPS, "r1", encoding=ENCODING)
    league.seasons.new("cup", results=PLACES, encoding=ENCODING)
    league.seasons.amend("cup", roster=ROSTER, encoding=ENCODING)
    assert league.results("r1").rows[0].driver == NAME
    winner = league.seasons.standings("cup")["drivers"][0]
    assert (winner["driver"], winner["team"]) == (NAME, "Red")


def test_an_inputs_table_is_read_in_the_named_encoding(referee, tmp_path):
    referee.write_inputs("short", table := io.StringIO())
    top = "".join(table.getvalue().splitlines(keepends=True)[:41])
    (tmp_path / "inputs.csv").write_bytes(top.replace("Bot 1", NAME).encode(ENCODING))
    referee.run(race="again", inputs=tmp_path / "inputs.csv", encoding=ENCODING)
    assert NAME in [row.driver for row in referee.results("again").rows]
    with pytest.raises(BadInputError, match="there is no encoding 'morse'"):
        referee.resume("again", inputs=tmp_path / "inputs.csv", encoding="morse")


def test_a_trace_is_read_in_the_named_encoding(league):
    report = league.auditor.screen([b"time_ms,steer,throttle,brake\n\xa3"], encoding="ascii")
    assert "ascii" in report["unreadable"][0]["problem"]


def test_an_upload_is_read_in_the_named_encoding(hosted):
    form = {"id": "one", "encoding": ENCODING}
    hosted.ok("steward", "POST", "/races", data=form, files={"file": LAPS})
    hosted.ok("steward", "POST", "/seasons", data=form, files={"results": PLACES})
    hosted.ok(
        "steward", "PATCH", "/seasons/one", data={"encoding": ENCODING}, files={"roster": ROSTER}
    )
    assert hosted.ok(None, "GET", "/races/one/results")["rows"][0]["driver"] == NAME
    winner = hosted.ok(None, "GET", "/seasons/one/standings")["drivers"][0]
    assert (winner["driver"], winner["team"]) == (NAME, "Red")
