"""The classification: a race's order, from what each car did and the penalties in force."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import attrs

from racereferee.domain.race.crews import CrewMember, crew_of
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.state import Car, Race, Status
from racereferee.domain.rules import Rules, rules_of
from racereferee.domain.scoring.models import MODELS
from racereferee.domain.scoring.performance import Details, Performance
from racereferee.domain.scoring.timed import rounded_off_us, total_time_ms
from racereferee.domain.setup.mode import Scoring
from racereferee.domain.setup.ruleset import Ruleset

_Scored = dict[str, Performance]
"""Each driver's performance."""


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
    """The gap to the winner. None for a car on fewer laps."""
    best_lap_ms: int | None
    fastest_lap: bool = attrs.field(default=False, converter=bool)
    """Whether it has its class's fastest lap. Of equal laps, the one set first counts."""
    score: int | None
    penalty_ms: int
    status: Status
    why: str
    details: Details = attrs.field(factory=dict)
    """The mode's own columns."""
    team: str | None = None
    crew: tuple[CrewMember, ...] = ()
    """Everyone who was entered in the car, with their laps and their drive time."""
    number_text: str | None = None
    """The number as it is written, such as `07`."""


def standings(race: Race) -> list[Standing]:
    """Return the classification as the race stands, best first, under the race's own rules."""
    rules = rules_of(race)
    rows = classify(rules.penalised_cars(race), race.mode.scoring, race.mode.ruleset, rules)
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


def classify(
    cars: Sequence[Car], scoring: Scoring, ruleset: Ruleset, rules: Rules
) -> list[Standing]:
    """Rank penalised cars, best first. Those with no place come last, by laps and then by grid."""
    basis, scorer = scoring.basis, MODELS[scoring].scorer
    if basis.by_laps and ruleset.regulations.penalty_costs_laps:
        cars = [_less_laps_covered(car) for car in cars]
    scored = {car.driver: scorer(car, cars, ruleset) for car in cars}
    for car in filter(_disqualified, cars):
        why = f"disqualified; {scored[car.driver].why}"
        scored[car.driver] = attrs.evolve(scored[car.driver], rank=None, why=why)
    if basis.by_laps:
        scored |= _short_of_laps(cars, scored, ruleset.regulations.classified_from_percent)

    def rank(car: Car) -> tuple[float, ...]:
        return scored[car.driver].rank or ()

    ranked = groupby(sorted(filter(rank, cars), key=rank), key=rank)
    places = rules.drop_places([list(tied) for _, tied in ranked])
    unplaced = sorted(
        (car for car in cars if not rank(car)),
        key=lambda car: (not car.laps, _disqualified(car), -car.laps_counted),
    )
    fastest = _fastest_laps(cars, scored)
    rows, ahead = [], Counter[str]()
    for place in places:
        rows += [
            attrs.evolve(
                _row(car, scored[car.driver], fastest, dead_heat=len(place) > 1),
                position=ahead.total() + 1,
                class_position=ahead[car.car_class] + 1,
                gap_ms=_gap_ms(scored[car.driver], winner=scored[places[0][0].driver]),
            )
            for car in place
        ]
        ahead.update(car.car_class for car in place)
    rows += [_row(car, scored[car.driver], fastest, dead_heat=False) for car in unplaced]
    if basis.by_best_lap and any(car.timing for car in cars):
        return [attrs.evolve(row, total_ms=None) for row in rows]  # It is only a time of day.
    return rows


def _disqualified(car: Car) -> bool:
    return car.status is Status.DISQUALIFIED


def _less_laps_covered(car: Car) -> Car:
    """Remove the last laps that fit into a car's time penalties. The first always stays."""
    laps = car.laps
    while len(laps) > 1 and 0 < car.laps[-1].elapsed_ms - laps[-2].elapsed_ms <= car.penalty_ms:
        laps = laps[:-1]
    return attrs.evolve(car, laps=laps) if car.penalty_ms else car


def _short_of_laps(cars: Sequence[Car], scored: _Scored, percent: int) -> _Scored:
    """Take the place away from each car that stopped short of the laps that a place needs."""
    placed = [(car, scored[car.driver]) for car in cars if scored[car.driver].rank]
    needed = max((car.laps_counted for car, _ in placed), default=0) * percent // 100
    return {
        car.driver: attrs.evolve(own, rank=None, why=f"{own.why}; a place needs {needed} laps")
        for car, own in placed
        if car.laps_counted < needed and car.status is not Status.RUNNING
    }


def _fastest_laps(cars: Sequence[Car], scored: _Scored) -> dict[str, Car]:
    """Return the car that holds each class's fastest lap."""

    def best_lap(car: Car) -> tuple[int, ...]:
        time_ms = scored[car.driver].best_lap_ms or 0
        set_at = [(lap.frame, lap.elapsed_ms) for lap in car.timed_laps if lap.lap_ms == time_ms]
        return time_ms, rounded_off_us(car, time_ms), *min(set_at, default=(0, 0))

    holders: dict[str, Car] = {}
    for car in sorted(cars, key=best_lap):
        if scored[car.driver].best_lap_ms and not _disqualified(car):
            holders.setdefault(car.car_class, car)
    return holders


def _row(car: Car, own: Performance, fastest: dict[str, Car], *, dead_heat: bool) -> Standing:
    """Return a car's row, without its place."""
    notes = [own.why, *["dead heat"] * dead_heat]
    if car.places_dropped and own.rank is not None:
        notes.append(f"dropped {car.places_dropped} place{'s' * (car.places_dropped != 1)}")
    if car.deleted_laps:
        notes.append(f"time deleted for lap {', '.join(map(str, sorted(car.deleted_laps)))}")
    if car.status is Status.RETIRED:
        reason = car.retirement.replace("_", " ")
        notes.append(f"retired ({reason})" if reason else "retired")
    unplaced_finisher = own.rank is None and car.status is Status.FINISHED
    return Standing(
        position=None,
        driver=car.driver,
        number=car.number,
        car_class=car.car_class,
        class_position=None,
        laps=car.laps_counted,
        total_ms=total_time_ms(car),
        gap_ms=None,
        best_lap_ms=own.best_lap_ms,
        fastest_lap=fastest.get(car.car_class) is car,
        score=own.score,
        penalty_ms=car.penalty_ms,
        status=Status.NOT_CLASSIFIED if unplaced_finisher else car.status,
        why="; ".join(notes),
        details=own.details,
        team=car.team or None,
        crew=crew_of(car),
        number_text=car.number_text,
    )


def _gap_ms(own: Performance, winner: Performance) -> int | None:
    if own.gap_from is None or winner.gap_from is None:
        return None
    (laps, time_ms), (winner_laps, winner_ms) = own.gap_from, winner.gap_from
    return time_ms - winner_ms if laps == winner_laps else None
