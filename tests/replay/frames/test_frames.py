"""Frames that no engine made are measured and shown like any others."""

import doctest
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from racereferee import BadInputError
from racereferee.replay.evidence.report import evidence_for
from racereferee.replay.frames import frames as frames_module
from racereferee.replay.frames.frames import Frames
from racereferee.replay.progress import unreported
from racereferee.replay.verify.verdict import Outcome, Verdict
from racereferee.viewer.presentation import Presentation
from racereferee.viewer.watching import replay_html
from tests.support.browser import in_replay, tower_shown
from tests.support.drawn_race import ADA_MPS, BEN_MPS, BODY, CONTACT_FRAME, drawn_race


def evidence_of(**options):
    race, _, frames = drawn_race(**options)
    return evidence_for(race, race.incidents[0], frames)


def page_of(**options):
    _, log, frames = drawn_race(**options)
    return replay_html(Presentation(log, unreported, frames), Verdict(verdict=Outcome.VERIFIED))


@pytest.mark.parametrize("rate_hz", [25, 60, 200])
def test_a_contact_is_measured_at_any_rate(rate_hz):
    evidence = evidence_of(rate_hz=rate_hz)
    facts = evidence["measurements"]
    ben, ada = facts["attacker"], facts["defender"]
    assert (ben["driver"], facts["nose_to_tail"], evidence["at_fault"]) == ("Ben", True, "Ben")
    assert (ben["impact"][:5], ada["impact"][:4]) == ("front", "rear")
    assert ada["speed_mps"] == pytest.approx(ADA_MPS, abs=0.1)
    assert ben["speed_mps"] == pytest.approx(BEN_MPS, abs=2)
    assert evidence["what_if"] == []


def test_evidence_says_which_channels_it_lacks():
    evidence = evidence_of(without=("offset_m", "brake"))
    assert (evidence["measurements"], evidence["at_fault"]) == (None, None)
    assert evidence["reasons"] == ["a contact cannot be measured without offset_m, applied_brake"]


def test_the_page_plays_them(visit, tmp_path):
    (file := tmp_path / "drawn.html").write_text(page_of(), "utf-8")
    page = visit(file, "#incident=1")
    assert "Ben" in page.inner_text(".sheet")
    assert [line[1] for line in tower_shown(page)] == ["Ada", "Ben"]
    drawn = in_replay(page, f"replay.raceData.carAt(0, {CONTACT_FRAME})")
    assert (drawn["x_m"], drawn["y_m"]) == pytest.approx(
        drawn_race()[2].road.point_at(144, 0.5), abs=0.02
    )


@pytest.mark.parametrize("absent", ["x_m", "heading_rad", "distance_m", "offset_m", "brake"])
def test_the_page_opens_with_any_channel_absent(absent, visit, tmp_path):
    (file := tmp_path / "drawn.html").write_text(page_of(without=[absent]), "utf-8")
    page = visit(file, "#incident=1")
    drawn = in_replay(page, "replay.raceData.carsAt(100).length")
    assert drawn == (0 if absent in ("x_m", "heading_rad") else 2)


def test_none_of_it_loads_a_core():
    program = (
        "import sys; from tests.replay.frames.test_frames import evidence_of, page_of\n"
        "print(evidence_of()['at_fault'], 'Ada' in page_of(), 'wasmtime' in sys.modules)"
    )
    ran = subprocess.run(
        [sys.executable, "-c", program],
        cwd=Path(__file__).parents[3],
        capture_output=True,
        text=True,
        check=False,
    )
    assert ran.stdout == "Ben True False\n", ran.stderr


def test_a_heading_turns_the_short_way_and_a_count_is_held():
    road = drawn_race()[2].road
    frames = Frames.at_rate(1, road, [BODY], heading_rad=[[3.0], [-3.0]], gear=[[2], [3]])
    halfway = frames.sample([30], ["heading_rad", "gear", "rpm"])
    assert halfway["heading_rad"][0, 0] == pytest.approx(np.pi)
    assert (halfway["gear"][0, 0], halfway.missing(["gear", "rpm"])) == (2, ["rpm"])


@pytest.mark.parametrize(
    ("channels", "problem"),
    [
        ({"x": [[0]]}, "no channel 'x'"),
        ({"x_m": [[0], [1]], "y_m": [[0]]}, "y_m must have 2 rows"),
        ({"x_m": [[np.nan]]}, "finite"),
        ({}, "at least one sample"),
    ],
)
def test_bad_channels_are_refused_by_name(channels, problem):
    with pytest.raises(BadInputError, match=problem):
        Frames.at_rate(10, drawn_race()[2].road, [BODY], **channels)


def test_the_example_runs():
    assert doctest.testmod(frames_module) == (0, 5)
