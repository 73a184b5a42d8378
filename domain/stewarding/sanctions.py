"""Which sanctions a race can take, and what those in force do to each car."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import attrs

from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.penalties import (
    PERSONAL,
    SERVED_IN_THE_PITS,
    PenaltyKind,
    Sanction,
    amount_problem,
)
from racereferee.domain.race.casebook import Penalty
from racereferee.domain.race.incidents import Incident
from racereferee.domain.race.state import Car, Race, Status
from racereferee.domain.setup.regulations import Regulations

MAX_SANCTIONS = 32
_ABOUT_TIME = (PenaltyKind.TIME, PenaltyKind.TIME_CREDIT, *SERVED_IN_THE_PITS)
_ABOUT_LAPS = (PenaltyKind.LAPS, PenaltyKind.RESULT_AT_LAP)

Place = list[Car]
"""One car, or the cars in a dead heat."""


def penalised_cars(race: Race) -> list[Car]:
    """Return the cars in grid order, with the penalties in force applied in no set order."""
    by_car: dict[int | None, list[Penalty]] = defaultdict(list)
    for penalty in race.casebook.in_force:
        by_car[penalty.sanction.car].append(penalty)
    cars = list(race.cars)
    if by_car[None]:
        cars = _at_lap(cars, min(penalty.sanction.amount for penalty in by_car[None]))
    regulations = race.mode.ruleset.regulations
    return [
        _penalised(car, by_car[index], regulations) if by_car[index] else car
        for index, car in enumerate(cars)
    ]


def require_applicable(race: Race, sanctions: Sequence[Sanction]) -> None:
    """Refuse a sanction that is malformed, or that cannot change this kind of result."""
    if len(sanctions) > MAX_SANCTIONS:
        raise BadInputError(f"one ruling can impose at most {MAX_SANCTIONS} penalties")
    scoring, basis = race.mode.scoring, race.mode.basis
    for car, kind, amount, person in map(attrs.astuple, sanctions):
        if problem := amount_problem(kind, amount):
            raise BadInputError(problem)
        if kind in _ABOUT_LAPS and not basis.by_laps:
            raise RefusedError(f"laps do not decide a {scoring} result; drop places instead")
        if kind in _ABOUT_TIME and not basis.timed:
            raise RefusedError(
                f"time does not decide a {scoring} result; use --score or --places instead"
            )
        if kind is PenaltyKind.SCORE and not basis.has_score:
            raise RefusedError(f"a {scoring} result has no score; add time or drop places instead")
        if kind is PenaltyKind.RESULT_AT_LAP:
            if car is not None:
                raise BadInputError("a result is taken at a lap for the whole race, not one driver")
            require_lap(amount, max((len(one.laps) for one in race.cars), default=0), "the race")
            if any(one.listing and not _has_lap_ends(one, amount) for one in race.cars):
                raise RefusedError("the result file does not say when each lap ended")
        elif car is None or not 0 <= car < len(race.cars):
            raise BadInputError(f"a {kind} penalty needs a driver of this race")
        elif kind is PenaltyKind.DELETED_LAP:
            require_lap(amount, len(race.cars[car].laps), race.cars[car].driver)
        elif kind in _ABOUT_TIME and basis.by_laps:
            _require_a_time(race.cars[car])
        if car is not None:
            _require_fitting(race.cars[car], kind, amount, person)


def _require_fitting(car: Car, kind: PenaltyKind, amount: int, person: str) -> None:
    if person and (kind not in PERSONAL or person not in car.crew):
        raise BadInputError(f"a {kind} penalty cannot go to {person!r} in {car.driver}'s car")
    times_ms = [lap.lap_ms for lap in car.laps if lap.lap_ms]
    if kind is PenaltyKind.TIME_CREDIT and times_ms and amount >= sum(times_ms):
        raise BadInputError(f"a time credit must be less than {car.driver}'s whole time")


def _has_lap_ends(car: Car, lap: int) -> bool:
    """Return whether each lap up to `lap` has an end, but for a retired car's last."""
    driven = car.laps[:-1] if car.status is Status.RETIRED else car.laps
    return all(one.elapsed_ms for one in driven[:lap])


def _require_a_time(car: Car) -> None:
    listing = car.listing
    has_gap = listing and (listing.time_ms, listing.class_gap_ms) != (None, None)
    untimed = not car.laps[-1].elapsed_ms if car.laps else car.is_placed_without_laps
    if untimed and not has_gap:
        raise RefusedError(
            f"the result file has no total or gap for {car.driver}, as for a car lapped in its "
            "class in iRacing, so a time penalty cannot be ranked; drop places or take laps instead"
        )


def require_lap(lap: int, laps: int, whose: str) -> None:
    if not 1 <= lap <= laps:
        has = f"laps 1 to {laps}" if laps else "no laps"
        raise BadInputError(f"there is no lap {lap}: {whose} has {has}")


def require_incident(race: Race, number: int) -> Incident:
    if not 1 <= number <= len(race.incidents):
        has = f"incidents 1 to {len(race.incidents)}" if race.incidents else "none"
        raise BadInputError(f"there is no incident {number}: the race has {has}")
    return race.incidents[number - 1]


def _at_lap(cars: list[Car], lap: int) -> list[Car]:
    """Cut each car's race as if the flag had fallen when the leader ended `lap`."""
    ends_ms = [car.laps[lap - 1].elapsed_ms for car in cars if len(car.laps) >= lap]
    if not (flag_ms := min(filter(None, ends_ms), default=0)):
        return cars

    def flagged(car: Car) -> Car:
        for count, one in enumerate(car.laps, start=1):
            if one.elapsed_ms >= flag_ms:
                return attrs.evolve(car, laps=car.laps[:count], status=Status.FINISHED)
        return car

    return [flagged(_unlisted(car)) for car in cars]


def _unlisted(car: Car) -> Car:
    """Forget the game's order, which is that of the whole race."""
    return attrs.evolve(car, timing=attrs.evolve(car.timing, listing=None)) if car.timing else car


def _penalised(car: Car, penalties: list[Penalty], regulations: Regulations) -> Car:
    amounts, unserved = Counter[PenaltyKind](), Counter[PenaltyKind]()
    can_serve = car.status is Status.RUNNING and car.timing is None
    for penalty in penalties:
        amounts[penalty.sanction.kind] += penalty.sanction.amount
        unserved[penalty.sanction.kind] += not (penalty.served or can_serve)
    converted_s = (
        unserved[PenaltyKind.DRIVE_THROUGH] * regulations.unserved_drive_through_s
        + unserved[PenaltyKind.STOP_GO] * regulations.unserved_stop_go_s
    )
    added_ms = amounts[PenaltyKind.TIME] + converted_s * 1000
    deleted = {p.sanction.amount for p in penalties if p.sanction.kind is PenaltyKind.DELETED_LAP}
    return attrs.evolve(
        car,
        status=Status.DISQUALIFIED if PenaltyKind.DISQUALIFICATION in amounts else car.status,
        deleted_laps=frozenset(deleted),
        laps_docked=amounts[PenaltyKind.LAPS],
        penalty_ms=car.penalty_ms + added_ms - amounts[PenaltyKind.TIME_CREDIT],
        score_penalty=amounts[PenaltyKind.SCORE],
        places_dropped=amounts[PenaltyKind.PLACES],
    )
