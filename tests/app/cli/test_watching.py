import csv
import io
import shlex

import pytest

from tests.support.docs import commands


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_a_file_is_watched_with_no_store(cli, short_race_folder, tmp_path):
    ran = cli("watch", short_race_folder / "short.race", "--html", "race.html", "--json")
    assert ran.json["bytes"] > 100_000
    assert [path.name for path in tmp_path.iterdir()] == ["race.html"]


def test_a_page_is_written_again_over_the_last(cli, referee, tmp_path):
    (tmp_path / "race.html").write_text("<!doctype html>")
    assert cli("watch", "short", "--html", "race.html", "--json").json["bytes"] > 100_000


def test_with_no_file_named_the_page_opens_in_a_browser(cli, referee, monkeypatch):
    opened = []
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr("webbrowser.open", opened.append)
    assert cli("watch", "short").status == 0
    assert opened[0].endswith("/replay.html")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("watch short --html referee.db", "is the store"),
        ("watch short --html short.race", "is not a page"),
        ("watch short --html nowhere/race.html", "nowhere"),
        ("watch short --incident 99", "no incident 99"),
        ("watch short --what-ifs -1", "0 or more"),
        ("tower short 999999", "has frames 0 to"),
        ("telemetry short Nobody", "Nobody"),
        ("telemetry short 'Bot 1' --lap 9", "laps 1 to 2"),
    ],
)
def test_bad_input_is_refused_with_its_cause(cli, referee, arguments, message):
    ran = cli(*shlex.split(arguments))
    assert (ran.status, message in ran.err) == (2, True), ran.err


def test_the_trace_has_the_recorded_inputs_of_every_frame(cli, referee):
    trace = rows_of(cli("telemetry", "short", "Bot 2", "--csv").out)
    recorded = [row for row in rows_of(cli("inputs", "short").out) if row["driver"] == "Bot 2"]
    for name in ("frame", "steer", "throttle", "brake"):
        expected = pytest.approx([float(row[name]) for row in recorded], abs=0.002)
        assert [float(row[name]) for row in trace] == expected


def test_time_gained_agrees_with_the_sector_and_lap_times(cli, referee):
    flags = ("--lap", 1, "--against", "Bot 1", "--against-lap", 2, "--json")
    compared = cli("telemetry", "short", "Bot 4", *flags).json["comparison"]
    own, other, gained_ms = compared["lap"], compared["against"], compared["points"]["gained_ms"]
    assert gained_ms[-1] == other["lap_ms"] - own["lap_ms"] < 0
    first_sector_ms = other["sectors_ms"][0] - own["sectors_ms"][0]
    assert gained_ms[len(gained_ms) // 3] == pytest.approx(first_sector_ms, abs=30)


def test_the_heat_map_shows_braking_at_the_four_corners(cli, referee):
    heat = rows_of(cli("telemetry", "short", "Bot 1", "--table", "heat-map").out)
    slow = "".join("s" if float(row["speed_mps"]) < 27 else " " for row in heat[20:])
    assert len(slow.split()) == 4


def test_the_manuals_commands_run(cli):
    assert {cli(*command).status for command in commands("guides/watching.md")} == {0}
