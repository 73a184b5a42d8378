"""Gives a result that has only places and gaps the laps of a lap chart. Its order stays."""

from collections.abc import Iterator, Sequence

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.timesheet import TimedCar, TimedLap, Timesheet

_SAME_GAP_WITHIN_MS = 100


def with_laps(result: Timesheet, chart: Timesheet) -> Timesheet:
    """Return `result` with the chart's laps and incidents. Refuse the chart of another race."""
    places = {person: at for at, car in enumerate(result.cars) for person in _people(car)}
    places.pop("", None)
    found = {own: places.get(car.player_id) for own, car in enumerate(chart.cars)}
    charted = {at: chart.cars[own] for own, at in found.items() if at is not None}
    excluded = {one.car for one in result.imposed if one.disqualified}
    due = [at for at, car in enumerate(result.cars) if car.laps and at not in excluded]
    unlike = [at for at in due if not _agree(result.cars[at], charted.get(at))]
    if not charted or 2 * len(unlike) > len(due):
        raise BadInputError("this lap chart is not of this race: its drivers or their laps differ")
    cars = [_filled(car, charted.get(at)) for at, car in enumerate(result.cars)]
    names = ", ".join(cars[at].driver for at in unlike)
    return attrs.evolve(
        result,
        cars=tuple(_with_totals_listed(_with_official_gaps(cars), excluded)),
        reports=tuple(
            attrs.evolve(one, car=at) for one in chart.reports if (at := found[one.car]) is not None
        ),
        warnings=(f"the chart's laps differ from the result's for {names}",) * bool(unlike),
    )


def _people(car: TimedCar) -> list[str]:
    return [one.player_id for one in car.members] or [car.player_id]


def _agree(car: TimedCar, charted: TimedCar | None) -> bool:
    """Return whether the chart has as many laps, and the same time for any that the result has."""
    if charted is None or len(charted.laps) != len(car.laps):
        return False
    pairs = zip(car.laps, charted.laps, strict=True)
    return all(abs(own.lap_ms - (lap.lap_ms or 0)) <= 1 for own, lap in pairs if own.lap_ms)


def _filled(car: TimedCar, charted: TimedCar | None) -> TimedCar:
    """Time the laps that the result counts. The two files can list a crew in different orders."""
    if charted is None:
        return car
    crew, drove = _people(car), _people(charted)

    def driven(lap: TimedLap) -> TimedLap:
        person = drove[lap.member or 0]
        seat = crew.index(person) if car.members and person in crew else None
        return attrs.evolve(lap, member=seat)

    laps = (*map(driven, charted.laps[: len(car.laps)]), *car.laps[len(charted.laps) :])
    return attrs.evolve(car, laps=laps)


def _total_ms(car: TimedCar) -> int | None:
    return car.laps[-1].elapsed_ms if car.laps else None


def _with_official_gaps(cars: Sequence[TimedCar]) -> Iterator[TimedCar]:
    """Make each total agree with the result's gap, which includes penalties after the flag."""
    winner = next((car for car in cars if car.listing and car.listing.gap_ms == 0), None)
    winner_ms = _total_ms(winner) if winner else None
    for car in cars:
        gap_ms, total_ms = car.listing.gap_ms if car.listing else None, _total_ms(car)
        if (
            winner_ms
            and gap_ms
            and total_ms
            and abs(winner_ms + gap_ms - total_ms) > _SAME_GAP_WITHIN_MS
        ):
            last = attrs.evolve(car.laps[-1], elapsed_ms=winner_ms + gap_ms)
            yield attrs.evolve(car, laps=(*car.laps[:-1], last))
        else:
            yield car


def _with_totals_listed(cars: Iterator[TimedCar], excluded: set[int]) -> Iterator[TimedCar]:
    """Rank each lapped car by its total, so that it can take a time penalty."""
    ahead_ms: dict[int, int | None] = {}
    for at, car in enumerate(cars):
        if (listing := car.listing) is None or listing.time_ms is not None:
            yield car
            continue
        time_ms = _total_ms(car)
        if at not in excluded:
            least_ms = ahead_ms.get(listing.laps, 1)
            time_ms = ahead_ms[listing.laps] = time_ms and least_ms and max(time_ms, least_ms)
        yield attrs.evolve(car, listing=attrs.evolve(listing, time_ms=time_ms, class_gap_ms=None))
