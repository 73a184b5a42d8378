import attrs
import pytest

import racereferee
from racereferee.domain.race.events import CarFinished
from racereferee.replay.log.race_log import RaceLog
from racereferee.replay.racefile.format import write_race_file
from racereferee.replay.racefile.tampering import with_events, with_steering_nudged

RESULT_KEYS = {
    *("position", "driver", "number", "class", "class_position", "laps", "total_ms", "gap_ms"),
    *("best_lap_ms", "score", "penalty_ms", "status", "why", "team", "crew", "number_text"),
}


def test_results_have_the_promised_keys(cli, referee):
    results = cli("results", "short", "--json").json
    assert (results["phase"], results["level"]) == ("Officiating", "physics")
    assert results["version"] == len(cli("events", "short", "--json").json)
    assert [set(row) for row in results["rows"]] == [RESULT_KEYS | {"details", "fastest_lap"}] * 4


def test_the_stream_passes_through_every_phase(cli, referee):
    phases = [event["phase"] for event in cli("events", "short", "--json").json if "phase" in event]
    assert phases == ["Staging", "Countdown", "Racing", "FinalLap", "Finished", "Officiating"]


def test_the_tape_holds_every_frame_in_blocks_of_a_second(cli, referee):
    blocks = cli("events", "short", "--tape", "--json").json
    assert [block["frame"] for block in blocks] == list(
        range(0, referee.verify("short").frames, 60)
    )


def test_the_store_can_be_named_by_the_environment(cli, referee, monkeypatch):
    monkeypatch.setenv("REFEREE_STORE", "other.db")
    assert cli("races", "--json").json == []
    assert cli("races", "--store", "referee.db", "--json").json[0]["id"] == "short"


def test_a_version_that_does_not_exist_is_refused(cli, referee):
    assert "has versions 1 to" in cli("results", "short", "--as-of", 0).err


@pytest.mark.parametrize("command", ["results", "incidents", "events"])
def test_a_name_stays_text_in_a_terminal(cli, command):
    name = "[red]Zoë\x1b[2J"
    racereferee.Referee().run(
        race="r", laps=1, drivers={name: lambda _: racereferee.Inputs(throttle=1)}
    )
    shown = cli(command, "r").out
    assert "[red]Zoë\\x1b[2J" in shown
    assert "\x1b" not in shown


def test_an_imported_race_keeps_its_head_and_results_under_any_id(cli, referee):
    assert cli("import", "short.race", "--id", "copy", "--json").json == {
        "race": "copy",
        "warnings": [],
    }
    assert referee.verify("copy") == referee.verify("short")
    assert referee.results("copy") == referee.results("short")


def test_importing_again_changes_nothing_and_another_file_is_refused(cli, referee):
    cli("run", "--laps", 1, "--bots", 1, "-o", "other.race")
    before = referee.races()
    assert cli("import", "short.race").status == 0
    assert "already taken" in cli("import", "other.race", "--id", "short").err
    assert referee.races() == before


def test_a_file_whose_tape_or_events_do_not_fit_is_not_imported(cli, short_log, tmp_path):
    other_tape = RaceLog(short_log.records, with_steering_nudged(short_log, 5, 0).batches)
    no_such_car = with_events(
        short_log,
        lambda all_: [attrs.evolve(e, car=9) if type(e) is CarFinished else e for e in all_],
    )
    for log, cause in [(other_tape, "not the one"), (no_such_car, "no car 9")]:
        write_race_file(log, tmp_path / "bad.race")
        assert cause in cli("import", "bad.race").err
    assert not (tmp_path / "referee.db").exists()


def test_rebuilding_gives_the_same_reports(cli, referee):
    commands = [["races"], ["results", "short"], ["laps", "short"], ["incidents", "short"]]
    before = [cli(*command) for command in commands]
    assert cli("rebuild", "--json").json == {"races": 1}
    assert [cli(*command) for command in commands] == before


def test_every_public_name_can_be_imported():
    assert [
        getattr(racereferee, name).__name__ for name in racereferee.__all__
    ] == racereferee.__all__


@pytest.mark.parametrize("width", [80, 100])
@pytest.mark.parametrize("mode", ["DeathRace", "Drag.QuarterMile", "CrashBreaker"])
def test_a_narrow_terminal_keeps_each_car_on_one_line(cli, monkeypatch, mode, width):
    cli("run", "--mode", mode, "--laps", 1, "--bots", 2, "--id", "r")
    rows = cli("results", "r", "--json").json["rows"]
    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    shown = cli("results", "r").out
    for row in rows:
        assert any(row["driver"] in line and row["status"] in line for line in shown.splitlines())
        assert row["score"] is None or row["why"] in shown


def test_laps_are_no_gap_where_a_score_decides(cli):
    assert "+1 lap" not in cli("run", "--mode", "Knockout", "--bots", 2).out


@pytest.mark.parametrize("width", [60, 80, 120])
def test_a_narrow_terminal_breaks_no_id(cli, monkeypatch, width):
    modes = cli("modes", "--json").json
    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    shown = cli("modes").out
    assert all(mode["id"] in shown and mode["scoring"] in shown for mode in modes)


def test_a_lead_is_explained_in_metres(cli):
    cli("run", "--mode", "Outrun", "--laps", 1, "--id", "r")
    ahead, behind = cli("results", "r", "--json").json["rows"]
    assert ahead["why"] == f"{ahead['score']} m ahead"
    assert behind["why"] == f"{-behind['score']} m behind"


def test_evidence_invents_no_lap_where_the_file_gives_none(cli, shared_data):
    cli("import", shared_data / "sim-results" / "ac-race.json", "--id", "r")
    assert cli("evidence", "r", 1, "--json").json["lap"] is None
    assert cli("evidence", "r", 1).out.startswith("Incident 1: ")
