"""An iRacing result: version 1's reading, with crews, the grid, and gaps within a class."""

from collections.abc import Iterator, Sequence

import attrs

from racereferee.domain.race.timesheet import Member, Session, TimedCar, Timesheet
from racereferee.files.timing import sheets
from racereferee.files.timing.result_file import ResultFile
from racereferee.files.timing.version_1.iracing import Row, choose, ms_of, sheet_of

_US_PER_TICK = 100


def read(file: ResultFile) -> Timesheet:
    chosen = choose(file)
    sheet = sheet_of(chosen, file)
    cars = [_car(car, row, sheet.session) for car, row in zip(sheet.cars, chosen.rows, strict=True)]
    if sheet.session.is_race:
        excluded = {one.car for one in sheet.imposed}
        cars = list(_with_class_gaps(cars, chosen.rows, excluded))
    return attrs.evolve(sheet, cars=tuple(cars))


def _car(car: TimedCar, row: Row, session: Session) -> TimedCar:
    qualified = session is Session.QUALIFYING and ms_of(row.best_qual_lap_time)
    best_ticks = (row.best_qual_lap_time if qualified else row.best_lap_time) or 0
    start = row.starting_position
    car = attrs.evolve(
        car,
        number_text=sheets.number_text(row.livery.car_number),
        grid=None if start is None or start < 0 else start + 1,
        best_lap_us=best_ticks * _US_PER_TICK if best_ticks > 0 else None,
    )
    members = [
        Member(player_id=one.cust_id, laps=one.laps_complete and max(one.laps_complete, 0))
        for one in row.driver_results
    ]
    return sheets.with_crew(car, members)


def _with_class_gaps(
    cars: Sequence[TimedCar], rows: Sequence[Row], excluded: set[int]
) -> Iterator[TimedCar]:
    """Give each lapped car its gap in its class. No gap may undo the game's order."""
    ahead_ms: dict[tuple[str, int], int] = {}
    for at, (car, row) in enumerate(zip(cars, rows, strict=True)):
        listing, gap_ms = car.listing, ms_of(row.class_interval)
        if listing is None or listing.time_ms is not None or gap_ms is None:
            yield car
            continue
        if at not in excluded:
            rivals = car.car_class, listing.laps
            gap_ms = ahead_ms[rivals] = max(gap_ms, ahead_ms.get(rivals, 0))
        yield attrs.evolve(car, listing=attrs.evolve(listing, class_gap_ms=gap_ms))
