"""An Assetto Corsa server's result: version 1's reading, with shared cars and either clock."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

import attrs

from racereferee.domain.race.timesheet import Member, TimedCar, Timesheet
from racereferee.files.timing import sheets
from racereferee.files.timing.game_json import replaced, structure
from racereferee.files.timing.result_file import ResultFile
from racereferee.files.timing.version_1.assetto_corsa import (
    Entry,
    Lap,
    Person,
    Result,
    find,
    sheet_of,
)

_LEAST_UNIX_TIME_S = 1_000_000_000
_STAMP_ERROR_MS = 2000
"""A lap's stamp and the start are each known to a second."""

_Entries = TypeVar("_Entries", bound=Entry)


def read(file: ResultFile) -> Timesheet:
    result = structure(find(file), Result, file.name)
    in_seconds = _stamped_in_seconds(result.Laps)
    if in_seconds:
        laps = [replaced(lap, Timestamp=1000 * (lap.Timestamp or 0)) for lap in result.Laps]
        result = replaced(result, Laps=laps)
    crews = _Crews(result)
    sheet = sheet_of(crews.as_one_driver_each(), file)
    grid = {crews.guid_of(row): row.GridPosition for row in result.Result if row.DriverGuid}
    cars = [
        crews.with_members(attrs.evolve(car, grid=max(grid.get(car.player_id) or 0, 0) or None))
        for car in sheet.cars
    ]
    return attrs.evolve(sheet, cars=tuple(map(_to_the_millisecond, cars) if in_seconds else cars))


def _stamped_in_seconds(laps: Sequence[Lap]) -> bool:
    """Return whether the stamps are Unix seconds. The game's server counts milliseconds."""
    by_slot = defaultdict(list)
    for lap in laps:
        if (lap.DriverName or lap.DriverGuid) and lap.Timestamp:
            by_slot[lap.CarId].append((lap.Timestamp, lap.LapTime))
    # A server that has run for weeks has stamps as high, but a lap moves them on by its time.
    return all(own[0][0] >= _LEAST_UNIX_TIME_S for own in by_slot.values()) and not any(
        lap_ms and stamp - before > lap_ms / 2
        for own in by_slot.values()
        for (before, _), (stamp, lap_ms) in pairwise(own)
    )


def _to_the_millisecond(car: TimedCar) -> TimedCar:
    """Count back from a car's total by its lap times, wherever the coarse stamps agree."""
    laps = list(car.laps)
    for at in reversed(range(len(laps) - 1)):
        lap, after = laps[at], laps[at + 1]
        if lap.elapsed_ms and after.elapsed_ms and after.lap_ms:
            exact_ms = after.elapsed_ms - after.lap_ms
            if exact_ms > 0 and abs(exact_ms - lap.elapsed_ms) <= _STAMP_ERROR_MS:
                laps[at] = attrs.evolve(lap, elapsed_ms=exact_ms)
    return attrs.evolve(car, laps=tuple(laps))


def _ids(*guids: str) -> set[str]:
    return {one.strip() for guid in guids for one in guid.split(";")} - {""}


class _Crews:
    """The slots that several GUIDs share. Each is read as one driver, and then given its people."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self._ids: dict[int | None, set[str]] = defaultdict(set)
        for slot in result.Cars:
            if len(ids := _ids(slot.Driver.Guid, *slot.Driver.GuidsList)) > 1:
                self._ids[slot.CarId] |= ids
        for entry in (*result.Result, *result.Laps):
            if ";" in entry.DriverGuid:
                self._ids[entry.CarId] |= _ids(entry.DriverGuid)
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        for entry in (*result.Laps, *result.Result):
            if (guid := self.guid_of(entry)) != entry.DriverGuid:
                self._entries[guid].append(entry)

    def guid_of(self, entry: Entry) -> str:
        return entry.DriverGuid and self._guid(entry.CarId, entry.DriverGuid)

    def as_one_driver_each(self) -> Result:
        """Return the result with one made-up GUID for all the members of each crew."""
        result = self._result
        if not self._ids:
            return result
        return replaced(
            result,
            Cars=[replaced(car, Driver=self._driver(car.CarId, car.Driver)) for car in result.Cars],
            Result=list(map(self._entry, result.Result)),
            Laps=list(map(self._entry, result.Laps)),
            Events=[
                replaced(
                    event,
                    Driver=self._driver(event.CarId, event.Driver),
                    OtherDriver=self._driver(event.OtherCarId, event.OtherDriver),
                )
                for event in result.Events
            ],
        )

    def with_members(self, car: TimedCar) -> TimedCar:
        """Give a crew's car its people, in the order in which they first drove."""
        if not car.player_id.startswith("\0"):
            return car
        entries = self._entries[car.player_id]
        own_ids = {one.DriverName: one.DriverGuid for one in entries if ";" not in one.DriverGuid}
        names: dict[tuple[str, str], str] = {}
        people = []
        # A row of the result can name the whole crew, so it counts only if there is no lap.
        for one in entries[: len(car.laps) or 1]:
            guid = own_ids.get(one.DriverName, "") if ";" in one.DriverGuid else one.DriverGuid
            people.append(person := (guid, "" if guid else one.DriverName))
            if person not in names:
                name = one.DriverName or car.driver
                names[person] = f"{name} #{len(names) + 1}" if name in names.values() else name
        driver, *co_drivers = names.values() or [car.driver]
        members = [Member(player_id=guid) for guid, _ in names] or [Member()]
        car = attrs.evolve(
            car, driver=driver, co_drivers=tuple(co_drivers), player_id=members[0].player_id
        )
        seats = {person: seat for seat, person in enumerate(names)}
        return sheets.with_crew(car, members, map(seats.get, people))

    def _guid(self, slot: int | None, guid: str) -> str:
        """Return the crew's made-up GUID, or `guid` itself. No true one has a control character."""
        slots = self._ids if slot is None else self._ids.keys() & {slot}
        return next((f"\0{one}" for one in slots if self._ids[one] & _ids(guid)), guid)

    def _entry(self, entry: _Entries) -> _Entries:
        return replaced(entry, DriverGuid=self.guid_of(entry))

    def _driver(self, slot: int | None, driver: Person) -> Person:
        return replaced(driver, Guid=self._guid(slot, driver.Guid))
