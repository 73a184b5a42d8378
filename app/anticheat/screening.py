"""Input statistics on traces from any game, and the copies among them."""

import os
from collections.abc import Sequence
from typing import Any

from racereferee.domain.errors import BadInputError
from racereferee.domain.league.flags import Flag, FlagKind
from racereferee.files.given import Given, Upload, opened
from racereferee.files.trace import MAX_TRACE_BYTES, parse_trace
from racereferee.projections.screening.copy_index import copies_among
from racereferee.projections.screening.steering import Trace, busiest_second, inhuman_input
from racereferee.replay.progress import Progress


def screen(
    files: Sequence[Given], progress: Progress, encoding: str | None = None
) -> dict[str, Any]:
    """Return each trace's statistics, the flags, and the files that could not be read."""
    names: list[str] = []
    traces: list[Trace] = []
    rows, flags, unreadable = [], [], []
    for number, file in enumerate(files, start=1):
        progress("Reading traces", number / len(files))
        name = _name(file, number)
        try:
            trace = parse_trace(opened(file, name, MAX_TRACE_BYTES).content, name, encoding)
        except BadInputError as error:
            unreadable.append({"file": name, "problem": str(error)})
            continue
        names.append(name)
        traces.append(trace)
        reversals, _ = busiest = busiest_second(trace)
        sizes = {"length_ms": trace.length_ms, "changes": len(trace.values) - 1}
        rows.append({"file": name, **sizes, "peak_reversals_per_s": reversals})
        flags += [{"files": [name], **flag.as_row()} for flag in inhuman_input(busiest)]
    progress("Searching for copies", None)
    # A file that is named twice is not a copy of itself.
    for earlier, later, found in copies_among(traces, list(map(os.path.abspath, names))):
        copied = Flag(FlagKind.COPIED_RUN, str(found))
        flags.append({"files": [names[earlier], names[later]], **copied.as_row()})
    return {"checked": len(traces), "flags": flags, "traces": rows, "unreadable": unreadable}


def _name(file: Given, number: int) -> str:
    if isinstance(file, bytes):
        return f"trace {number}"
    return file.name if isinstance(file, Upload) else os.fspath(file)
