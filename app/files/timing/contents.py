"""The sessions in a result file, for the formats in which one file can hold several."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from racereferee.domain.race.timesheet import Session
from racereferee.files.timing import sheets
from racereferee.files.timing.result_file import ResultFile
from racereferee.files.timing.version_1 import iracing, rfactor


class ListedSession(NamedTuple):
    """One session in a result file."""

    name: str
    """What a reader is asked for, in every release. Empty if the format holds one session."""
    session: Session
    track: str
    cars: int


def of_iracing(file: ResultFile) -> Iterator[ListedSession]:
    chosen = iracing.choose(file)
    track = iracing.sheet_of(chosen._replace(rows=[]), file).track
    found = chosen.result.session_results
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
