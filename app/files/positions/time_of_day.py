"""Finds the time of day of TracingInsights' laps, which race control's messages are dated by."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from racereferee.domain.race.recorded import Note
from racereferee.files.positions.accuracy import Trace
from racereferee.files.positions.records import count, number, seconds_in
from racereferee.files.positions.samples import F1_MM
from racereferee.replay.telemetry.recording import Samples

Record = dict[str, Any]

_DELETED = re.compile(
    r"CAR \d+ \((\w+)\).* DELETED .*?(?:TURN (\d+) )?LAP (\d{1,3}) (\d\d:\d\d:\d\d)"
)
_ZONE_STEP_S = 900
"""Every time zone is a whole number of quarter hours from UTC."""
_IN_A_TURN_S = 4
_WIDEST_DOUBT_S = 75
_MAX_NOTES = 2000


class Driver(NamedTuple):
    code: str
    rows: dict[int, Record]
    """What `laptimes.json` says of each lap."""
    laps: dict[int, Samples]
    starts_s: dict[int, float]
    """On the common clock. The lap after the last has one too."""


def utc_zero_s(
    drivers: list[Driver], notes: tuple[Note, ...], corners: list[Record], warnings: list[str]
) -> float | None:
    """Return the time in UTC at which the common clock was 0, if the files show it."""
    for driver in drivers:
        for lap, row in driver.rows.items():
            if (date_s := seconds_in(str(row.get("lSD")))) > 1e8 and lap in driver.starts_s:
                return date_s - driver.starts_s[lap]
    bounds = np.reshape(list(_bounds_s(drivers, notes, corners)), (-1, 2))
    # The span that most of the bounds agree on, since a message can name the wrong lap.
    inside = (bounds[:, :1] >= bounds[:, 0]) & (bounds[:, :1] <= bounds[:, 1])
    agreed = bounds[inside[inside.sum(axis=1).argmax()]] if len(bounds) else bounds
    low_s, high_s = agreed[:, 0].max(initial=-np.inf), agreed[:, 1].min(initial=np.inf)
    # The pit exit opens for the laps to the grid, and again as the race starts.
    opened_s = [note.time_ms / 1000 for note in notes if "PIT EXIT OPEN" in note.text]
    start_s = min(driver.starts_s.get(1, math.inf) for driver in drivers)
    for time_s in opened_s if len(bounds) else opened_s[1:2]:
        if start_s < math.inf and low_s - _IN_A_TURN_S <= time_s - start_s <= high_s + _IN_A_TURN_S:
            return time_s - start_s
    if (doubt_s := (high_s - low_s) / 2) < _WIDEST_DOUBT_S:
        warnings.append(f"the time of day was found from the messages, to about {doubt_s:.0f} s")
        return float(low_s + doubt_s)
    if notes:
        warnings.append("the messages were left out, since nothing gives the laps' time of day")
    return None


def _bounds_s(
    drivers: list[Driver], notes: tuple[Note, ...], corners: list[Record]
) -> Iterator[tuple[float, float]]:
    """Yield the earliest and latest zero for each deleted lap, whose message gives a local time."""
    coded = {driver.code: driver for driver in drivers}
    turns = {
        str(count(one.get("CornerNumber"))): complex(number(one.get("X")), number(one.get("Y")))
        for one in corners
    }
    for note in notes[:_MAX_NOTES]:
        if not (found := _DELETED.match(note.text)) or not (driver := coded.get(found[1])):
            continue
        lap, told_s = int(found[3]), note.time_ms / 1000
        moment_s = told_s - (told_s - seconds_in(found[4])) % _ZONE_STEP_S
        from_s, to_s = (driver.starts_s.get(one, math.nan) for one in (lap, lap + 1))
        if found[2] in turns and lap in driver.laps and len(driver.laps[lap].time_ms):
            time_s, place = Trace.of(driver.laps[lap])
            at_s = from_s + time_s[abs(place - turns[found[2]] * F1_MM / 1000).argmin()]
            from_s, to_s = at_s - _IN_A_TURN_S, at_s + _IN_A_TURN_S
        if from_s < to_s:
            yield moment_s - to_s, moment_s - from_s
