"""Builds the laps and the order of a session whose file gives its own classification."""

from collections.abc import Iterable, Sequence
from math import inf

import attrs

from racereferee.domain.race.timesheet import (
    Ending,
    Imposed,
    Listing,
    Report,
    Session,
    TimedCar,
    TimedLap,
    Timesheet,
)
from racereferee.files.timing import sheets


def added_up(laps: Iterable[TimedLap], total_ms: int | None = None) -> tuple[TimedLap, ...]:
    """Give a race's laps their elapsed times, up to the first untimed lap, and the total."""
    timed = []
    elapsed_ms: int | None = 0
    for lap in laps:
        elapsed_ms = None if elapsed_ms is None or not lap.lap_ms else elapsed_ms + lap.lap_ms
        timed.append(attrs.evolve(lap, elapsed_ms=elapsed_ms))
    return sheets.ending_at(timed, total_ms or None)


def total_ms(car: TimedCar) -> int | None:
    return car.laps[-1].elapsed_ms if car.laps else None


def on_the_road(car: TimedCar) -> tuple[int, float]:
    """Return a key that sorts cars by most laps, and then by least time."""
    return -len(car.laps), total_ms(car) or inf


def merged(placed: Sequence[TimedCar], others: Iterable[TimedCar]) -> list[TimedCar]:
    """Put each car that the file gives no place behind the last one that beat it on the road."""
    cars = list(placed)
    for car in sorted(others, key=on_the_road):
        beaten_by = (at for at, one in enumerate(cars, 1) if on_the_road(one) <= on_the_road(car))
        cars.insert(max(beaten_by, default=0), car)
    return cars


def sheet_in_order(
    session: Session,
    cars: Sequence[TimedCar],
    track: str = "",
    *,
    imposed: Iterable[Imposed] = (),
    reports: Iterable[Report] = (),
    warnings: Iterable[str] = (),
) -> Timesheet:
    """Return a timesheet whose result, once `imposed` is applied, is the order of `cars`."""
    imposed = tuple(imposed)
    if session.is_race:
        listings = _race_listings(cars, {one.car: one for one in imposed})
        warnings = (*warnings, *sheets.running_warnings(cars))
    else:
        listings = [Listing(place, len(car.laps), None) for place, car in enumerate(cars, 1)]
        cars = [attrs.evolve(car, ending=Ending.FINISHED, retirement="") for car in cars]
    return Timesheet(
        session=session,
        track=sheets.tidy(track),
        cars=tuple(attrs.evolve(car, listing=one) for car, one in zip(cars, listings, strict=True)),
        reports=tuple(reports),
        imposed=imposed,
        personal=(sheets.PLAYER_IDS,) if any(car.player_id for car in cars) else (),
        warnings=tuple(warnings),
    )


def _race_listings(cars: Sequence[TimedCar], imposed: dict[int, Imposed]) -> list[Listing]:
    """Return each car's own laps and total, changed only as far as the order needs."""
    listings = [Listing(at + 1, len(car.laps), total_ms(car)) for at, car in enumerate(cars)]
    placed = [at for at in range(len(cars)) if not imposed.get(at, Imposed(at)).disqualified]
    # A file can lose laps, so a car has at least those of any finisher behind it.
    finisher_laps, least_laps = 0, {}
    for at in reversed(placed):
        if cars[at].ending is Ending.FINISHED:
            finisher_laps = max(finisher_laps, len(cars[at].laps))
        least_laps[at] = finisher_laps
    ahead_laps, ahead_ms = len(max((car.laps for car in cars), key=len, default=())), 0.0
    for at in placed:
        laps = min(max(len(cars[at].laps), least_laps[at]), ahead_laps)
        added_ms = imposed.get(at, Imposed(at)).time_ms
        # No time penalty puts a finisher behind a car that stopped and was placed below it.
        stopped = cars[at].ending is Ending.RETIRED and laps > least_laps[at]
        # One with no time that stands above finishers must not take their times away.
        unknown_ms = (
            0 if cars[at].ending is not Ending.FINISHED and 0 < laps <= least_laps[at] else inf
        )
        own_ms = inf if stopped else (total_ms(cars[at]) or unknown_ms) + added_ms
        ahead_laps, ahead_ms = laps, max(own_ms, ahead_ms) if laps == ahead_laps else own_ms
        listings[at] = Listing(at + 1, laps, None if ahead_ms == inf else int(ahead_ms) - added_ms)
    return listings
