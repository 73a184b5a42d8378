"""What the detector lists, and what each grade of positions may and must never say."""

import json
from hashlib import sha256

import attrs
import pytest

from racereferee import Referee
from racereferee.domain.race.recorded import Hints, Note, NoteKind
from racereferee.replay.telemetry.course import Period
from racereferee.replay.telemetry.detector.course import find_course
from racereferee.replay.telemetry.detector.incidents import find_incidents
from racereferee.replay.telemetry.recording import Samples
from tests.support.mishaps import (
    ADA,
    BEN,
    COARSE,
    CONTACT_MS,
    EVA,
    FINE,
    LINE,
    NAMES,
    START_MS,
    TRACK,
    recording,
    without,
)
from tests.support.packets import f1_23_sample_as_pcap


def findings(recorded, track=None, **changes):
    course = find_course(recorded, Hints(track=track))
    return find_incidents(recorded, attrs.evolve(course, **changes))


def lines(found):
    cars = [{NAMES[car] for car in (one.car, one.other_car) if car is not None} for one in found]
    return [(one.certainty, one.kind, who) for one, who in zip(found, cars, strict=True)]


@pytest.mark.parametrize(
    ("accuracy", "certainty", "kind", "spun"),
    [
        (FINE, "measured", "contact", True),
        (COARSE, "possible", "contact", True),
        (LINE, "possible", "time_lost", False),
    ],
)
def test_a_collision_is_called_only_what_the_positions_can_show(accuracy, certainty, kind, spun):
    stop, collision = findings(recording(accuracy))
    assert lines([collision]) == [(certainty, kind, {ADA, BEN})]
    assert (collision.lap, "spun" in collision.detail) == (3, spun)
    assert collision.elapsed_ms == pytest.approx(CONTACT_MS, abs=70 if spun else 2500)
    assert (stop.kind, NAMES[stop.car], stop.harm_ms > collision.harm_ms) == ("stop", EVA, True)
    assert "Finn lost" in stop.detail


@pytest.mark.parametrize(
    ("accuracy", "digest"),
    [(FINE, "d30272e3e2899fe7"), (COARSE, "9c59204c50ca8135"), (LINE, "583b290d7d4bcb95")],
)
def test_the_findings_are_the_same_on_every_machine(accuracy, digest):
    """Stored races are verified against these. A change needs a new version of the detector."""
    found = [attrs.astuple(one) for one in findings(recording(accuracy))]
    assert sha256(json.dumps(found).encode()).hexdigest()[:16] == digest


def test_a_contact_has_its_closing_speed_and_the_car_behind_first():
    _, contact = findings(recording(seed=2))
    assert NAMES[contact.car] == BEN
    assert contact.closing_mmps == pytest.approx(6000, abs=600)


def test_cars_that_pass_through_each_other_have_not_touched():
    recorded = recording()
    dev = recorded.samples["4"]
    # The ghost is 4 s ahead of Dev, and so drives through Ben and Ada.
    ghost = Samples(dev.time_ms - 4000, dev.channels)
    haunted = attrs.evolve(recorded, samples=recorded.samples | {"4": ghost})
    contacts = [one for one in findings(haunted) if one.kind == "contact"]
    assert [who for *_, who in lines(contacts) if len(who) == 2] == [{ADA, BEN}]


def test_no_contact_is_measured_across_a_gap():
    found = findings(without(recording(), BEN, CONTACT_MS - 1500, CONTACT_MS + 1500))
    assert ("measured", "spin", ADA) in [(o.certainty, o.kind, NAMES[o.car]) for o in found]
    assert "contact" not in [one.kind for one in found]


def test_a_stop_under_a_red_flag_is_no_incident_and_a_contact_still_is():
    red_flag = Period(NoteKind.RED_FLAG, 60_000, 150_000)
    found = findings(recording(), periods=(red_flag,))
    assert lines(found) == [("measured", "contact", {ADA, BEN})]


@pytest.mark.parametrize(("accuracy", "listed"), [(FINE, True), (COARSE, False)])
def test_track_limits_need_fine_positions_and_the_real_edges(accuracy, listed):
    narrow = tuple(attrs.evolve(one, right_m=2.0, left_m=6.0) for one in TRACK.points)
    recorded = without(recording(accuracy), "Finn", 4000, 10**6)
    found = findings(recorded, attrs.evolve(TRACK, points=narrow))
    assert [NAMES[one.car] for one in found if one.kind == "track_limits"] == [BEN] * listed
    assert "track_limits" not in [one.kind for one in findings(recorded)]


@pytest.mark.parametrize("accuracy", [FINE, LINE])
def test_the_games_late_reports_from_both_cars_are_one_reported_contact(accuracy):
    at_ms = START_MS + CONTACT_MS + 4000
    notes = [Note(time_ms=at_ms, kind=NoteKind.COLLISION, cars=(k,), late_ms=5000) for k in "12"]
    _, contact = findings(recording(accuracy, notes=notes))
    assert lines([contact]) == [("reported", "contact", {ADA, BEN})]
    assert "Ada" in contact.detail
    assert "lost" in contact.detail


def test_a_real_start_with_cars_a_centimetre_apart_has_no_measured_contact(shared_data, tmp_path):
    referee = Referee(tmp_path / "referee.db")
    referee.import_file(f1_23_sample_as_pcap(shared_data), "start")
    assert [one for one in referee.incidents("start") if one["certainty"] == "measured"] == []
