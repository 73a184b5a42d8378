"""A recording joined to an official result: its cars, its clock and its disagreements."""

import attrs
import pytest

from racereferee import BadInputError
from racereferee.domain.race.recorded import Hints, RecordedCar
from racereferee.domain.race.timesheet import Ending, Session, TimedCar, TimedLap
from racereferee.replay.telemetry.detector.alignment import align
from racereferee.replay.telemetry.detector.matching import matched
from tests.support.race_days import Day, cut, driven, paused


@pytest.fixture(scope="module")
def day():
    return driven(Day(laps=9, early_s=30, slowest=0.8, retires_at=6.4))


def with_laps(car, change):
    return attrs.evolve(car, laps=tuple(change(at, lap) for at, lap in enumerate(car.laps, 1)))


def counts(cars):
    return [len(car.laps) for car in cars]


@pytest.mark.parametrize(
    ("official", "rows"),
    [
        ([("Ada Brandt", 7), ("Somebody", 3)], [1, 0]),
        ([("BRANDT, Ada", None), ("Jose Nunez", 99)], [0, 1]),
        ([("NUN", None), ("Brandt", None), ("12", None)], [1, 0, 2]),
        ([("Ada Brandt", 7), ("José Núñez", 7)], [0, 1]),
        ([("Eva Brandt", None), ("Ada", None)], [None, None]),
    ],
    ids=["numbers first", "names", "short names", "a shared number", "no guess"],
)
def test_cars_are_matched_by_number_and_then_by_name(official, rows):
    recorded = [
        RecordedCar(key="a", driver="Ada Brandt", number=3),
        RecordedCar(key="b", driver="José Núñez", number=7),
        RecordedCar(key="c", number=12),
    ]
    assert matched([TimedCar(driver=name, number=n) for name, n in official], recorded) == rows


def test_the_same_race_has_no_disagreement_and_takes_the_results_names(day):
    course, rows, disagreements = align(day.recording, day.official[::-1], Hints())
    assert (rows, disagreements) == ([5, 4, 3, 2, 1, 0], [])
    assert [car.driver for car in course.cars] == [car.driver for car in day.official]
    assert course.start_ms == pytest.approx(day.start_ms, abs=300)


def test_a_recording_of_the_middle_gets_its_clock_and_lap_numbers_from_the_laps(day):
    middle = cut(day.recording, day.start_ms + 70_000, day.start_ms + 300_000)
    course, _, disagreements = align(middle, day.official, Hints())
    assert disagreements == []
    for own, official in zip(course.cars, day.official, strict=True):
        assert own.laps[0].lap_ms is None
        assert own.laps[3].elapsed_ms == pytest.approx(official.laps[3].elapsed_ms, abs=200)


def test_an_official_clock_may_stop_for_a_red_flag(day):
    stopped = paused(day.recording, day.start_ms + 200_000, 900_000)
    course, _, disagreements = align(stopped, day.official, Hints())
    assert course.start_ms == pytest.approx(day.start_ms, abs=300)
    assert counts(course.cars) == counts(day.official)
    assert "Ada Brandt's lap " in disagreements[0]


def test_totals_alone_align_a_recording(day):
    totals = [
        attrs.evolve(car, laps=(*[TimedLap()] * len(most), TimedLap(elapsed_ms=last.elapsed_ms)))
        for car in day.official
        for *most, last in [car.laps]
    ]
    course, _, disagreements = align(day.recording, totals, Hints())
    assert (counts(course.cars), disagreements) == (counts(totals), [])


def test_a_result_with_no_times_is_aligned_by_the_start_and_says_so(day):
    untimed = [with_laps(car, lambda *_: TimedLap()) for car in day.official]
    (doubt,) = align(day.recording, untimed, Hints()).disagreements
    assert "by the start alone" in doubt
    with pytest.raises(BadInputError, match="neither the start nor a lap"):
        align(cut(day.recording, day.start_ms + 70_000), untimed, Hints())


def test_each_disagreement_is_listed(day):
    ada, ben, cleo, dev, eva, _ = day.official
    official = [
        with_laps(ada, lambda at, lap: attrs.evolve(lap, lap_ms=61_000) if at == 5 else lap),
        ben,
        attrs.evolve(cleo, laps=cleo.laps[:-1]),
        attrs.evolve(dev, ending=Ending.RETIRED),
        eva,
        TimedCar(driver="Gus Hale", number=40),
    ]
    _, rows, (absent, extra, lap, laps, ending) = align(day.recording, official, Hints())
    assert rows == [0, 1, 2, 3, 4, None]
    assert absent == "the recording has no positions for Gus Hale"
    assert extra == "the result does not list 6"
    assert lap.startswith("Ada Brandt's lap 5 is 1:01.000 in the result and ")
    assert laps == "Cleo Marsh has 8 laps in the result and 9 in the recording"
    assert ending.startswith("Dev Anand does not finish in the result, but takes the flag")


def test_qualifying_is_compared_by_best_laps(day):
    source = attrs.evolve(day.recording.source, session=Session.QUALIFYING)
    best = [
        TimedCar(
            driver=car.driver, number=car.number, best_lap_ms=min(lap.lap_ms for lap in car.laps)
        )
        for car in day.official
    ]
    best[0] = attrs.evolve(best[0], best_lap_ms=30_000)
    (one,) = align(attrs.evolve(day.recording, source=source), best, Hints()).disagreements
    assert "30.000 in the result" in one


def test_another_race_of_the_same_cars_on_the_same_track_is_refused(day):
    with pytest.raises(BadInputError, match="of another race"):
        align(day.recording, driven(Day(laps=9, seed=2, safety_car=(3.2, 4.9))).official, Hints())


def test_a_result_with_no_car_in_common_is_refused(day):
    others = [attrs.evolve(car, number=car.number + 50) for car in day.official]
    with pytest.raises(BadInputError, match="no car in common; the result has Ada Brandt, "):
        align(day.recording, others, Hints())
