"""The table of result formats and their readers. A file's content says which format it is."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

import attrs

from racereferee.domain.errors import BadInputError, UnknownVersionError
from racereferee.domain.race.import_events import ResultImported
from racereferee.domain.race.timesheet import Timesheet
from racereferee.files.text import MEGABYTE, codec_name, detect_encoding
from racereferee.files.timing import (
    al_kamel_laps,
    al_kamel_results,
    assetto_corsa,
    assetto_corsa_offline,
    competizione,
    contents,
    ea_f1,
    iracing,
    iracing_csv,
    iracing_laps,
    lap_table,
    project_cars,
    race_07,
    raceroom,
    rfactor,
    version_1,
)
from racereferee.files.timing.contents import ListedSession
from racereferee.files.timing.look_alikes import known_as
from racereferee.files.timing.result_file import Reader, ResultFile, UnreadableError
from racereferee.files.timing.sheets import require_few_cars, with_unique_names
from racereferee.files.workbook import is_workbook
from racereferee.physics import installed

MAX_SOURCE_BYTES = 64 * MEGABYTE
_BEFORE_KINDS = ". These kinds can be read:"


class Format(NamedTuple):
    """One kind of result file."""

    description: str
    gives: str
    """What its reader takes from a file that has it."""
    matches: Callable[[ResultFile], object]
    readers: dict[int, Reader]
    """By version. A new import takes the highest. To correct a reader, add a version."""
    sessions: Callable[[ResultFile], Iterable[ListedSession]] | None = None
    """Lists them, if one file can hold several."""


@attrs.frozen
class KnownFormat:
    """A kind of result file that can be imported."""

    name: str
    description: str
    gives: tuple[str, ...]
    """What its reader takes from the file. With `order`, the file's own classification stands."""
    several_sessions: bool
    """Whether one file can hold more than one session."""


FORMATS = {
    "Assetto Corsa": Format(
        "an Assetto Corsa server's result (JSON)",
        "laps, sectors, crews, ids, grid, penalties, collisions",
        version_1.assetto_corsa.find,
        {1: version_1.read_assetto_corsa, 2: assetto_corsa.read},
    ),
    "Assetto Corsa offline": Format(
        "Assetto Corsa's own race_out.json",
        "order, laps, sectors",
        assetto_corsa_offline.find,
        {1: assetto_corsa_offline.read},
        contents.of(assetto_corsa_offline.sessions),
    ),
    "Assetto Corsa Competizione": Format(
        "an Assetto Corsa Competizione result (JSON)",
        "order, laps, sectors, classes, crews, ids, penalties",
        version_1.competizione.find,
        {1: version_1.read_competizione, 2: competizione.read},
    ),
    "Automobilista 2": Format(
        "an Automobilista 2 or Project CARS server's sms_stats_data.json",
        "order, laps, sectors, ids, pit laps, collisions",
        project_cars.matches,
        {1: project_cars.read},
        contents.of(project_cars.sessions),
    ),
    "EA F1": Format(
        "an EA F1 game's session, saved by Pits n' Giggles (JSON)",
        "order, laps, sectors, grid, pit laps, penalties, collisions",
        ea_f1.find,
        {1: ea_f1.read},
    ),
    "iRacing": Format(
        "an iRacing result (JSON)",
        "order, classes, crews, ids, grid",
        version_1.iracing.find,
        {1: version_1.read_iracing, 2: iracing.read},
        contents.of_iracing,
    ),
    "iRacing CSV": Format(
        "an iRacing event result (CSV)",
        "order, classes, crews, ids, grid",
        iracing_csv.matches,
        {1: iracing_csv.read},
    ),
    "iRacing lap chart": Format(
        "an iRacing lap chart (JSON)",
        "laps, crews, ids, grid, pit laps, penalties, collisions",
        iracing_laps.find,
        {1: iracing_laps.read},
    ),
    "Race 07": Format(
        "a Race 07, GTR2, F1 Challenge or offline RaceRoom result (text)",
        "laps, ids",
        race_07.matches,
        {1: race_07.read},
    ),
    "RaceRoom": Format(
        "a RaceRoom server's result (JSON)",
        "order, laps, sectors, ids, grid, pit laps, collisions",
        raceroom.find,
        {1: raceroom.read},
        contents.of(raceroom.sessions),
    ),
    "rFactor 2": Format(
        "an rFactor 2 or Le Mans Ultimate result (XML)",
        "laps, sectors, classes, crews, ids, grid, pit laps, penalties, collisions",
        lambda file: file.is_xml,
        {1: version_1.read_rfactor, 2: rfactor.read},
        contents.of_rfactor,
    ),
    "Al Kamel results": Format(
        "Al Kamel's results (CSV)",
        "order, classes, crews",
        al_kamel_results.matches,
        {1: al_kamel_results.read},
    ),
    "Al Kamel laps": Format(
        "Al Kamel's lap analysis (CSV)",
        "laps, sectors, classes, crews, pit laps",
        al_kamel_laps.matches,
        {1: al_kamel_laps.read},
    ),
    "lap table": Format(
        "a lap table (CSV, TSV or xlsx) with the columns driver, lap and time",
        "laps, classes, crews, ids, grid, pit laps",
        lambda file: not (file.is_json or file.is_xml or known_as(file)),
        {1: version_1.read_lap_table, 2: lap_table.read},
    ),
}
"""By the name that an import records. The first that matches a file reads it."""


def all_formats() -> dict[str, Format]:
    """Return our formats and the plug-ins'. Theirs come before the lap table, which takes any."""
    found = dict(FORMATS)
    last = found.popitem()
    for name in installed.installed(installed.READERS):
        with suppress(installed.BrokenPluginError):
            found[name] = plugged_in_format(name)
    return dict([*found.items(), last])


def plugged_in_format(name: str) -> Format:
    """Load a plug-in's format. A fault in its code stops no other file from being read."""
    theirs: Format = installed.load(installed.installed(installed.READERS)[name], Format)
    if name in FORMATS:
        raise installed.BrokenPluginError(f"the plug-in {name} cannot replace our own reader")

    def matches(file: ResultFile) -> object:
        with suppress(Exception):
            return theirs.matches(file)
        return False

    def read(reader: Reader, file: ResultFile) -> Timesheet:
        try:
            if not isinstance(sheet := reader(file), Timesheet):
                raise TypeError(f"it returned {type(sheet).__name__}, not a Timesheet")
            return sheet
        except BadInputError:
            raise
        except Exception as error:  # noqa: BLE001 (another's code can raise anything)
            raise installed.broken(name, error) from None

    readers: dict[int, Reader] = {at: partial(read, one) for at, one in theirs.readers.items()}
    return theirs._replace(matches=matches, readers=readers)


def read_timesheet(
    content: bytes,
    source: str,
    session: str = "",
    encoding: str | None = None,
    recorded: ResultImported | None = None,
) -> Timesheet:
    """Read a result file. `session` picks one of several, or says what a lap table is.

    With `recorded`, the file is read with that import's reader and encoding: nothing is detected.
    """
    used = _recorded_encoding(recorded) if recorded else None
    with _opened(content, source, session, encoding, used) as file:
        kind, version = (recorded.kind, recorded.reader_version) if recorded else _newest(file)
        sheet = _reader(kind, version)(file)
    if not sheet.cars:
        raise unreadable(f"{source}: no driver took part in this session, so it has no result")
    require_few_cars(len(sheet.cars), source)
    cars = with_unique_names(sheet.cars)
    return attrs.evolve(sheet, kind=kind, reader_version=version, encoding=file.encoding, cars=cars)


def sessions_in(content: bytes, source: str, encoding: str | None = None) -> list[ListedSession]:
    """List the sessions that have results, in the file's order."""
    with _opened(content, source, "", encoding) as file:
        kind, version = _newest(file)
        if listed := all_formats()[kind].sessions:
            return [one for one in listed(file) if one.cars]
        sheet = _reader(kind, version)(file)
    return [ListedSession("", sheet.session, sheet.track, len(sheet.cars))] if sheet.cars else []


def is_lap_chart(content: bytes, source: str, encoding: str | None = None) -> bool:
    """Return whether a file is meant as iRacing's lap chart, even if it is damaged."""
    with _opened(content, source, "", encoding) as file:
        return '"group_id"' in file.text and bool(iracing_laps.find(file))


def formats() -> list[KnownFormat]:
    return [
        KnownFormat(name, one.description, tuple(one.gives.split(", ")), bool(one.sessions))
        for name, one in all_formats().items()
    ]


def unreadable(problem: str) -> BadInputError:
    """Make the error for a file that cannot be imported. It lists the formats that can."""
    kinds = ["a .race file", *(one.description for one in all_formats().values())]
    return BadInputError("\n  ".join([problem + _BEFORE_KINDS, *kinds]))


def cause_of(error: Exception) -> str:
    """Return an error's message without the list of formats."""
    return str(error).partition(_BEFORE_KINDS)[0]


@contextmanager
def _opened(
    content: bytes, source: str, session: str, encoding: str | None, recorded: str | None = None
) -> Iterator[ResultFile]:
    """Give the file to a reader. If it cannot be read, the error lists the formats that can."""
    if len(content) > MAX_SOURCE_BYTES:
        limit = f"{MAX_SOURCE_BYTES // MEGABYTE} MB"
        raise BadInputError(f"{source}: a result file can be at most {limit}")
    used = _chosen_encoding(content, encoding) if recorded is None else recorded
    try:
        yield ResultFile(content, source, session, used, encoding_is_given=encoding is not None)
    except UnreadableError as error:
        raise unreadable(str(error)) from None


def _chosen_encoding(content: bytes, given: str | None) -> str:
    if given is not None:
        return codec_name(given)
    return "" if is_workbook(content) else detect_encoding(io.BytesIO(content))


def _recorded_encoding(recorded: ResultImported) -> str:
    try:
        return recorded.encoding and codec_name(recorded.encoding)
    except BadInputError:
        problem = f"this release does not know the encoding {recorded.encoding[:40]!r}"
        raise UnknownVersionError(problem) from None


def _newest(file: ResultFile) -> tuple[str, int]:
    for kind, one in all_formats().items():
        if one.matches(file):
            return kind, max(one.readers)
    if what := known_as(file):
        raise BadInputError(f"{file.name} is {what}")
    raise UnreadableError(f"{file.name}: this JSON is not a result that is known here")


def _reader(kind: str, version: int) -> Reader:
    if not (known := FORMATS.get(kind) or all_formats().get(kind)):
        raise UnknownVersionError(
            f"this release has no reader for the format {kind[:80]!r}; it comes from a later "
            f"release, or from a package with that entry point in {installed.READERS}"
        )
    if version not in (readers := known.readers):
        raise UnknownVersionError.of(f"{kind} reader", version, readers)
    return readers[version]
