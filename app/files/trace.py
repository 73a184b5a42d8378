"""An input trace from any game: `time_ms,steer`, at any rate. A row lasts until the next."""

import io
import re
from array import array
from contextlib import suppress
from itertools import islice

import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.domain.setup.ruleset import MAX_RACE_S
from racereferee.files.table import Column, Table, parse_table
from racereferee.files.text import MEGABYTE
from racereferee.projections.screening.steering import Signal, Trace

MAX_TRACE_BYTES = 256 * MEGABYTE
MAX_TRACE_ROWS = 6_000_000
"""Over 24 hours at 60 Hz."""
_BATCH_ROWS = 50_000
_IN_SECONDS = Column("time_s", ("seconds", "time_sec", "time_seconds", "session_time"))
_COLUMNS = (
    Column(
        "time_ms",
        (
            *("ms", "t_ms", "milliseconds", "time_milliseconds", "timestamp_ms", "elapsed_ms"),
            *(_IN_SECONDS.name, *_IN_SECONDS.synonyms),
        ),
    ),
    Column("steer", ("steering", "steering_input", "wheel")),
)
_MAX_STEER = 2.0
"""A wheel can turn past the car's lock, but much more than that is another unit."""
_PLAIN_NUMBERS = re.compile(r"[-+.0-9eE]*")
_PLAIN_HEADER = re.compile(rb"time_ms,steer(,throttle)?(,brake)?\r?\n(?=\d)")


def parse_trace(content: bytes, source: str, encoding: str | None = None) -> Trace:
    """Read a trace. Errors call it `source`. With no `encoding`, it is detected."""
    plain = _plain_trace(content) if encoding is None else None
    return plain or _trace_in_table(content, source, encoding)


def _plain_trace(content: bytes) -> Trace | None:
    """Read a faultless, plain file quickly. Return None for any other."""
    header = _PLAIN_HEADER.match(content)
    if not header or content.count(b"\n") > MAX_TRACE_ROWS:
        return None
    if (body := content[header.end() :]).translate(None, b"0123456789.,-\r\n"):
        return None
    try:
        numbers = np.loadtxt(io.BytesIO(body), delimiter=",", comments=None, ndmin=2)
    except ValueError:
        return None
    if numbers.shape[1] != header[0].count(b",") + 1 or not np.isfinite(numbers).all():
        return None
    times_ms, steer = numbers.T[:2]
    in_order = (np.diff(times_ms) >= 0).all() and times_ms[-1] - times_ms[0] <= MAX_RACE_S * 1000
    return Trace.of(times_ms, steer) if in_order and np.abs(steer).max() <= _MAX_STEER else None


def _trace_in_table(content: bytes, source: str, encoding: str | None) -> Trace:
    table = parse_table(content, source, _COLUMNS, most_rows=MAX_TRACE_ROWS, encoding=encoding)
    rows, batches, lines = table.rows(), [], array("l")
    while batch := list(islice(rows, _BATCH_ROWS)):
        batches.append(_numbers(table, batch))
        lines.extend(line for line, _ in batch)
    if not batches:
        raise BadInputError(f"{source}: there are no rows below the header")
    written_times, steer = np.concatenate(batches).T
    times_ms = written_times
    if _IN_SECONDS.place_in(table.headings) == _COLUMNS[0].place_in(table.headings):
        times_ms = times_ms * 1000
    if (too_far := np.abs(steer) > _MAX_STEER).any():
        at = too_far.argmax()
        raise table.error(
            lines[at], f"steer is {steer[at]:g}; scale the column to run from -1 to 1"
        )
    if (too_late := times_ms - times_ms.min() > MAX_RACE_S * 1000).any():
        raise table.error(
            lines[too_late.argmax()],
            f"this is over {MAX_RACE_S // 3600} hours into the trace; give time_ms in milliseconds",
        )
    order = np.argsort(times_ms, kind="stable")
    # Rows in any order can be sorted. Two laps on a clock that restarts would be shuffled together.
    clash = (np.diff(times_ms[order]) == 0) & (np.diff(steer[order]) != 0) & (np.diff(order) > 1)
    if clash.any():
        first, second = order[clash.argmax() :][:2]
        raise table.error(
            lines[second],
            f"the time {written_times[second]:.15g} is on line {lines[first]} too, "
            "with other steering; put each run in a file of its own",
        )
    return Trace.of(times_ms[order], steer[order])


def _numbers(table: Table, rows: list[tuple[int, tuple[str, ...]]]) -> Signal:
    cells = [cell for _, row in rows for cell in row]
    # Nearly every trace is written by a program, and reads ten times quicker this way.
    if _PLAIN_NUMBERS.fullmatch("".join(cells)):
        with suppress(ValueError):
            if np.isfinite(numbers := np.array(list(map(float, cells)))).all():
                return numbers.reshape(-1, len(_COLUMNS))
    return np.array(
        [
            [table.number(line, one.name, cell) for one, cell in zip(_COLUMNS, row, strict=True)]
            for line, row in rows
        ]
    )
