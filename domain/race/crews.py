"""The people in a car: who drove which laps, and for how long."""

from bisect import bisect
from itertools import groupby

import attrs

from racereferee.domain.race.incidents import Incident
from racereferee.domain.race.state import Car


@attrs.frozen
class Stint:
    """Laps that one person drove in a row."""

    first_lap: int
    last_lap: int


@attrs.frozen(kw_only=True)
class CrewMember:
    """One person's share of a car's race. What the source does not say is None."""

    driver: str
    laps: int | None
    drive_ms: int | None
    stints: tuple[Stint, ...] = ()


def crew_of(car: Car) -> tuple[CrewMember, ...]:
    """Return everyone in a car, in the order of `car.crew`."""
    seats = _seats_by_lap(car)
    if seats is None:
        stated = car.timing.members if car.timing else ()
        shares = [(one.laps, one.drive_ms) for one in stated] or [(None, None)] * len(car.crew)
        return tuple(
            CrewMember(driver=name, laps=laps, drive_ms=drive_ms)
            for name, (laps, drive_ms) in zip(car.crew, shares, strict=False)
        )
    stints: list[list[Stint]] = [[] for _ in car.crew]
    done = 0
    for seat, laps in groupby(seats):
        stints[seat].append(Stint(done + 1, done := done + len(list(laps))))
    return tuple(_member(car, seat, own) for seat, own in enumerate(stints))


def driver_at(car: Car, lap: int) -> str | None:
    """Return who drove a lap, if that is known. The last driver has any lap after the last."""
    if not (seats := _seats_by_lap(car)):
        return car.driver if len(car.crew) == 1 else None
    return car.crew[seats[min(max(lap, 1), len(seats)) - 1]]


def lap_in(incident: Incident, index: int, car: Car) -> int | None:
    """Return the lap that a car was on in an incident, which can differ from the other car's."""
    seen = incident.report or incident.noted
    if seen.car == index and seen.lap:
        return seen.lap
    ends_ms = [lap.elapsed_ms for lap in car.laps]
    if seen.elapsed_ms and all(ends_ms):
        return 1 + bisect(ends_ms, seen.elapsed_ms)
    return seen.lap


def _seats_by_lap(car: Car) -> list[int] | None:
    """Return each lap's driver as a place in the crew, unless one of them is unknown."""
    if len(car.crew) == 1 or car.timing is None:
        return [0] * len(car.laps)
    seats = [lap.member for lap in car.timing.laps[: len(car.laps)]]
    known = [seat for seat in seats if seat is not None and 0 <= seat < len(car.crew)]
    return known if len(known) == len(seats) else None


def _member(car: Car, seat: int, stints: list[Stint]) -> CrewMember:
    """Return a member's share. A drive time that the game states outranks a sum of laps."""
    stated = car.timing.members[seat : seat + 1] if car.timing else ()
    stated_ms = stated[0].drive_ms if stated else None
    times_ms = [_stint_ms(car, stint) for stint in stints]
    return CrewMember(
        driver=car.crew[seat],
        laps=sum(stint.last_lap - stint.first_lap + 1 for stint in stints),
        drive_ms=stated_ms or (sum(times_ms) if all(times_ms) else None),
        stints=tuple(stints),
    )


def _stint_ms(car: Car, stint: Stint) -> int:
    """Return a stint's time, or 0 if it is unknown."""
    laps = car.laps[stint.first_lap - 1 : stint.last_lap]
    from_ms = car.laps[stint.first_lap - 2].elapsed_ms if stint.first_lap > 1 else 0
    if laps[-1].elapsed_ms and (from_ms or stint.first_lap == 1):
        return laps[-1].elapsed_ms - from_ms
    return sum(lap.lap_ms for lap in laps) if all(lap.lap_ms for lap in laps) else 0
