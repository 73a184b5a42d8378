"""From what each car did, and the penalties in force, to the order of the result."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import attrs

from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.state import Car, Race, Status
from racereferee.domain.scoring.imported import IMPORTED_SCORERS
from racereferee.domain.scoring.merit import Details, Merit
from racereferee.domain.scoring.timed import SCORERS, total_time_ms
from racereferee.domain.setup.mode import Scoring
from racereferee.domain.setup.ruleset import Ruleset
from racereferee.domain.stewarding.sanctions import penalised_cars


@attrs.frozen(kw_only=True)
class Standing:
    """One row of a result. Status and place are separate: a retired car can be classified."""

    position: int | None
    driver: str
    number: int | None
    car_class: str
    class_position: int | None
    laps: int
    total_ms: int | None
    gap_ms: int | None
    """To the winner. None for a car on fewer laps."""
    best_lap_ms: int | None
    fastest_lap: bool = attrs.field(default=False, converter=bool)
    """Whether that was the fastest of its class. Of equal laps, the one set first is."""
    score: int | None
    penalty_ms: int
    status: Status
    why: str
    details: Details = attrs.field(factory=dict)
    """The mode's own columns."""


class _Judged(NamedTuple):
    car: Car
    merit: Merit


_Place = list[_Judged]
"""One car, or those in a dead heat."""


def standings(race: Race) -> list[Standing]:
    """The classification as the race stands, best first."""
    rows = classify(penalised_cars(race), race.mode.scoring, race.mode.ruleset)
    if race.phase is not Phase.ABORTED and not race.voided:
        return rows
    stopped = Status.NOT_CLASSIFIED if race.started else Status.DID_NOT_START
    return [
        attrs.evolve(
            row,
            position=None,
            class_position=None,
            fastest_lap=False,
            status=stopped if row.status is Status.RUNNING else row.status,
            why=f"the race was {'voided' if race.voided else 'aborted'}",
        )
        for row in rows
    ]


def classify(cars: Sequence[Car], scoring: Scoring, ruleset: Ruleset) -> list[Standing]:
    """Best first. Cars with no place come last, by laps, and then in grid order."""
    if scoring is Scoring.FINISH_ORDER and ruleset.regulations.penalty_costs_laps:
        cars = [_less_laps_covered(car) for car in cars]
    scorers = IMPORTED_SCORERS if any(car.timing for car in cars) else SCORERS
    judged = [_judged(car, scorers[scoring](car, cars, ruleset)) for car in cars]
    if scoring is Scoring.FINISH_ORDER:
        judged = _after_threshold(judged, ruleset.regulations.classified_from_percent)
    ranked = sorted((one for one in judged if one.merit.rank is not None), key=_rank)
    places = _after_drops([list(tied) for _, tied in groupby(ranked, key=_rank)])
    unplaced = sorted(
        (one for one in judged if one.merit.rank is None),
        key=lambda one: (not one.car.laps, _disqualified(one.car), -one.car.laps_counted),
    )
    fastest = _fastest_laps(judged)
    rows, ahead = [], Counter[str]()
    for place in places:
        for one in place:
            row = _row(one, fastest, dead_heat=len(place) > 1)
            rows.append(
                attrs.evolve(
                    row,
                    position=ahead.total() + 1,
                    class_position=ahead[one.car.car_class] + 1,
                    gap_ms=_gap_ms(one.merit, winner=places[0][0].merit),
                )
            )
        ahead.update(one.car.car_class for one in place)
    rows += [_row(one, fastest, dead_heat=False) for one in unplaced]
    if scorers is IMPORTED_SCORERS and scoring is Scoring.BEST_ELAPSED_TIME:
        return [attrs.evolve(row, total_ms=None) for row in rows]  # It is only a time of day.
    return rows


def _rank(one: _Judged) -> tuple[float, ...]:
    return one.merit.rank or ()


def _disqualified(car: Car) -> bool:
    return car.status is Status.DISQUALIFIED


def _judged(car: Car, merit: Merit) -> _Judged:
    if _disqualified(car):
        merit = attrs.evolve(merit, rank=None, why=f"disqualified; {merit.why}")
    return _Judged(car, merit)


def _less_laps_covered(car: Car) -> Car:
    """Without the last laps that fit into its time penalties. The first always stays."""
    laps = car.laps
    while len(laps) > 1 and 0 < car.laps[-1].elapsed_ms - laps[-2].elapsed_ms <= car.penalty_ms:
        laps = laps[:-1]
    return attrs.evolve(car, laps=laps) if car.penalty_ms else car


def _after_threshold(judged: list[_Judged], percent: int) -> list[_Judged]:
    most_laps = max((car.laps_counted for car, merit in judged if merit.rank), default=0)
    needed = most_laps * percent // 100

    def checked(car: Car, merit: Merit) -> Merit:
        if car.laps_counted >= needed or car.status is Status.RUNNING or merit.rank is None:
            return merit
        return attrs.evolve(merit, rank=None, why=f"{merit.why}; a place needs {needed} laps")

    return [_Judged(car, checked(car, merit)) for car, merit in judged]


def _after_drops(places: list[_Place]) -> list[_Place]:
    """From the last car upward. A car that drops into a dead heat goes behind all of it."""
    dropped = [one for place in places for one in place if one.car.places_dropped]
    for one in reversed(dropped):
        index = next(i for i, place in enumerate(places) if any(one is other for other in place))
        places[index] = [other for other in places[index] if other is not one]
        passed = 0
        while index < len(places) and passed < one.car.places_dropped:
            passed += len(places[index])
            index += 1
        places.insert(index, [one])
    return [place for place in places if place]


def _fastest_laps(judged: list[_Judged]) -> dict[str, Car]:
    """The car that holds each class's fastest lap."""

    def best_lap(one: _Judged) -> tuple[int, int, int]:
        time_ms = one.merit.best_lap_ms or 0
        set_at = [
            (lap.frame, lap.elapsed_ms) for lap in one.car.timed_laps if lap.lap_ms == time_ms
        ]
        return time_ms, *min(set_at, default=(0, 0))

    holders: dict[str, Car] = {}
    for car, merit in sorted(judged, key=best_lap):
        if merit.best_lap_ms and not _disqualified(car):
            holders.setdefault(car.car_class, car)
    return holders


def _row(one: _Judged, fastest: dict[str, Car], *, dead_heat: bool) -> Standing:
    """All but the place."""
    car, merit = one
    notes = [merit.why, *["dead heat"] * dead_heat]
    if car.places_dropped and merit.rank is not None:
        notes.append(f"dropped {car.places_dropped} place{'s' * (car.places_dropped != 1)}")
    if car.deleted_laps:
        notes.append(f"time deleted for lap {', '.join(map(str, sorted(car.deleted_laps)))}")
    if car.status is Status.RETIRED:
        notes.append(
            f"retired ({car.retirement.replace('_', ' ')})" if car.retirement else "retired"
        )
    unplaced_finisher = merit.rank is None and car.status is Status.FINISHED
    return Standing(
        position=None,
        driver=car.driver,
        number=car.number,
        car_class=car.car_class,
        class_position=None,
        laps=car.laps_counted,
        total_ms=total_time_ms(car),
        gap_ms=None,
        best_lap_ms=merit.best_lap_ms,
        fastest_lap=fastest.get(car.car_class) is car,
        score=merit.score,
        penalty_ms=car.penalty_ms,
        status=Status.NOT_CLASSIFIED if unplaced_finisher else car.status,
        why="; ".join(notes),
        details=merit.details,
    )


def _gap_ms(merit: Merit, winner: Merit) -> int | None:
    if merit.gap_from is None or winner.gap_from is None:
        return None
    (laps, time_ms), (winner_laps, winner_ms) = merit.gap_from, winner.gap_from
    return time_ms - winner_ms if laps == winner_laps else None
