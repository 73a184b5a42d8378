"""The sessions in a result file, for the formats in which one file can hold several."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

import attrs

from racereferee.domain.race.timesheet import Session, Timesheet
from racereferee.domain.stewarding.names import name_key
from racereferee.files.timing import sheets
from racereferee.files.timing.result_file import ResultFile
from racereferee.files.timing.version_1 import iracing, rfactor

_LONGEST_NAME = 60


class ListedSession(NamedTuple):
    """One session in a result file."""

    name: str
    """What a reader is asked for, in every release. Empty if the format holds one session."""
    session: Session
    track: str
    cars: int


class Held(NamedTuple):
    """A session that a reader has found and not yet read."""

    name: str
    session: Session
    read: Callable[[], Timesheet]


def chosen(held: Iterable[Held], file: ResultFile, *, latest: bool = False) -> Timesheet:
    """Read the session that was asked for, or else the first race. `latest` takes the last."""
    found = list(_named(held))[:: -1 if latest else 1]
    found.sort(key=lambda one: list(Session).index(one.session))
    sessions = {one.name: (one.session, one.read) for one in found}
    _, read, warnings = sheets.pick_session(sessions, file.session, file.name)
    sheet = read()
    return attrs.evolve(sheet, warnings=(*warnings, *sheet.warnings))


def of(
    sessions: Callable[[ResultFile], Iterable[Held]],
) -> Callable[[ResultFile], Iterator[ListedSession]]:
    """Return a function that lists the sessions that a reader finds."""

    def listed(file: ResultFile) -> Iterator[ListedSession]:
        for one in _named(sessions(file)):
            sheet = one.read()
            yield ListedSession(one.name, sheet.session, sheet.track, len(sheet.cars))

    return listed


def _named(held: Iterable[Held]) -> Iterator[Held]:
    """Give each session a name of its own. A namesake gets its place in the file."""
    taken = set()
    for place, one in enumerate(held, start=1):
        name = sheets.tidy(one.name)[:_LONGEST_NAME].strip() or str(one.session)
        while name_key(name) in taken:
            name = f"{name} #{place}"
        taken.add(name_key(name))
        yield one._replace(name=name)


def of_iracing(file: ResultFile) -> Iterator[ListedSession]:
    main = iracing.choose(file)
    track = iracing.sheet_of(main._replace(rows=[]), file).track
    found = main.result.session_results
    names: dict[str, int] = {}
    for at in sorted(range(len(found)), key=lambda at: abs(found[at].simsession_number or 0)):
        name = found[at].simsession_name or found[at].simsession_type_name or "RACE"
        names[_unused(name, names)] = at
    for name in sorted(names, key=names.__getitem__):
        one = found[names[name]]
        kind = sheets.session_named(one.simsession_type_name or one.simsession_name or "RACE")
        yield ListedSession(name, kind or Session.PRACTICE, track, len(one.results))


def of_rfactor(file: ResultFile) -> Iterator[ListedSession]:
    root = rfactor.choose(file).root
    course, venue = (rfactor.text_in(root, f"RaceResults/Track{of}") for of in ("Course", "Venue"))
    found = [
        (kind, one)
        for one in root.iterfind("RaceResults/*")
        if len(one) and (kind := sheets.session_named(one.tag))
    ]
    names: dict[str, int] = {}
    for at in sorted(range(len(found)), key=lambda at: list(Session).index(found[at][0])):
        names[_unused(found[at][1].tag, names)] = at
    for name in sorted(names, key=names.__getitem__):
        kind, one = found[names[name]]
        yield ListedSession(name, kind, course or venue, len(one.findall("Driver")))


def _unused(name: str, taken: Collection[str]) -> str:
    """Return the name that version 1 of the readers gives the next session."""
    return f"{name} {len(taken) + 1}" if name in taken else name
