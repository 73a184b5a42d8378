"""Race control's messages as notes: from OpenF1, TracingInsights or a live-timing file."""

import re
from collections.abc import Iterable
from pathlib import Path

from racereferee.domain.race.recorded import Note, NoteKind
from racereferee.files.cells import original
from racereferee.files.given import Upload
from racereferee.files.positions import feed
from racereferee.files.positions.members import Member, members_of, require_modest_size
from racereferee.files.positions.records import (
    fields,
    has_columns,
    milliseconds,
    seconds_in,
    table_of,
)
from racereferee.files.table import Column
from racereferee.files.timing.sheets import tidy

MAX_MESSAGES = 20_000
LATE_MS = 10 * 60_000
"""Race control has been seen to note an incident seven minutes after it."""

_DATE = Column("date", ("utc", "time", "timestamp", "datetime"))
_MESSAGE = Column("message", ("msg",))
_COLUMNS = (_DATE, _MESSAGE, Column("flag", required=False), Column("scope", required=False))
_KINDS = {
    NoteKind.SAFETY_CAR: r"(VIRTUAL SAFETY CAR|VSC|SAFETY CAR) DEPLOYED",
    NoteKind.RED_FLAG: r"RED( FLAG)?( - .*)?$",
    NoteKind.CHEQUERED_FLAG: r"CHE(QU|CK)ERED( FLAG)?$",
    NoteKind.YELLOW_FLAG: r"(DOUBLE )?YELLOW( FLAG)?( IN .*)?$",
    # One clear sector does not end a safety car, so it stays a message.
    NoteKind.GREEN_FLAG: r"TRACK CLEAR|GREEN( FLAG| LIGHT.*)?$",
}
_CARS = re.compile(r"\bCARS? ((?:\d{1,3}\b(?: ?\(\w+\))?(?:, AND |, ?| AND | & )?)+)")


def read_messages(file: Path | Upload, *, encoding: str | None = None) -> tuple[Note, ...] | None:
    """Return the messages in a file, folder or archive, in UTC. None if it holds none."""
    members = members_of(file, encoding)
    feeds = [member for member in members if feed.is_feed(member)]
    if not feeds and not any(map(is_messages, members)):
        return None
    updates = feed.updates_in(feeds, {"RaceControlMessages": ""}, [])
    return in_order([*notes_in(members), *(note for one in updates for note in feed_notes(one))])


def is_messages(member: Member) -> bool:
    if member.head.startswith("{"):
        return bool(re.match(r'\{\s*"time"\s*:\s*\[\s*"\d{4}-', member.head))
    return has_columns(member, _DATE, _MESSAGE)


def notes_in(members: Iterable[Member]) -> tuple[Note, ...]:
    """Return the messages in those of `members` that are tables of them."""
    notes, tables = list[Note](), list(filter(is_messages, members))
    require_modest_size(tables)
    for member in tables:
        table = table_of(member, _COLUMNS)
        for line, (date, text, flag, scope) in table.rows(is_entry=lambda row: bool(row[0])):
            time_ms = milliseconds(seconds_in(date)) if len(date) > len("2025-06-01T14") else None
            if time_ms is None:
                form = "a date and time such as 2025-06-01T14:00:05Z"
                raise table.error(line, f"the date is {date[:40]!r}, and must be {form}")
            if len(notes) >= MAX_MESSAGES:
                raise table.error(line, f"there can be at most {MAX_MESSAGES:,} messages")
            if text:
                notes.append(note_of(time_ms, original(text), flag, scope))
    return in_order(notes)


def feed_notes(update: feed.Update) -> list[Note]:
    """Return the notes in one update of the live timing's `RaceControlMessages`."""
    return [
        note_of(time_ms, *(str(one.get(key, "")) for key in ("Message", "Flag", "Scope")))
        for one in map(fields, fields(update.payload.get("Messages")).values())
        if (time_ms := milliseconds(seconds_in(str(one.get("Utc"))))) is not None
    ]


def note_of(time_ms: int, text: str, flag: str = "", scope: str = "") -> Note:
    words = " ".join(text.upper().split())
    flag = "TRACK CLEAR" if (flag.upper(), scope.upper()) == ("CLEAR", "TRACK") else flag.upper()
    kinds = (kind for kind, form in _KINDS.items() if re.match(form, words) or re.match(form, flag))
    kind = next(kinds, NoteKind.MESSAGE)
    numbers = re.findall(r"\b\d+\b", " ".join(_CARS.findall(words)))
    return Note(
        time_ms=time_ms,
        kind=kind,
        cars=tuple(dict.fromkeys(str(int(number)) for number in numbers)),
        text=tidy(text),
        late_ms=LATE_MS if kind is NoteKind.MESSAGE else 0,
    )


def in_order(notes: Iterable[Note]) -> tuple[Note, ...]:
    """Sort notes by their times. One that two files both have is kept once."""
    return tuple(sorted(dict.fromkeys(notes), key=lambda note: note.time_ms))
