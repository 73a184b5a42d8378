"""Channels that follow from others, for a source that does not give them itself."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from racereferee.domain.inputs import FRAMES_PER_SECOND

Column = NDArray[Any]
_Rule = Callable[..., Column]
"""Is given the frame numbers, and then each channel that it needs."""


def _rate(frames: Column, values: Column) -> Column:
    return np.asarray(np.gradient(values, frames / FRAMES_PER_SECOND, axis=0))


def _same(_frames: Column, values: Column) -> Column:
    return values


_MOTION = ("x_m", "y_m", "heading_x", "heading_y")
_RULES: dict[str, tuple[tuple[str, ...], _Rule]] = {
    "heading_rad": (("heading_y", "heading_x"), lambda _, north, east: np.arctan2(north, east)),
    "heading_x": (("heading_rad",), lambda _, heading: np.cos(heading)),
    "heading_y": (("heading_rad",), lambda _, heading: np.sin(heading)),
    "distance_m": (("progress_m",), _same),
    "progress_m": (("distance_m",), _same),
    "speed_mps": (("x_m", "y_m"), lambda at, x, y: np.hypot(_rate(at, x), _rate(at, y))),
    "sensed_speed_mps": (("speed_mps",), _same),
    "forward_mps": (_MOTION, lambda at, x, y, e, n: _rate(at, x) * e + _rate(at, y) * n),
    "leftward_mps": (_MOTION, lambda at, x, y, e, n: _rate(at, y) * e - _rate(at, x) * n),
    "applied_brake": (("brake",), _same),
}
"""A rule can use the channels of those before it."""


def with_sources(channels: Iterable[str]) -> list[str]:
    """Return the channels, and all that they could be derived from."""
    names = list(channels)
    for name in names:
        names += [one for one in _RULES.get(name, [()])[0] if one not in names]
    return names


def derived(
    given: Mapping[str, Column], frame_numbers: Column, channels: Iterable[str]
) -> dict[str, Column]:
    """Return each of `channels` that is given or that can be derived."""
    found = dict(given)
    for name, (needs, rule) in _RULES.items():
        too_short = "x_m" in needs and len(frame_numbers) < 2
        if name not in found and not too_short and all(one in found for one in needs):
            found[name] = rule(frame_numbers, *(found[one] for one in needs))
    return {name: found[name] for name in channels if name in found}
