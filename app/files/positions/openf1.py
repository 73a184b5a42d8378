"""OpenF1's locations, with the drivers and race-control messages that lie beside them."""

import re

import attrs
import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.recorded import RecordedCar, Source
from racereferee.files.positions.alignment import require_one_race
from racereferee.files.positions.columns import Wanted, read_columns
from racereferee.files.positions.members import Member
from racereferee.files.positions.messages import is_messages, notes_in
from racereferee.files.positions.records import has_columns, table_of
from racereferee.files.positions.samples import F1_ACCURACY, by_car, f1_samples
from racereferee.files.table import Column
from racereferee.files.timing.columns import DRIVER, column, name_in
from racereferee.files.timing.sheets import car_number
from racereferee.replay.telemetry.recording import Recording

_DATE, _NUMBER = Column("date"), Column("driver_number")
_XYZ = [Column(axis) for axis in "xyz"]
_LOCATIONS = Wanted(
    time=_DATE,
    car=column("driver_number"),
    numbers=[*_XYZ, column("session_key")],
    cars_are_numbers=True,
)
_NO_NAMES = "the cars have only numbers; for names, import a folder that also holds drivers.csv"
_NAME = Column("full_name", ("broadcast_name", "name_acronym"))
_DRIVERS = [_NUMBER, _NAME, column("first_name"), column("last_name"), column("team_name")]


def is_locations(member: Member) -> bool:
    return has_columns(member, _DATE, *_XYZ) and (
        has_columns(member, _DATE, _NUMBER) or not has_columns(member, _DATE, DRIVER)
    )


def is_beside(member: Member) -> bool:
    return is_messages(member) or has_columns(member, _NUMBER, _NAME)


def read(members: list[Member], beside: list[Member]) -> Recording:
    parts, sessions = list[Recording](), set[float]()
    for member in members:
        columns, names = read_columns(member, _LOCATIONS)
        keys = columns.pop("session_key", np.empty(0))
        sessions.update(np.unique(keys[~np.isnan(keys)]).tolist())
        cars = columns.pop("driver_number", np.zeros(len(columns["date"])))
        for car, own in by_car(cars, columns).items():
            key = _key(member, names[car] if names else None)
            samples = f1_samples(member.name, own["date"], (own[axis] for axis in "xyz"))
            parts.append(Recording(samples={key: samples}))
    if len(sessions) > 1:
        raise BadInputError(
            f"{members[0].name}: these locations are of {len(sessions)} sessions; "
            "give those of one session_key"
        )
    samples_by_car = Recording.joined(parts).samples
    require_one_race(samples_by_car)
    drivers = {car.key: car for one in beside if not is_messages(one) for car in _drivers(one)}
    return Recording(
        source=Source(kind="OpenF1", accuracy=F1_ACCURACY, utc=True),
        cars=tuple(
            attrs.evolve(drivers.get(key, RecordedCar(key=key)), number=int(key))
            for key in sorted(samples_by_car, key=int)
        ),
        samples=samples_by_car,
        notes=notes_in(beside),
        warnings=() if drivers else (_NO_NAMES,),
    )


def _key(member: Member, cell: str | None) -> str:
    """Return the car's number, from its cell or else from the name of the file or its folder."""
    if cell is not None:
        if (number := car_number(cell.strip())) is None:
            raise BadInputError(f"{member.name}: the driver_number {cell[:40]!r} is no number")
        return str(number)
    for name in (member.path.stem, member.path.parent.name):
        named = re.findall(r"(?i)(?:driver|car)(?:_?number)?[\W_]*(\d{1,3})(?!\d)", name)
        if found := named or re.findall(r"(?<![^\W_])(\d{1,2})(?![^\W_])", name):
            return str(int(found[-1]))
    raise BadInputError(
        f"{member.name}: there is no driver_number column, and no number in the file's name; "
        "name it like location_44.csv"
    )


def _drivers(member: Member) -> list[RecordedCar]:
    return [
        RecordedCar(
            key=str(car_number(number)),
            driver=name_in(f"{first} {last}" if first and last else name),
            team=name_in(team),
        )
        for _, (number, name, first, last, team) in table_of(member, _DRIVERS).rows()
    ]
