"""Race control's messages: each noted incident is linked to its moment, or says why it is not."""

import attrs
import pytest

from racereferee import Penalty, Referee, Upload
from racereferee.domain.race.recorded import Note, NoteKind
from racereferee.replay.telemetry.detector.notices import notices_in
from tests.support.mishaps import ADA, BEN, CLEO, CONTACT_MS, DEV, LINE, recording, store

COLLISION = "TURN 1 INCIDENT INVOLVING CARS 2 (BEN) AND 1 (ADA) NOTED - CAUSING A COLLISION"
PENALTY = "FIA STEWARDS: 10 SECOND TIME PENALTY FOR CAR 2 (BEN) - CAUSING A COLLISION"


@pytest.fixture
def referee(tmp_path):
    store(referee := Referee(tmp_path / "referee.db"), "race", recording(LINE))
    return referee


def attach(referee, *messages):
    """Attach messages a minute apart, from 13:02:30. Return the incidents that they are in."""
    rows = [f"2024-06-30T13:{2 + at:02}:30+00:00,{one}\n" for at, one in enumerate(messages)]
    referee.attach("race", Upload("messages.csv", "".join(["date,message\n", *rows]).encode()))
    return [one for one in referee.incidents("race") if one["certainty"] == "reported"]


def test_a_noted_collision_and_its_penalty_join_the_incident_that_was_found(referee):
    before = referee.incidents("race")
    (linked,) = attach(referee, COLLISION, PENALTY)
    assert (linked["id"], linked["elapsed_ms"]) == (before[1]["id"], before[1]["elapsed_ms"])
    assert linked["elapsed_ms"] == pytest.approx(CONTACT_MS, abs=2500)
    assert "10 second time penalty for car 2" in linked["detail"]
    assert referee.evidence("race", linked["id"])["at_fault"] is None
    assert len(referee.incidents("race")) == len(before)


def test_later_messages_add_to_an_incident_and_a_ruling_still_verifies(referee):
    (noted,) = attach(referee, COLLISION)
    referee.stewards("race").penalty(
        BEN, Penalty(time_s=5), by="Sam", reason="video", incident=noted["id"]
    )
    (ruled,) = attach(referee, COLLISION, PENALTY)
    assert (ruled["id"], ruled["detail"].count("Race control noted")) == (noted["id"], 1)
    assert "time penalty" in ruled["detail"]
    assert referee.verify("race").verdict == "verified"


def test_a_noted_pass_that_cost_no_time_is_linked_to_the_only_meeting(referee):
    (noted,) = attach(referee, "TURN 2 INCIDENT INVOLVING CARS 4 (DEV) AND 3 (CLE) NOTED")
    assert (noted["kind"], noted["drivers"], noted["lap"]) == ("noted", [DEV, CLEO], 2)


@pytest.mark.parametrize(
    ("message", "why"),
    [
        ("INCIDENT INVOLVING CARS 1 (ADA) AND 6 (FIN) NOTED", "were not close"),
        ("INCIDENT INVOLVING CARS 1 (ADA) AND 99 (ZED) NOTED", "not in the recording"),
        ("INCIDENT INVOLVING CAR 1 (ADA) NOTED - TRACK LIMITS", "offence of that kind"),
        ("INCIDENT INVOLVING CAR 1 (ADA) NOTED - SPEEDING IN THE PIT LANE", "no visits"),
    ],
)
def test_an_incident_with_no_moment_says_why_and_has_no_evidence(referee, message, why):
    (noted,) = attach(referee, message)
    assert (noted["elapsed_ms"], noted["drivers"][0]) == (None, ADA)
    assert "could not be linked" in noted["detail"]
    assert why in noted["detail"]
    assert "no evidence" in referee.evidence("race", noted["id"])["reasons"][0]


def test_a_correction_replaces_the_wrong_car_and_flags_are_no_incidents():
    texts = [
        COLLISION.replace("1 (ADA)", "6 (FIN)"),
        "WAVED BLUE FLAG FOR CAR 6 (FIN)",
        f"CORRECTION: {COLLISION}",
        PENALTY,
        f"FIA STEWARDS: PENALTY SERVED - {PENALTY}",
    ]
    notes = [Note(time_ms=at, kind=NoteKind.MESSAGE, text=one) for at, one in enumerate(texts)]
    (notice,) = notices_in(notes)
    assert (notice.numbers, notice.turn, notice.closed) == ([2, 1], 1, True)


def test_a_deleted_lap_time_outweighs_an_earlier_loss_at_that_turn(shared_data, tmp_path):
    referee = Referee(tmp_path / "f1.db")
    referee.import_file(shared_data / "recordings/tracinginsights-netherlands-2025", "race")
    noted = [one for one in referee.incidents("race") if one["certainty"] == "reported"]
    assert [(one["lap"], {*one["drivers"]}) for one in noted] == [
        (27, {"SAI", "LAW"}),
        (32, {"LEC", "RUS"}),
    ]
    assert noted[0]["kind"] == "time_lost"  # They stopped only in the pit lane.
    assert 2_574_000 <= noted[1]["elapsed_ms"] <= 2_578_000


def test_austria_lists_both_collisions_first_and_links_what_was_noted(shared_data, tmp_path):
    folder, referee = shared_data / "recordings/openf1-austria-2024", Referee(tmp_path / "f1.db")
    referee.import_file(folder / "location.tar.xz", "race")
    alone = referee.incidents("race")
    worst = [(one["lap"], {*one["drivers"]}, one["certainty"]) for one in alone[:5]]
    assert (64, {"1", "4"}, "possible") in worst
    assert (20, {"14", "24"}, "possible") in worst
    assert len(alone) <= 20
    assert {one["kind"] for one in alone} == {"time_lost"}

    referee.attach("race", folder / "race_control.csv")
    noted = [one for one in referee.incidents("race") if one["certainty"] == "reported"]
    laps = {(*sorted(one["drivers"]), one["lap"]) for one in noted}
    assert laps >= {("1", "4", 64), ("14", "24", 20), ("44", "55", 1), ("11", "81", 1)}
    assert len(noted) == 10
    assert all(one["lap"] or "could not be linked" in one["detail"] for one in noted)


def test_a_car_without_a_number_is_known_by_its_drivers_code(tmp_path):
    whole = recording(LINE)
    unnumbered = attrs.evolve(
        whole,
        cars=tuple(attrs.evolve(car, key=car.driver, number=None) for car in whole.cars),
        samples={car.driver: whole.samples[car.key] for car in whole.cars},
    )
    store(referee := Referee(tmp_path / "referee.db"), "race", unnumbered)
    (linked,) = attach(referee, COLLISION)
    assert linked["elapsed_ms"] == pytest.approx(CONTACT_MS, abs=2500)


def test_a_noted_incident_of_unknown_cars_is_not_dropped_in_silence(referee):
    table = b"date,message\n2024-06-30T13:03:00Z,INCIDENT INVOLVING CAR 99 (ZED) NOTED\n"
    (warning,) = referee.attach("race", Upload("messages.csv", table))
    assert "car 99 is left out" in warning
