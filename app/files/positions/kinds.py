"""The table of recording formats and their readers. A file's content says which format it is."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import attrs
import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.files.given import Upload
from racereferee.files.positions import (
    feed,
    live_timing,
    messages,
    openf1,
    pcap,
    project_cars,
    table,
    tracing_insights,
)
from racereferee.files.positions.accuracy import require_possible_error, with_error
from racereferee.files.positions.members import Member, members_of, require_modest_size
from racereferee.files.positions.samples import require_few_cars
from racereferee.replay.telemetry.recording import MAX_SAMPLES, MAX_SPAN_MS, Recording


class Format(NamedTuple):
    """One kind of recording."""

    description: str
    matches: Callable[[Member], bool]
    read: Callable[[list[Member], list[Member], str], Recording]
    """Takes the files that match, those beside them that it also wants, and the session."""
    also_wants: Callable[[Member], bool] = lambda _: False
    streamed: bool = False
    """Whether its reader takes a little at a time, so that a file of any size will do."""


def _read_capture(members: list[Member], *_: object) -> Recording:
    with _only(members).open() as stream:
        return pcap.read_pcap(stream, members[0].name)


def _only(members: list[Member]) -> Member:
    if len(members) > 1:
        names = f"{members[0].name} and {members[1].name}"
        raise BadInputError(f"{names} are recordings of their own; give one of them")
    return members[0]


FORMATS = (
    Format(
        "a capture (pcap) of a game's packets",
        lambda member: pcap.is_pcap(member.start),
        _read_capture,
        streamed=True,
    ),
    Format(
        "an Automobilista 2 or Project CARS server's recording",
        project_cars.is_polls,
        lambda members, _, session: project_cars.read(_only(members), session),
    ),
    Format(
        "TracingInsights' files for each lap",
        tracing_insights.is_lap,
        tracing_insights.read,
        tracing_insights.is_beside,
    ),
    Format(
        "Formula One's live timing, from Fast-F1's recorder or from the archive",
        feed.is_feed,
        lambda members, *_: live_timing.read(members),
    ),
    Format(
        "OpenF1 locations (CSV or JSON)",
        openf1.is_locations,
        lambda members, beside, _: openf1.read(members, beside),
        openf1.is_beside,
    ),
    Format(
        "a table of positions with the columns time, driver, x and y, or lat and lon",
        table.is_table,
        lambda members, beside, _: table.read(members, beside),
        messages.is_messages,
    ),
)
"""The first that matches any of the files reads them."""


def read_recording(
    file: Path | Upload,
    *,
    accuracy_m: float | None = None,
    encoding: str | None = None,
    session: str = "",
) -> tuple[Recording, list[tuple[str, str]]] | None:
    """Read a file, folder or archive. Return None if it is no recording.

    With the recording come the name and SHA-256 of each file that was used, where an archive
    counts as one. `session` picks one of several, and `accuracy_m` replaces the source's error.
    """
    require_possible_error(accuracy_m)
    members = members_of(file, encoding)
    for kind in FORMATS:
        if own := list(filter(kind.matches, members)):
            beside = [one for one in members if one not in own and kind.also_wants(one)]
            require_modest_size([] if kind.streamed else own + beside)
            with np.errstate(all="ignore"):
                recording = _checked(own[0].origin.name, kind.read(own, beside, session))
            origins = dict.fromkeys(member.origin for member in own + beside)
            return with_error(recording, accuracy_m), [(one.name, one.sha256()) for one in origins]
    if len(members) == 1:
        table.require_no_near_miss(members[0])
    return None


def holds_positions(file: Path | Upload) -> bool:
    """Return whether a file, or any in an archive, begins as a recording does."""
    return any(kind.matches(one) for one in members_of(file, None) for kind in FORMATS)


def _checked(name: str, recording: Recording) -> Recording:
    samples = {key: one for key, one in recording.samples.items() if len(one.time_ms)}
    if not samples:
        raise BadInputError(f"{name}: the recording holds no position of any car")
    require_few_cars(len(recording.cars))
    if sum(len(one.time_ms) for one in samples.values()) > MAX_SAMPLES:
        raise BadInputError(f"{name}: a recording can have at most {MAX_SAMPLES:,} positions")
    ends = [int(one.time_ms[end]) for one in samples.values() for end in (0, -1)]
    if max(ends) - min(ends) > MAX_SPAN_MS:
        raise BadInputError(
            f"{name}: its times span {(max(ends) - min(ends)) / 3_600_000:,.0f} hours, and one "
            f"race can take at most {MAX_SPAN_MS // 3_600_000}; look for a wrong time"
        )
    unseen = [car.driver or car.key for car in recording.cars if car.key not in samples]
    warnings = [f"there is no position of {', '.join(unseen)}"] * bool(unseen)
    return attrs.evolve(recording, samples=samples, warnings=(*recording.warnings, *warnings))
