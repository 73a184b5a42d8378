"""Columns of measurements made into each car's samples, in the recording's whole units."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.recorded import Accuracy
from racereferee.files.positions.columns import Floats
from racereferee.files.positions.records import MAX_SECONDS
from racereferee.replay.telemetry.recording import ABSENT, MAX_RECORDED_CARS, UNIT, Samples

MMPS_PER_KMH = 1000 / 3.6
F1_MM = 100
"""Formula One's feed counts in tenths of a metre."""
F1_ACCURACY = Accuracy(rate_hz=3.8, error_m=5, lateral=False, heading=False)
"""The feed puts every car on one line, up to about 10 m from its true place along it."""


def samples_of(source: str, time_s: ArrayLike, **channels: ArrayLike) -> Samples:
    """Round and sort one car's values. A row with no time or no position is left out."""
    seconds = np.asarray(time_s, float)
    values = {name: np.asarray(one, float) for name, one in channels.items()}
    known = ~np.isnan(seconds + values["x_mm"] + values["y_mm"])
    if (abs(seconds[known]) >= MAX_SECONDS).any():
        raise BadInputError(f"{source}: a time is too large to be in seconds")
    whole = {}
    for name, one in values.items():
        if (abs(own := one[known]) >= -ABSENT - 1).any():
            what = "position" if name.endswith("_mm") else name.removesuffix("_mmps")
            raise BadInputError(f"{source}: a {what} is far too large to be real")
        if name.endswith("_mm") or not np.isnan(own).all():
            whole[name] = np.rint(np.nan_to_num(own, nan=ABSENT)).astype(np.int64)
    return Samples.joined([Samples(np.rint(seconds[known] * 1000).astype(np.int64), whole)])


def f1_samples(source: str, time_s: Floats, xyz: Iterable[Floats], **channels: Floats) -> Samples:
    """Return samples from Formula One's feed, in which 0, 0, 0 is no position."""
    x, y, z = xyz
    x = np.where((x == 0) & (y == 0) & (z == 0), np.nan, x)
    return samples_of(source, time_s, x_mm=x * F1_MM, y_mm=y * F1_MM, **channels)


def f1_channels(given: Mapping[str, Floats]) -> dict[str, Floats]:
    """Convert the feed's car data. Its brake is only on or off, and a pedal of 104 is unknown."""
    return {
        "speed_mmps": given["speed"] * MMPS_PER_KMH,
        "throttle": np.where(given["throttle"] <= 100, given["throttle"] * UNIT / 100, np.nan),
        "brake": np.where(given["brake"] <= 100, (given["brake"] > 0) * UNIT, np.nan),
        "gear": given["gear"],
        "rpm": given["rpm"],
    }


def by_car(cars: Floats, columns: Mapping[str, Floats]) -> dict[int, dict[str, Floats]]:
    """Split `columns` by the whole number that `cars` has for each row."""
    order = np.argsort(cars, kind="stable")
    found, starts = np.unique(cars[order], return_index=True)
    require_few_cars(len(found))
    return {
        int(car): {name: values[rows] for name, values in columns.items()}
        for car, rows in zip(found, np.split(order, starts[1:]), strict=False)
    }


def require_few_cars(count: int) -> None:
    if count > MAX_RECORDED_CARS:
        raise BadInputError(f"a recording can have at most {MAX_RECORDED_CARS} cars")
