"""Evidence from a recording says what its positions support, how exactly, and no more."""

import attrs
import cattrs
import pytest

from racereferee import Referee
from racereferee.domain.race.recorded import Note, NoteKind
from racereferee.domain.stewarding.contact_facts import ContactFacts
from racereferee.domain.stewarding.fault import suggest_within
from tests.support.mishaps import (
    ADA,
    BEN,
    CLEO,
    COARSE,
    CONTACT_MS,
    DEV,
    FINE,
    LINE,
    START_MS,
    recording,
    store,
    without,
)
from tests.support.recordings import reduced

COLLISION = 2
XY = ("x_mm", "y_mm")


@pytest.fixture(scope="module")
def referee(tmp_path_factory):
    referee = Referee(tmp_path_factory.mktemp("recorded") / "referee.db")
    for race, accuracy in {"fine": FINE, "coarse": COARSE, "line": LINE}.items():
        store(referee, race, recording(accuracy))
    return referee


def reported(*cars, at_ms=CONTACT_MS):
    return [Note(time_ms=START_MS + at_ms, kind=NoteKind.COLLISION, cars=cars)]


def the_contact(referee, race, recorded):
    store(referee, race, recorded)
    ids = [one["id"] for one in referee.incidents(race) if one["certainty"] == "reported"]
    return referee.evidence(race, *ids)


def first_contact(referee, race):
    contacts = [one for one in referee.incidents(race) if one["kind"] == "contact"]
    return referee.evidence(race, min(contacts, key=lambda one: one["elapsed_ms"])["id"])


def protested(referee, race, against, by, lap):
    filed = referee.stewards(race).protest(against, by=by, reason="too close", lap=lap)
    return referee.evidence(race, filed.id)


def numbers_in(data):
    for name, value in data.items():
        if isinstance(value, dict):
            yield from numbers_in(value)
        elif isinstance(value, float) and name != "width_m":
            yield name


def test_fine_positions_give_measurements_and_advice_but_no_what_if(referee):
    found = referee.evidence("fine", COLLISION)
    assert (found["certainty"], found["at_fault"], found["what_if"]) == ("measured", BEN, [])
    facts, errors = found["measurements"], found["uncertainty"]
    assert facts["closing_speed_mps"] == pytest.approx(6, abs=errors["closing_speed_mps"])
    assert facts["attacker"]["speed_mps"] == pytest.approx(36, abs=errors["speed_mps"])
    assert facts["defender"]["laps_compared"]
    assert set(numbers_in(facts)) <= set(errors)
    assert facts["defender"]["room_left_m"] is None
    assert any("edges of the track are not known" in limit for limit in found["limits"])


@pytest.mark.parametrize(("race", "spun"), [("coarse", True), ("line", None)])
def test_poorer_positions_give_no_fault_overlap_or_room(referee, race, spun):
    found = referee.evidence(race, COLLISION)
    assert (found["certainty"], found["at_fault"]) == ("possible", None)
    assert (found["measurements"], found["path"], found["what_if"]) == (None, None, [])
    assert any("cannot show" in limit and "fault" in limit for limit in found["limits"])
    seen = found["observed"]
    assert seen["nearest_m"] == pytest.approx(4.6, abs=found["uncertainty"]["nearest_m"])
    assert found["uncertainty"]["nearest_m"] > 1
    assert (seen["cars"][0]["driver"], seen["cars"][0]["spun"]) == (ADA, spun)
    assert seen["cars"][0]["time_lost_ms"] > 3000
    assert (seen["side_by_side"] is None) == (race == "line")


def test_a_reported_collision_blames_nobody_at_two_samples_a_second(referee):
    found = the_contact(referee, "slow", recording(COARSE, notes=reported("1", "2")))
    assert (found["kind"], found["at_fault"], found["measurements"]) == ("contact", None, None)


def test_a_reported_collision_of_cars_that_were_apart_blames_nobody(referee):
    found = the_contact(referee, "apart", recording(notes=reported("1", "2", at_ms=30_000)))
    assert (found["at_fault"], found["reasons"]) == (
        None,
        ["no contact between them is proved at that moment"],
    )


def test_with_a_car_missing_there_is_no_evidence(referee):
    lacking = without(recording(notes=reported("1", "2")), BEN, 65_000, 80_000)
    found = the_contact(referee, "lacking", lacking)
    assert found["reasons"] == ["there is no evidence: the recording lacks Ben at that moment"]
    assert (found["at_fault"], found["observed"], found["measurements"]) == (None, None, None)


def test_a_gap_just_before_a_contact_withdraws_the_advice(referee):
    gappy = without(recording(notes=reported("1", "2")), ADA, 67_500, 70_000)
    found = the_contact(referee, "gappy", gappy)
    assert (found["at_fault"], "gap" in found["reasons"][0]) == (None, True)


@pytest.mark.parametrize("race", ["fine", "coarse", "line"])
def test_a_protest_gets_evidence_where_nothing_was_found(referee, race):
    found = protested(referee, race, DEV, CLEO, lap=2)
    assert (found["incident"], found["drivers"], found["at_fault"]) == (None, [DEV, CLEO], None)
    error_m = found["uncertainty"]["nearest_m"]
    assert found["observed"]["nearest_m"] == pytest.approx(2.1, abs=error_m + 0.05)
    assert bool(found["measurements"]) == (race == "fine")


def test_a_protest_on_the_lap_of_an_incident_gets_that_evidence(referee):
    found = protested(referee, "fine", BEN, ADA, lap=3)
    assert found["digest"] == referee.evidence("fine", COLLISION)["digest"]


def test_the_command_shows_a_protests_evidence_with_errors_and_limits(referee, cli):
    protest = protested(referee, "fine", CLEO, DEV, lap=2)["protest"]
    shown = cli("evidence", "fine", protest, "--store", referee.store).out
    assert f"Protest {protest}, lap 2: Cleo and Dev" in shown
    assert "± 0.1 m, centre to centre" in shown
    assert "Limits:" in shown
    assert "impact" not in shown
    assert "overlap at contact" not in shown


def test_advice_is_withheld_if_an_error_could_reverse_it(referee):
    measured = referee.evidence("fine", COLLISION)["measurements"]
    facts = cattrs.structure(measured, ContactFacts)
    # Nearly hard enough to be a brake test.
    braking = attrs.evolve(facts.defender.braking, slowed_mps=5.0, rate_mps2=3.5, needed_mps2=0.0)
    facts = attrs.evolve(facts, defender=attrs.evolve(facts.defender, braking=braking))
    assert suggest_within(facts, {"rate_mps2": 0.1}).at_fault == BEN
    assert suggest_within(facts, {"rate_mps2": 1.5}).at_fault is None


def test_cars_that_are_shorter_than_the_usual_box_still_hit_nose_to_tail(referee):
    whole = recording()
    cars = tuple(attrs.evolve(car, length_mm=None, width_mm=None) for car in whole.cars)
    # At this scale they are 4.1 m long.
    samples = {
        key: own._replace(channels=own.channels | {n: own.channels[n] * 9 // 10 for n in XY})
        for key, own in whole.samples.items()
    }
    store(referee, "short", attrs.evolve(whole, cars=cars, samples=samples))
    found = referee.evidence("short", COLLISION)
    assert (found["certainty"], found["at_fault"]) == ("measured", BEN)


@pytest.mark.parametrize(("seed", "in_corner"), [(77000, False), (77003, True)])
def test_without_edges_a_move_is_within_its_stated_error(referee, seed, in_corner):
    culprit = referee.stage("squeeze", race=(race := f"staged {seed}"), seed=seed)
    store(referee, f"{race} again", reduced(referee, race, 30, 0.02, pedals=True))
    real, found = (first_contact(referee, one) for one in (race, f"{race} again"))
    for car in ("attacker", "defender"):
        moved_m = [one["measurements"][car]["moved_toward_m"] for one in (real, found)]
        assert abs(moved_m[0] - moved_m[1]) < found["uncertainty"]["moved_toward_m"]
    assert found["at_fault"] == (None if in_corner else culprit)
    assert any("toward the other car" in one for one in found["reasons"]) != in_corner
