"""Engines from other packages: the example does all that ours does, and faulty ones are caught."""

from pathlib import Path

import pytest

from racereferee import Inputs, Referee
from racereferee.replay.racefile.format import read_race_file, write_race_file
from racereferee.replay.racefile.tampering import with_steering_nudged
from tests.support.browser import tower_expected, tower_shown

PYMUNK = "[racereferee.engines]\npymunk.v1 = referee_pymunk:PymunkEngine\n"
GLIDER = """
import itertools, os
import numpy as np
from racereferee.plugins import RoadEngine

RUNS = itertools.count()

class Glider(RoadEngine):
    def move(self, seconds):
        for car in self.cars:
            car.x_m += car.throttle * seconds + self.drift_m()
        return []

    def drift_m(self):
        return 0

class Faulty(Glider):
    memory = 0
%s
"""
FAULTS = {
    "same twice": (
        "    def drift_m(self): return 1e-9 * next(RUNS) * (self.frame >= 437)",
        437,
    ),
    "same in another process": (
        "    def drift_m(self): return 1e-12 * os.getpid() * (self.frame >= 512)",
        512,
    ),
    "restores at any frame": (
        "    def drift_m(self): self.memory += self.frame >= 700; return 1e-6 * self.memory",
        699,  # The first that is run again after frame 700 has left its mark.
    ),
    "notices a changed input": (
        "    def advance(self, inputs): return super().advance(inputs & np.uint8(254))",
        300,
    ),
    "samples make frames": (
        """    def sample(self, names):
        found = super().sample(names)
        return found | {'x_m': found['x_m'] + (np.nan if self.frame > 50 else 0)}""",
        50,
    ),
}


def stops_dead(view):
    return Inputs(throttle=0.5) if 0 <= view.time_s < 3 else Inputs(brake=1)


def runs_on(view):
    return Inputs(throttle=0.5) if view.started else Inputs(brake=1)


def test_a_sound_engine_conforms(cli, install):
    install("[racereferee.engines]\ngood.v1 = good:Glider", {"good.py": GLIDER % ""})
    (row,) = cli("plugins", "--json").json
    assert (row["id"], row["state"], row["package"]) == ("good.v1", "Active", "theirs 1.0")
    ran = cli("plugins", "check", "good", "--json")
    assert (ran.status, [one["passed"] for one in ran.json["checks"]]) == (0, [True] * 8)


def test_the_example_records_verifies_and_gives_evidence_and_a_replay(cli, install, visit):
    install(PYMUNK)
    referee, drivers = Referee(), {"stops_dead": stops_dead, "beside": runs_on, "behind": runs_on}
    orders = [f"12:retire:{name}" for name in drivers]
    options = {"engine": "pymunk", "track": "drag-strip", "orders": orders, "export_to": "r.race"}
    referee.run(race="r", drivers=drivers, bots=1, **options)
    assert referee.results("r").rows[0].status == "finished"
    assert referee.verify("r.race").verdict == "verified"
    forged = with_steering_nudged(read_race_file(Path("r.race")), 700, 1)
    write_race_file(forged, Path("forged.race"))
    assert referee.verify("forged.race").first_bad_frame == 700

    contact = next(
        one for one in referee.incidents("r") if set(one["drivers"]) == {"stops_dead", "behind"}
    )
    evidence = referee.evidence("r", contact["id"])
    hit = evidence["measurements"]
    assert (hit["defender"]["driver"], hit["defender"]["impact"]) == ("stops_dead", "rear")
    assert evidence["what_if"]
    page = visit(referee.watch("r", Path("r.html").resolve(), what_ifs=1), "#frame=500")
    assert tower_shown(page) == tower_expected(referee.tower("r", [500])[0])

    install()
    ran = cli("verify", "r.race", "--json")
    assert (ran.status, ran.json["verdict"]) == (3, "cannot_verify")
    assert "install the package that has the entry point 'pymunk.v1'" in ran.json["reason"]


def test_a_board_takes_runs_on_its_own_engine_alone(cli, install):
    install(PYMUNK)
    assert cli("board", "new", "b", "--engine", "pymunk", "--laps", 1).status == 0
    cli("board", "export", "b")
    cli("run", "b.toml", "-o", "own.race")
    cli("run", "b.toml", "--engine", "referee", "-o", "other.race")
    own, other = (Referee().boards.submit("b", f"{n}.race", n) for n in ("own", "other"))
    assert (own["accepted"], own["flags"]) == (True, [])
    assert "engine is referee, and the board's is pymunk" in other["reason"]


@pytest.mark.parametrize("check", FAULTS)
def test_a_faulty_engine_fails_its_check_at_its_frame(cli, install, check):
    code, frame = FAULTS[check]
    install("[racereferee.engines]\nbad.v2 = faulty:Faulty", {"faulty.py": GLIDER % code})
    ran = cli("plugins", "check", "bad", "--json")
    failed = next(one for one in ran.json["checks"] if not one["passed"])
    assert (ran.status, failed["check"], ran.json["first_bad_frame"]) == (1, check, frame)


def test_a_broken_plugin_fails_alone_and_none_replaces_our_engine(cli, install):
    points = "broken.v1 = broken:X\nreferee.v1 = good:Glider\nnameless = good:Glider\n"
    points += "odd.v1 = good:RUNS\ngood.v1 = good:Glider"
    files = {"broken.py": "raise SystemExit('no licence')", "good.py": GLIDER % ""}
    install(f"[racereferee.engines]\n{points}", files)
    problems = {row["id"]: row["problem"] for row in cli("plugins", "--json").json}
    assert [name for name, problem in problems.items() if not problem] == ["good.v1"]
    refused = cli("run", "--engine", "broken")
    assert (refused.status, Path("referee.db").exists()) == (2, False)
    assert "no licence [LoadRequiredModules]" in refused.err
    assert cli("run", "--bots", 1, "--laps", 1, "--id", "r").status == 0
    assert Referee().results("r").rows[0].status == "finished"


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("    def drift_m(self): return float('nan')", "is not a finite number"),
        ("    def drift_m(self): return 1 / 0", "division by zero (faulty.py, line 19)"),
        ("    def __init__(self, setup): raise OSError('no GPU')", "no GPU"),
        ("class Faulty(RoadEngine): pass", "it has no move"),
    ],
)
def test_an_engine_that_crashes_says_why_and_is_no_mismatch(cli, install, code, said):
    Path("plan.toml").write_text("bots = 1\n[ruleset]\ntime_limit_s = 1")
    files = {"good.py": GLIDER % "", "faulty.py": GLIDER % code}
    install("[racereferee.engines]\nown.v1 = good:Glider", files)
    assert cli("run", "plan.toml", "--engine", "own.v1", "-o", "r.race").status == 0
    install("[racereferee.engines]\nown.v1 = faulty:Faulty")
    ran, checked = cli("run", "plan.toml", "--engine", "own"), cli("verify", "r.race", "--json")
    assert (ran.status, said in ran.err) == (2, True)
    assert (checked.json["verdict"], said in checked.json["reason"]) == ("cannot_verify", True)
