"""The plain positions table, for any game or logger: its reader and its writer."""

import csv
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TextIO

import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.race.recorded import RecordedCar, Source
from racereferee.files.cells import inert
from racereferee.files.positions import units
from racereferee.files.positions.accuracy import estimate
from racereferee.files.positions.alignment import require_one_race, require_true_times
from racereferee.files.positions.columns import Floats, Wanted, read_columns
from racereferee.files.positions.members import Member
from racereferee.files.positions.messages import notes_in
from racereferee.files.positions.records import count, has_columns
from racereferee.files.positions.samples import by_car, require_few_cars, samples_of
from racereferee.files.timing.columns import DRIVER, column, name_in
from racereferee.replay.frames.frames import Frames
from racereferee.replay.telemetry.recording import Recording

WRITTEN_CHANNELS = ("x_m", "y_m", "heading_rad", "speed_mps", "throttle", "brake", "steer", "laps")
"""What `write_positions` takes from Frames, beside `hidden`."""

_TIME = column(
    "time",
    "time_s time_sec time_seconds seconds t session_time elapsed timestamp datetime utc time_utc "
    "utc_time date",
    required=True,
)
_CAR = column("driver", " ".join([*DRIVER.synonyms, "car car_id vehicle kart driver_number id"]))
_X, _Y = (
    column("x", "x_m pos_x position_x east easting"),
    column("y", "y_m pos_y position_y north northing"),
)
_LAT, _LON = column("lat", "latitude lat_deg"), column("lon", "longitude lng long lon_deg")
_LAP = column("lap", "lap_number")
_WANTED = Wanted(
    time=_TIME,
    car=_CAR,
    numbers=[
        *(_X, _Y, _LAT, _LON, _LAP),
        column("heading", "heading_deg yaw bearing course"),
        column("speed", "speed_mps speed_m_s speed_kmh speed_kph speed_mph"),
        *(column("throttle"), column("brake"), column("steer", "steering")),
        column("number", "car_number car_no race_number no"),
        *(column("length", "length_m"), column("width", "width_m")),
        column("accuracy", "accuracy_m horizontal_accuracy"),
    ],
)
_SMALLEST_MM, _LARGEST_MM = 200, 30_000


def is_table(member: Member) -> bool:
    return has_columns(member, _TIME, _X, _Y) or has_columns(member, _TIME, _LAT, _LON)


def require_no_near_miss(member: Member) -> None:
    """Refuse a table that lacks one column to be of positions, and cannot be one of laps."""
    for one, other in ((_X, _Y), (_Y, _X), (_LAT, _LON), (_LON, _LAT)):
        for has, lacks in ((_TIME, other), (other, _TIME)):
            if has_columns(member, _CAR, one, has) and not has_columns(member, _CAR, _LAP):
                raise _no_column(member, lacks.name)


def read(members: list[Member], beside: list[Member]) -> Recording:
    name, (names, columns) = members[0].name, _rows(members)
    time_s = columns["time"]
    satellite = not ("x" in columns and "y" in columns)
    place = units.from_degrees(name, columns) if satellite else units.from_metres(columns)
    if (unplaced := np.isnan(place)).all():
        raise BadInputError(f"{name}: the table has no row with a position")
    warnings = [f"skipped {unplaced.sum():,} rows with no position"] if unplaced.any() else []
    if time_s.min() > 1e11:
        time_s = time_s / 1000  # So late a time from 1970 can only be in milliseconds.
    columns |= {"time": time_s, "x": place.real, "y": place.imag}
    known = {key: values[~unplaced] for key, values in columns.items()}
    cars = {names[car]: own for car, own in by_car(known.pop("driver"), known).items()}
    for car, own in cars.items():
        require_true_times(car, own["time"], own["x"], own["y"])
        if len(own["time"]) == 1:
            warnings.append(f"{car} has only one row; check that the name is not mistyped")
    channels = units.channels(list(cars.values()), warnings)
    samples = {
        car: samples_of(name, own["time"], **values)
        for (car, own), values in zip(cars.items(), channels, strict=True)
    }
    if repeats := len(known["time"]) - sum(len(one.time_ms) for one in samples.values()):
        warnings.append(f"skipped {repeats:,} rows that repeat a car's time")
    require_one_race(samples)
    entries = tuple(_car(car, own) for car, own in cars.items())
    errors_m = known.get("accuracy", np.empty(0))
    stated_m = float(np.median(errors_m[errors_m > 0])) if (errors_m > 0).any() else 0
    accuracy, doubts = estimate(samples, entries, satellite=satellite, stated_m=stated_m)
    if accuracy.rate_hz < 0.15:
        raise BadInputError(
            f"{name}: a car's positions are {1 / accuracy.rate_hz:.0f} s or more apart, which is "
            "too few to follow it; check that the time is in seconds"
        )
    utc = bool(time_s.min() > 1e8)
    return Recording(
        source=Source(
            kind="positions table",
            accuracy=accuracy,
            utc=utc,
            start_ms=0 if time_s.min() < 0 < time_s.max() else None,
        ),
        cars=entries,
        samples=samples,
        notes=notes_in(beside) if utc else (),
        warnings=(*warnings, *doubts),
    )


def _rows(members: list[Member]) -> tuple[list[str], dict[str, Floats]]:
    """Return the drivers, and all files as one. Of several files, each can be one driver's."""
    drivers, parts = dict[str, int](), []
    for member in members:
        columns, names = read_columns(member, _WANTED)
        if "driver" not in columns:
            columns["driver"], names = _unnamed(member, columns, alone=len(members) == 1)
        require_few_cars(len(names))
        names = [unicodedata.normalize("NFC", name_in(name)) for name in names]
        indexes = np.array([drivers.setdefault(name, len(drivers)) for name in names], float)
        parts.append(columns | {"driver": indexes[columns["driver"].astype(int)]})
    if "" in drivers:
        raise BadInputError(f"{members[0].name}: the driver is missing; name one on every row")
    return list(drivers), {
        key: np.concatenate([part.get(key, part["time"] * np.nan) for part in parts])
        for key in {key for part in parts for key in part}
    }


def _unnamed(
    member: Member, columns: dict[str, Floats], *, alone: bool
) -> tuple[Floats, list[str]]:
    if "number" in columns and not np.isnan(columns["number"]).any():
        numbers, cars = np.unique(columns["number"], return_inverse=True)
        return cars.astype(float), [f"{number:g}" for number in numbers]
    if alone:
        raise _no_column(member, "driver")
    return np.zeros(len(columns["time"])), [member.path.stem]


def _no_column(member: Member, name: str) -> BadInputError:
    return BadInputError(
        f"{member.name}: there is no {name} column; a table of positions needs the columns "
        "time, driver, x and y, or lat and lon in place of x and y"
    )


def _car(name: str, columns: dict[str, Floats]) -> RecordedCar:
    given = {
        key: float(values[0])
        for key in ("number", "length", "width")
        if key in columns and len(values := columns[key][~np.isnan(columns[key])])
    }
    sizes = {key: count(given[key] * 1000, _LARGEST_MM) for key in given if key != "number"}
    for key, size_mm in sizes.items():
        if (size_mm or 0) < _SMALLEST_MM:
            raise BadInputError(f"the {key} of {name} is {given[key]:g}, and must be in metres")
    return RecordedCar(
        key=name,
        driver=name,
        number=0 if given.get("number") == 0 else count(given.get("number"), 999_999),
        length_mm=sizes.get("length"),
        width_mm=sizes.get("width"),
    )


def write_positions(
    out: TextIO,
    drivers: Sequence[tuple[str, int | None]],
    frames: Iterable[Frames],
    start_frame: int,
    error_m: float | None,
) -> None:
    """Write the table from successive windows. `drivers` names and numbers the first bodies."""
    writer = csv.writer(out, lineterminator="\n")
    stated = {} if error_m is None else {"accuracy": round(error_m, 3)}
    for at, window in enumerate(frames):
        columns = _written_columns(window)
        if not at:
            writer.writerow(["time", "driver", *columns, "number", "length", "width", *stated])
        times = np.round((window.frame_numbers + 1 - start_frame) / FRAMES_PER_SECOND, 4).tolist()
        names = [inert(name) for name, _ in drivers]
        ends = [
            (number, round(body.length_m, 3), round(body.width_m, 3), *stated.values())
            for (_, number), body in zip(drivers, window.bodies, strict=False)
        ]
        rows, cars = np.nonzero(~window.flag("hidden")[:, : len(drivers)])
        cells = (values[rows, cars].tolist() for values in columns.values())
        writer.writerows(
            (times[row], names[car], *own, *ends[car])
            for row, car, *own in zip(rows.tolist(), cars.tolist(), *cells, strict=True)
        )


def _written_columns(window: Frames) -> dict[str, Floats]:
    columns = {}
    for channel in WRITTEN_CHANNELS:
        if channel == "laps" and channel in window.channels:
            columns["lap"] = window[channel].astype(int) + 1
        elif channel in window.channels:
            values = window[channel].astype(float)
            values = np.degrees(values) if channel == "heading_rad" else values
            columns[channel.partition("_")[0]] = np.round(values, 3) + 0.0  # Never -0.0.
    return columns
