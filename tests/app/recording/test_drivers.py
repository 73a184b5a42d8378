import csv
import io
import sys
from pathlib import Path

import pytest

from racereferee import Inputs, Referee

EXAMPLE = Path(__file__).parents[3] / "examples" / "careful.py"


def test_the_example_driver_finishes_a_clean_lap(cli):
    ran = cli("run", "--driver", f"Me={EXAMPLE}:drive", "--laps", 1, "--id", "mine", "--json")
    assert (ran.json["cars"], ran.json["warnings"]) == (1, [])
    (row,) = cli("results", "mine", "--json").json["rows"]
    assert (row["driver"], row["status"]) == ("Me", "finished")
    assert cli("incidents", "mine", "--json").json == []
    assert cli("verify", "mine").status == 0


def test_drivers_load_from_the_current_folder_and_their_prints_stay_out_of_the_json(cli, tmp_path):
    (tmp_path / "parked_driver.py").write_text(
        "from racereferee import Inputs\nprint('hello')\ndef park(view):\n    return Inputs()\n"
    )
    drivers = ["--driver", "parked_driver:park"] * 2
    ran = cli("run", *drivers, "--bots", 1, "--laps", 1, "--id", "r", "--json")
    assert (ran.json["cars"], "hello" in ran.err) == (3, True)
    names = [row["driver"] for row in cli("results", "r", "--json").json["rows"]]
    assert names == ["Bot 1", "park", "park #2"]


@pytest.mark.parametrize(
    ("failure", "problem"),
    [
        (lambda view: 1 / 0, "ZeroDivisionError"),
        (lambda view: sys.exit(), "SystemExit"),
        (lambda view: None, "returned NoneType"),
        (lambda view: Inputs(steer=float("nan")), "steer is nan"),
        (lambda view: Inputs(throttle=2), "throttle is 2"),
        (lambda view: Inputs(brake="hard"), "TypeError"),
        (lambda view: setattr(view, "speed_mps", 99), "FrozenInstanceError"),
    ],
)
def test_a_failing_driver_gets_full_brake_and_one_fault_and_the_race_goes_on(
    tmp_path, failure, problem
):
    def drive(view):
        return failure(view) if 200 <= view.frame < 300 else Inputs()

    referee = Referee(tmp_path / "s.db")
    (tmp_path / "brief.toml").write_text("[ruleset]\ntime_limit_s = 5\n")
    report = referee.run(tmp_path / "brief.toml", race="r", drivers=[drive])
    (fault,) = [event for event in referee.events("r") if event["type"] == "DriverFaulted"]
    assert (fault["frame"], fault["driver"]) == (200, "drive")
    assert problem in fault["problem"]
    assert problem in report.warnings[0]
    referee.write_inputs("r", table := io.StringIO())
    rows = csv.DictReader(table.getvalue().splitlines())
    assert [int(row["frame"]) for row in rows if float(row["brake"]) == 1] == list(range(200, 300))
    assert referee.verify("r").verdict == "verified"


def test_an_interrupted_race_is_left_open_and_what_was_driven_verifies(tmp_path):
    def drive(view):
        if view.frame == 400:
            raise KeyboardInterrupt
        return Inputs()

    referee = Referee(tmp_path / "s.db")
    with pytest.raises(KeyboardInterrupt):
        referee.run(race="r", drivers=[drive])
    verdict = referee.verify("r")
    assert (verdict.verdict, verdict.phase, verdict.frames) == ("verified", "Racing", 300)


@pytest.mark.parametrize(
    ("source", "reference", "cause"),
    [
        ("", "mine.py", "MODULE:FUNCTION"),
        ("", "yours.py:drive", "no file yours.py"),
        ("drive = 5", "mine.py:drive", "no such function"),
        ("\ndef drive(:", "mine.py:drive", "mine.py, line 2"),
        ("\n\nraise ValueError('oops')", "mine.py:drive", "oops (mine.py, line 3)"),
    ],
)
def test_a_driver_that_cannot_be_loaded_is_explained(cli, tmp_path, source, reference, cause):
    (tmp_path / "mine.py").write_text(source)
    ran = cli("run", "--driver", reference)
    assert ran.status == 2
    assert cause in ran.err


def test_the_help_says_that_drivers_are_trusted_code(cli):
    assert "trusted code only" in " ".join(cli("run", "--help").out.split())
