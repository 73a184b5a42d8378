"""The rules on drive time and mandatory stops, for a race that was driven elsewhere."""

from collections.abc import Iterator
from itertools import groupby

from racereferee.domain.errors import RefusedError
from racereferee.domain.penalties import Sanction
from racereferee.domain.race.casebook import REFEREE
from racereferee.domain.race.crews import crew_of
from racereferee.domain.race.state import Car, Race, Status
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.setup.regulations import Regulations
from racereferee.domain.stewarding.commands import Rule
from racereferee.domain.stewarding.sanctions import require_applicable
from racereferee.domain.times import clock


def endurance_rulings(race: Race) -> tuple[list[Rule], list[str]]:
    """Return the referee's rulings on each breach, and warnings of what it could not judge."""
    if not race.mode.basis.by_laps:
        return [], []
    regulations, rulings, warnings = race.mode.ruleset.regulations, [], []
    stops_known = any(_stops_seen(car) is not None for car in race.cars)
    if regulations.mandatory_stops and not stops_known:
        warnings.append("the file marks no pit stop, so mandatory stops were not checked")
    limited = regulations.min_drive_s or regulations.max_drive_s
    untimed = [car.driver for car in race.cars if limited and _lacks_drive_time(car)]
    if untimed:
        warnings.append(f"the file gives no drive times to check for {', '.join(untimed)}")
    for at, car in enumerate(race.cars):
        breaches = (
            (regulations.ladders.drive_time, _drive_time_breaches(car, regulations)),
            (regulations.ladders.missed_stop, _missed_stops(car, regulations) * stops_known),
        )
        for ladder, reasons in breaches:
            for offence, reason in enumerate(reasons, start=1):
                rung = ladder.rung_for(offence)
                sanctions = (Sanction(at, rung.kind, rung.amount),) if rung else ()
                try:
                    require_applicable(race, sanctions)
                except RefusedError as error:
                    warnings.append(f"{reason}, but {error}")
                else:
                    stamp = Stamp(REFEREE, reason, race.officiating_since)
                    rulings += [Rule(stamp, sanctions)] * bool(sanctions)
    return rulings, warnings


def _lacks_drive_time(car: Car) -> bool:
    return any(one.drive_ms is None for one in crew_of(car))


def _drive_time_breaches(car: Car, regulations: Regulations) -> Iterator[str]:
    least_ms, most_ms = regulations.min_drive_s * 1000, regulations.max_drive_s * 1000
    for member in crew_of(car) if least_ms or most_ms else ():
        if member.drive_ms is None:
            continue
        drove = f"{member.driver} drove for {clock(member.drive_ms)}"
        if member.drive_ms < least_ms and car.status is Status.FINISHED:
            yield f"{drove}, and the least is {clock(least_ms)}"
        elif 0 < most_ms < member.drive_ms:
            yield f"{drove}, and the most is {clock(most_ms)}"


def _missed_stops(car: Car, regulations: Regulations) -> list[str]:
    due = regulations.mandatory_stops
    if not due or car.status is not Status.FINISHED:
        return []
    swaps = sum(len(member.stints) for member in crew_of(car)) - 1
    made = max(_stops_seen(car) or 0, swaps)
    return [f"{car.driver} made {made} of {due} mandatory stops"] * (due - made)


def _stops_seen(car: Car) -> int | None:
    """Return the game's own count, which leaves out drive-throughs, or else that of marked laps."""
    if car.timing and car.timing.stops is not None:
        return car.timing.stops
    # Some sources mark both the lap into the pits and the lap out.
    visits = (len(list(laps)) for pit, laps in groupby(lap.pit_lane for lap in car.laps) if pit)
    return sum((laps + 1) // 2 for laps in visits) or None
