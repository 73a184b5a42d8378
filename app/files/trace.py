"""An input trace from any game: `time_ms,steer`, at any rate. A row holds until the next."""

import re
from contextlib import suppress

import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.domain.ruleset import MAX_RACE_S
from racereferee.files.table import Column, Table, parse_table
from racereferee.projections.steering import Signal, Trace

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
_MOST_STEER = 2.0
"""A wheel can turn past the car's lock, but much more than that is another unit."""
_PLAIN_NUMBERS = re.compile(r"[-+.0-9eE]*")


def parse_trace(content: bytes, source: str) -> Trace:
    table = parse_table(content, source, _COLUMNS)
    rows = list(table.rows())
    if not rows:
        raise BadInputError(f"{source}: there are no rows below the header")
    times_ms, steer = _numbers(table, rows).T
    if _IN_SECONDS.place_in(table.headings) == _COLUMNS[0].place_in(table.headings):
        times_ms = times_ms * 1000
    if (too_far := np.abs(steer) > _MOST_STEER).any():
        line, cells = rows[too_far.argmax()]
        raise table.error(line, f"steer is {cells[1]}; scale the column to run from -1 to 1")
    if (too_late := times_ms - times_ms.min() > MAX_RACE_S * 1000).any():
        raise table.error(
            rows[too_late.argmax()][0],
            f"this is over {MAX_RACE_S // 3600} hours into the trace; give time_ms in milliseconds",
        )
    order = np.argsort(times_ms, kind="stable")
    # Rows in any order can be sorted. Two laps on a clock that restarts would be shuffled together.
    clash = (np.diff(times_ms[order]) == 0) & (np.diff(steer[order]) != 0) & (np.diff(order) > 1)
    if clash.any():
        (first_line, _), (line, cells) = (rows[at] for at in order[clash.argmax() :][:2])
        raise table.error(
            line,
            f"the time {cells[0]} is on line {first_line} too, with other steering; "
            "put each run in a file of its own",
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
