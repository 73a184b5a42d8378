"""The course of a made-up race day: its start, its laps and its flags, against the truth."""

from hashlib import sha256

import attrs
import numpy as np
import pytest

from racereferee import BadInputError
from racereferee.domain.race.recorded import Hints
from racereferee.domain.race.timesheet import Ending
from racereferee.domain.setup.shipped_tracks import shipped_track
from racereferee.domain.setup.track import Point, Track
from racereferee.physics.road import road_for
from racereferee.replay.telemetry.detector.course import find_course
from racereferee.replay.telemetry.recording import Samples
from tests.support.race_days import FEED, GAME, Day, cut, driven, paused, with_samples

DAYS = {
    "plain": Day(),
    "an hour early": Day(early_s=3600),
    "after practice": Day(early_s=60, practice_laps=5),
    "a rolling start": Day(rolling=True),
    "a safety-car start": Day(early_s=60, safety_car=(-0.1, 2.9), laps=8),
    "a safety car on lap 1": Day(safety_car=(0.3, 2.9), laps=8),
    "a finish behind the safety car": Day(safety_car=(6.3, 8), laps=8),
    "a red flag": Day(early_s=60, red_flag_lap=3),
    "a red flag on lap 1": Day(early_s=60, red_flag_lap=1),
    "a pit-lane start": Day(early_s=60, from_pit_lane=True),
    "a lapped car and a retirement": Day(slowest=0.7, retires_at=4.4),
    "no lap back to the pits": Day(in_lap=False),
}


def assert_same_race(course, official, within_ms):
    """Lap 1 is left out, as positions cannot show the lights."""
    assert [(len(car.laps), car.ending) for car in course.cars] == [
        (len(car.laps), car.ending) for car in official
    ]
    for own, car in zip(course.cars, official, strict=True):
        for found, true in zip(own.laps[1:], car.laps[1:], strict=True):
            assert found.lap_ms == pytest.approx(true.lap_ms, abs=within_ms * (1 + found.pit_lane))


@pytest.mark.parametrize("accuracy", [FEED, GAME], ids=["feed", "game"])
@pytest.mark.parametrize("name", DAYS)
def test_the_start_the_laps_and_the_flags_are_found(name, accuracy):
    day = attrs.evolve(DAYS[name], accuracy=accuracy)
    recording, start_ms, official = driven(day)
    course = find_course(recording, Hints())
    assert course.start_ms == pytest.approx(start_ms, abs=700)
    assert_same_race(course, official, within_ms=50 if accuracy.lateral else 150)
    flags = ["red_flag"] * bool(day.red_flag_lap) + ["safety_car"] * bool(day.safety_car)
    assert [period.kind for period in course.periods] == flags
    assert course.track.pit_lane


def test_a_start_behind_the_safety_car_says_how_to_undo_it():
    (warning,) = find_course(driven(DAYS["a safety-car start"]).recording, Hints()).warnings
    assert "if they were formation laps, give the start" in warning


def test_a_road_that_crosses_itself_is_one_lap():
    turn = np.linspace(0, 2 * np.pi, 400, endpoint=False) + 2.5
    places = zip((600 * np.sin(turn)).tolist(), (200 * np.sin(2 * turn)).tolist(), strict=True)
    eight = Track(id="eight", name="Eight", points=tuple(Point(x, y, 6, 6) for x, y in places))
    recording, _, official = driven(Day(track=eight))
    course = find_course(recording, Hints())
    assert course.track.length_m == pytest.approx(eight.length_m, rel=0.01)
    assert_same_race(course, official, within_ms=150)


def test_no_lap_is_driven_while_the_game_is_paused():
    recording, start_ms, official = driven(Day())
    course = find_course(paused(recording, start_ms + 200_000, 600_000), Hints())
    assert [len(car.laps) for car in course.cars] == [len(car.laps) for car in official]
    assert [period.kind for period in course.periods] == ["red_flag"]


def test_laps_that_the_recorder_missed_count_and_have_no_time():
    recording, start_ms, official = driven(Day(laps=9))
    lost = with_samples(
        recording, lambda own: own.where(abs(own.time_ms - start_ms - 290_000) > 60_000)
    )
    course = find_course(lost, Hints())
    assert [len(car.laps) for car in course.cars] == [len(car.laps) for car in official]
    assert all(any(lap.lap_ms is None for lap in car.laps) for car in course.cars)
    assert course.periods == ()


def test_a_recording_that_begins_late_has_no_totals_and_retires_nobody():
    recording, start_ms, _ = driven(Day(slowest=0.7, laps=9))
    course = find_course(cut(recording, start_ms + 200_000), Hints())
    assert {car.ending for car in course.cars} == {Ending.FINISHED}
    assert {lap.elapsed_ms for car in course.cars for lap in car.laps} == {None}


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_track_is_fitted_to_the_recordings_own_coordinates(mirror):
    recording, _, official = driven(day := Day(accuracy=GAME, laps=4))

    def turned(own):
        x_mm, y_mm = own.channels["x_mm"], mirror * own.channels["y_mm"]
        places = {"x_mm": (3 * x_mm - 4 * y_mm) // 5, "y_mm": (4 * x_mm + 3 * y_mm) // 5}
        return Samples(own.time_ms, places)

    course = find_course(with_samples(recording, turned), Hints(track=day.track))
    assert (course.track, course.edges_known) == (day.track, True)
    assert_same_race(course, official, within_ms=10)
    pole = course.paths[0]
    assert pole.distance_m[pole.time_ms < 0][-1] == pytest.approx(-8, abs=1)


def test_another_track_is_refused():
    with pytest.raises(BadInputError, match="'speed-ring' does not fit the recording"):
        find_course(driven(Day(laps=2)).recording, Hints(track=shipped_track("speed-ring")))


@pytest.mark.parametrize(
    ("accuracy", "digest"), [(FEED, "d2f8ac6b239a56e1"), (GAME, "204cb05962a0399d")]
)
def test_detector_1_finds_the_same_course_on_every_machine(accuracy, digest):
    day = Day(accuracy=accuracy, early_s=30, safety_car=(3.2, 4.9), slowest=0.7, retires_at=4.4)
    recording, found = driven(day).recording, sha256()
    for hints in (Hints(), Hints(track=day.track)):
        course = find_course(recording, hints)
        laps = [(lap.lap_ms, lap.elapsed_ms, lap.pit_lane) for c in course.cars for lap in c.laps]
        spans = [(period.from_ms, period.to_ms) for period in course.periods]
        found.update(repr((course.start_ms, course.end_ms, laps, spans)).encode())
        columns = [road_for(course.track).x_m]
        for path in course.paths:
            columns += [path.time_ms, path.distance_m, path.offset_m, path.speed_mps, path.in_pits]
        found.update(np.concatenate(columns).astype("<f8").tobytes())
    assert found.hexdigest()[:16] == digest
