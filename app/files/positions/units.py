"""A plain table's columns in the recording's units, checked against how the cars really move."""

from collections.abc import Callable

import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.files.positions.accuracy import Places, Trace
from racereferee.files.positions.columns import Floats
from racereferee.replay.telemetry.recording import UNIT

Columns = dict[str, Floats]

_FAR_M = 100_000
_EQUATOR_RADIUS_M = 6_378_137.0
_ECCENTRICITY_SQUARED = 0.00669437999014
_HEADINGS: dict[str, Callable[[Floats], Floats]] = {
    "": np.radians,
    "degrees clockwise from north": lambda heading: np.radians(90 - heading),
    "radians": lambda heading: heading,
}
_SPEEDS_MPS = {"": 1, "km/h": 1 / 3.6, "mph": 0.44704, "knots": 0.51444}


def from_metres(columns: Columns) -> Places:
    """Return the places. Those of a national grid are moved near to 0, so that they fit."""
    place = columns["x"] + 1j * columns["y"]
    middle = _middle(place)
    return place - np.round(middle, -3) if abs(middle) > _FAR_M else place


def from_degrees(source: str, columns: Columns) -> Places:
    """Return metres east and north of the middle of the recording. 0, 0 is no fix."""
    if (abs(columns["lat"]) > 90).any() or (abs(columns["lon"]) > 360).any():
        raise BadInputError(f"{source}: lat and lon must be in degrees, such as 47.2197, 14.7647")
    place = columns["lon"] + 1j * columns["lat"]
    place[place == 0] = np.nan
    middle = _middle(place)
    # Each place is dropped onto the plane that touches the WGS 84 ellipsoid at the middle.
    lon = np.radians(np.append(place.real - middle.real, 0))
    lat = np.radians(np.append(place.imag, middle.imag))
    radius_m = _EQUATOR_RADIUS_M / np.sqrt(1 - _ECCENTRICITY_SQUARED * np.sin(lat) ** 2)
    outward_m = radius_m * np.cos(lat) * np.cos(lon)
    polar_m = radius_m * (1 - _ECCENTRICITY_SQUARED) * np.sin(lat)
    north_m = polar_m * np.cos(lat[-1]) - outward_m * np.sin(lat[-1])
    return np.asarray(radius_m * np.cos(lat) * np.sin(lon) + 1j * (north_m - north_m[-1]))[:-1]


def _middle(place: Places) -> complex:
    known = np.sort(place[~np.isnan(place)])
    return complex(known[len(known) // 2]) if len(known) else 0


def channels(cars: list[Columns], warnings: list[str]) -> list[Columns]:
    """Return each car's channels. `warnings` gets each column that is not as it should be."""
    given = {key: np.concatenate([car[key] for car in cars]) for key in cars[0]}
    found = {"x_mm": given["x"] * 1000, "y_mm": given["y"] * 1000}
    velocity = np.concatenate([_velocity(car) for car in cars])
    if (
        "heading" in given
        and (turn := _heading_rad(given["heading"], velocity, warnings)) is not None
    ):
        found |= {"heading_x": np.cos(turn) * UNIT, "heading_y": np.sin(turn) * UNIT}
    if "speed" in given and (scale := _speed_unit(abs(given["speed"]), velocity, warnings)):
        found["speed_mmps"] = abs(given["speed"]) * scale * 1000
    for name, lowest in (("throttle", 0), ("brake", 0), ("steer", -1)):
        if name in given:
            most = np.nanmax(abs(given[name]), initial=0)
            if most <= 1.05 or (most <= 105 and not lowest):
                found[name] = np.clip(given[name] / (100 if most > 1.05 else 1), lowest, 1) * UNIT
            else:
                warnings.append(f"{name} was left out, since it is not from {lowest} to 1")
    if "lap" in given:
        found["lap"] = np.maximum(given["lap"], 0)
    ends = np.cumsum([len(car["time"]) for car in cars])
    return [
        {name: values[end - len(car["time"]) : end] for name, values in found.items()}
        for car, end in zip(cars, ends, strict=True)
    ]


def _velocity(car: Columns) -> Places:
    """Return the velocity at each row. NaN where the car is too slow for it to be sure."""
    time_s, rows = np.unique(car["time"], return_index=True)
    velocity = Trace(time_s, (car["x"] + 1j * car["y"])[rows]).velocity(car["time"])
    return np.where(abs(velocity) > 8, velocity, np.nan)


def _heading_rad(heading: Floats, velocity: Places, warnings: list[str]) -> Floats | None:
    rows = ~np.isnan(heading + velocity)
    for unit, to_radians in _HEADINGS.items():
        slip = np.angle(velocity[rows] * np.exp(-1j * to_radians(heading[rows])))
        if rows.sum() < 20 or np.median(abs(slip)) < np.radians(30):
            warnings += [f"heading was read as {unit}, which fits how the cars move"] * bool(unit)
            return to_radians(heading)
    warnings.append("heading was left out, since it is not degrees anticlockwise from +x")
    return None


def _speed_unit(speed: Floats, velocity: Places, warnings: list[str]) -> float | None:
    rows = ~np.isnan(speed + velocity)
    ratio = np.median(speed[rows] / abs(velocity[rows])) if rows.sum() >= 20 else 1
    unit, scale = min(_SPEEDS_MPS.items(), key=lambda one: abs(ratio * one[1] - 1))
    if abs(ratio * scale - 1) > 0.25:
        warnings.append("speed was left out, since in m/s it does not fit how the cars move")
        return None
    warnings += [f"speed was read as {unit}, which fits how the cars move"] * bool(unit)
    return scale
