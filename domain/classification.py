"""From what each car did to the order of the result."""

from collections.abc import Sequence

import attrs

from racereferee.domain.lifecycle import Phase
from racereferee.domain.merit import Details, Merit
from racereferee.domain.mode import Scoring
from racereferee.domain.race import Car, Race, Status
from racereferee.domain.ruleset import Ruleset
from racereferee.domain.scoring import SCORERS, total_time_ms


@attrs.frozen(kw_only=True)
class Standing:
    """One row of a result. Status and place are separate: a retired car can be classified."""

    position: int | None
    driver: str
    number: int
    car_class: str
    class_position: int | None
    laps: int
    total_ms: int | None
    gap_ms: int | None
    """To the winner. None for a car on fewer laps."""
    best_lap_ms: int | None
    score: int | None
    penalty_ms: int
    status: Status
    why: str
    details: Details = attrs.field(factory=dict)
    """The mode's own columns."""


def standings(race: Race) -> list[Standing]:
    """The classification as the race stands, best first."""
    if race.phase is not Phase.ABORTED:
        return classify(race.cars, race.mode.scoring, race.mode.ruleset)
    stopped = Status.NOT_CLASSIFIED if race.started else Status.DID_NOT_START
    return [
        attrs.evolve(
            row,
            position=None,
            class_position=None,
            status=stopped if row.status is Status.RUNNING else row.status,
            why="the race was aborted",
        )
        for row in classify(race.cars, race.mode.scoring, race.mode.ruleset)
    ]


def classify(cars: Sequence[Car], scoring: Scoring, ruleset: Ruleset) -> list[Standing]:
    """Best first. Cars with no place come last, by laps, and then in grid order."""
    judged = [(car, SCORERS[scoring](car, cars, ruleset)) for car in cars]
    if scoring is Scoring.FINISH_ORDER:
        most_laps = max((len(car.laps) for car in cars), default=0)
        laps_needed = most_laps * ruleset.regulations.classified_from_percent // 100
        judged = [(car, _after_threshold(car, merit, laps_needed)) for car, merit in judged]
    judged.sort(key=lambda pair: (pair[1].rank is None, pair[1].rank or (-len(pair[0].laps),)))
    return [_standing(car, merit, judged) for car, merit in judged]


def _after_threshold(car: Car, merit: Merit, laps_needed: int) -> Merit:
    if len(car.laps) >= laps_needed or car.status is Status.RUNNING:
        return merit
    return attrs.evolve(merit, rank=None, why=f"{merit.why}; a place needs {laps_needed} laps")


def _standing(car: Car, merit: Merit, judged: Sequence[tuple[Car, Merit]]) -> Standing:
    ranks = [(other.car_class, its.rank) for other, its in judged if its.rank is not None]
    position = class_position = None
    notes = [merit.why]
    if merit.rank is not None:
        classes_ahead = [car_class for car_class, rank in ranks if rank < merit.rank]
        position = 1 + len(classes_ahead)
        class_position = 1 + classes_ahead.count(car.car_class)
        if sum(rank == merit.rank for _, rank in ranks) > 1:
            notes.append("dead heat")
    if car.status is Status.RETIRED:
        notes.append(
            f"retired ({car.retirement.replace('_', ' ')})" if car.retirement else "retired"
        )
    unplaced_finisher = position is None and car.status is Status.FINISHED
    return Standing(
        position=position,
        driver=car.driver,
        number=car.number,
        car_class=car.car_class,
        class_position=class_position,
        laps=len(car.laps),
        total_ms=total_time_ms(car),
        gap_ms=_gap_ms(merit, winner=judged[0][1]),
        best_lap_ms=merit.best_lap_ms,
        score=merit.score,
        penalty_ms=car.penalty_ms,
        status=Status.NOT_CLASSIFIED if unplaced_finisher else car.status,
        why="; ".join(notes),
        details=merit.details,
    )


def _gap_ms(merit: Merit, winner: Merit) -> int | None:
    if merit.rank is None or merit.gap_from is None or winner.gap_from is None:
        return None
    (laps, time_ms), (winner_laps, winner_ms) = merit.gap_from, winner.gap_from
    return time_ms - winner_ms if laps == winner_laps else None
