"""An Assetto Corsa Competizione result: version 1's reading, with crews and corrections."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import attrs

from racereferee.domain.race.timesheet import Ending, Imposed, Member, TimedCar, Timesheet
from racereferee.files.timing import sheets
from racereferee.files.timing.game_json import structure
from racereferee.files.timing.result_file import ResultFile
from racereferee.files.timing.version_1.competizione import (
    DISQUALIFIED,
    Lap,
    Line,
    Result,
    drivers_in,
    find,
    sheet_of,
)


def read(file: ResultFile) -> Timesheet:
    result = structure(find(file), Result, file.name)
    sheet = sheet_of(result, file)
    lines = (result.snapShot or result.sessionResult).leaderBoardLines
    laps = defaultdict(list)
    for lap in result.laps:
        laps[lap.carId].append(lap)
    laps.pop(None, None)
    cars = [
        _car(car, line, laps[line.car.carId]) for car, line in zip(sheet.cars, lines, strict=True)
    ]
    if result.snapShot and sheet.session.is_race:
        cars = list(_with_running_cars(cars))
    penalties = (*result.penalties, *result.post_race_penalties)
    excluded = {one.carId for one in penalties if one.penalty.startswith("Disqualified")} - {None}
    warnings = [one for one in sheet.warnings if not one.startswith(DISQUALIFIED)]
    return attrs.evolve(
        sheet,
        cars=tuple(cars),
        imposed=tuple(
            Imposed(at, disqualified=True)
            for at, line in enumerate(lines)
            if line.car.carId in excluded
        ),
        warnings=(*warnings, *sheets.running_warnings(cars)),
    )


def _car(car: TimedCar, line: Line, laps: Sequence[Lap]) -> TimedCar:
    car = attrs.evolve(car, number_text=sheets.number_text(line.car.raceNumber))
    if not car.co_drivers:
        return car
    drivers, drive_ms = drivers_in(line), line.driverTotalTimes
    # A co-driver with no name is not in the crew, but has an index.
    crew = [at for at, one in enumerate(drivers) if not at or one.firstName or one.lastName]
    timed = len(drive_ms) == len(drivers) and any(drive_ms)
    members = [
        Member(player_id=drivers[at].playerId, drive_ms=drive_ms[at] if timed else None)
        for at in crew
    ]
    seats: dict[int | None, int] = {index: seat for seat, index in enumerate(crew)}
    return sheets.with_crew(car, members, (seats.get(lap.driverIndex) for lap in laps))


def _with_running_cars(cars: Sequence[TimedCar]) -> Iterator[TimedCar]:
    """The game writes its own file as the winner finishes, with the others on their last lap."""
    flag_ms = sheets.flag_ms(cars)
    for car in cars:
        untimed = car.laps and car.laps[-1].elapsed_ms is None
        running = car.ending is Ending.RETIRED and (untimed or sheets.still_running(car, flag_ms))
        yield attrs.evolve(car, ending=Ending.RUNNING) if running else car
