"""An rFactor 2 or Le Mans Ultimate result: version 1's reading, with crews and corrections."""

from bisect import bisect, bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import inf
from xml.etree.ElementTree import Element

import attrs

from racereferee.domain.race.timesheet import Ending, Member, Session, TimedCar, Timesheet
from racereferee.files.timing import sheets
from racereferee.files.timing.result_file import ResultFile
from racereferee.files.timing.version_1.rfactor import SECONDS, choose, sheet_of, text_in


def read(file: ResultFile) -> Timesheet:
    chosen = choose(file)
    sheet, drivers = sheet_of(chosen, file), chosen.element.findall("Driver")
    cars = [_car(car, driver) for car, driver in zip(sheet.cars, drivers, strict=True)]
    if sheet.session.is_race:
        cars = list(_with_running_cars(cars, drivers))
    return attrs.evolve(
        sheet,
        cars=tuple(_with_ties_broken(cars, drivers, sheet.session)),
        warnings=(*sheet.warnings, *sheets.running_warnings(cars)),
    )


def _us(seconds: str) -> int | None:
    return (round(float(seconds) * 1_000_000) or None) if SECONDS.fullmatch(seconds) else None


def _count(text: str | None) -> int:
    return sheets.car_number(text or "") or 0


def _car(car: TimedCar, driver: Element) -> TimedCar:
    laps_us = (_us((lap.text or "").strip()) for lap in driver.iterfind("Lap"))
    car = attrs.evolve(
        car,
        number_text=sheets.number_text(text_in(driver, "CarNumber")),
        grid=_count(text_in(driver, "GridPos")) or None,
        stops=sheets.car_number(text_in(driver, "Pitstops")),
        best_lap_us=_us(text_in(driver, "BestLapTime")) or min(filter(None, laps_us), default=None),
    )
    # `Name` and `SteamID` are those of whoever drove last.
    ids = {text_in(driver, "Name"): text_in(driver, "SteamID").lstrip("0")}
    members = [Member(player_id=ids.get(name, "")) for name in (car.driver, *car.co_drivers)]
    return sheets.with_crew(car, members, _seats(car, driver))


def _seats(car: TimedCar, driver: Element) -> Iterator[int | None]:
    """Yield who drove each lap. The stint in which the file was saved may have no `Swap`."""
    seats = {name: at for at, name in enumerate((car.driver, *car.co_drivers))}
    swaps = sorted(driver.iterfind("Swap"), key=lambda swap: _count(swap.get("startLap")))
    firsts = [_count(swap.get("startLap")) for swap in swaps]
    names = [sheets.tidy(swap.text or "") for swap in swaps]
    if last_lap := max((_count(swap.get("endLap")) for swap in swaps), default=0):
        for lap in range(1, len(car.laps) + 1):
            swapped_to = names[max(bisect(firsts, lap) - 1, 0)]
            yield seats.get(swapped_to if lap <= last_lap else text_in(driver, "Name"))


def _with_running_cars(cars: Sequence[TimedCar], drivers: Sequence[Element]) -> Iterator[TimedCar]:
    """Mark the cars that had neither finished nor stopped when the file was saved."""
    finishers = [car for car in cars if car.ending is Ending.FINISHED]
    flag_ms = sheets.flag_ms(finishers)
    for car, driver in zip(cars, drivers, strict=True):
        unsaid = text_in(driver, "FinishStatus").upper() in ("", "NONE")
        running = not finishers or sheets.still_running(car, flag_ms)
        if car.ending is Ending.RETIRED and unsaid and running and not car.retirement:
            yield attrs.evolve(car, ending=Ending.RUNNING)
        else:
            yield car


def _with_ties_broken(
    cars: Sequence[TimedCar], drivers: Sequence[Element], session: Session
) -> Iterator[TimedCar]:
    """Part equal times by the unrounded total, and then by `Position`, which can be wrong."""
    times = [
        (len(car.laps), car.laps and car.laps[-1].elapsed_ms)
        if session.is_race
        else car.best_lap_us
        for car in cars
    ]
    finer = [
        (_us(text_in(driver, "FinishTime")) or inf, _count(text_in(driver, "Position")) or inf)
        for driver in drivers
    ]
    tied = defaultdict(list)
    for time, own in zip(times, finer, strict=True):
        tied[time].append(own)
    for car, time, own in zip(cars, times, finer, strict=True):
        yield attrs.evolve(car, tie_break=bisect_left(sorted(tied[time]), own))
