"""Reads race control's words: which messages are about one incident, and what they say of it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import attrs

from racereferee.domain.race.recorded import Note

_CARS = re.compile(r"\bCARS? ((?:\d{1,3}\b(?: ?\(\w+\))?(?:, AND |, ?| AND | & )?)+)")
_OUTCOME = re.compile(
    r"NO FURTHER (ACTION|INVESTIGATION)|UNDER INVESTIGATION|INVESTIGATED AFTER THE \w+"
    r"|(\d+ SECONDS? )?(TIME|STOP.{1,5}GO|DRIVE.THROUGH) PENALTY|REPRIMAND|WARNING|DISQUALIFIED"
)
_DELETION = re.compile(r"DELETED.* AT TURN (\d{1,2}) LAP (\d{1,5}) (\d\d):(\d\d):(\d\d)")
_CODE = re.compile(r"\b(\d{1,3}) ?\((\w+)\)")
_CORRECTED_WITHIN_MS = 15 * 60_000


@attrs.define(kw_only=True)
class Notice:
    """An incident that race control noted, with all that it said later."""

    time_ms: int
    """Of the first message."""
    numbers: list[int]
    turn: int | None
    lap: int | None
    reason: str
    outcome: str = ""
    closed: bool = False


class Deletion(NamedTuple):
    """A lap time that was deleted. It says when a car was at a turn, by the local clock."""

    time_ms: int
    number: int
    turn: int
    lap: int
    of_day_ms: int


def notices_in(notes: Iterable[Note]) -> list[Notice]:
    """Return a notice for each incident. Its corrections and its penalty belong to it."""
    found: list[Notice] = []
    for note in sorted(notes, key=lambda note: note.time_ms):
        words = _plain(note.text)
        head, _, reason = re.sub(r"^(CORRECTION|UPDATE)\W*", "", words).partition(" - ")
        numbers, outcome = _numbers(head), _OUTCOME.search(head)
        incident = "INCIDENT" in head
        if not (numbers and (incident or outcome)) or "SERVED" in head:
            continue
        turn, lap = (_number_after(word, head) for word in ("TURN", "LAP"))
        said = Notice(time_ms=note.time_ms, numbers=numbers, turn=turn, lap=lap, reason=reason)
        corrects = bool(re.search(r"\b(CORRECT(ION|ED)|UPDATE)\b", words))
        notice = _earlier(found, said, incident, bool(outcome), corrects)
        if notice is None:
            found.append(notice := said)
        if incident:
            notice.numbers, notice.turn = numbers, turn or notice.turn
        notice.reason = reason or notice.reason
        if outcome:
            notice.outcome = outcome[0].lower() + ("" if incident else f" for car {numbers[0]}")
            notice.closed = not outcome[0].startswith(("UNDER", "INVESTIGATED"))
    return found


def _earlier(
    notices: list[Notice], said: Notice, incident: bool, follows: bool, corrects: bool
) -> Notice | None:
    """Find the notice that a message is about. A penalty names one car and no turn."""
    cars, best = set(said.numbers), None
    for one in notices:
        recent = said.time_ms - one.time_ms < _CORRECTED_WITHIN_MS
        same_turn = said.turn == one.turn or None in (said.turn, one.turn)
        same_reason = said.reason == one.reason or "" in (said.reason, one.reason)
        same_cars = cars == set(one.numbers) if incident else cars <= set(one.numbers)
        if corrects:
            fits = recent and (same_cars or (same_turn and same_reason))
        elif follows:
            # The stewards may name another car than race control did, at the same turn.
            renamed = said.turn and said.turn == one.turn and cars & set(one.numbers) and recent
            fits = not one.closed and same_turn and (same_cars or bool(renamed))
            fits = fits and (same_reason or (incident and same_cars and bool(said.turn)))
        else:
            fits = same_cars and same_turn and same_reason and said.time_ms - one.time_ms < 60_000
        rank = (same_cars, bool(cars & set(one.numbers)), said.reason == one.reason)
        if fits and (best is None or rank >= best[0]):
            best = rank, one
    return best[1] if best else None


def deletions_in(notes: Iterable[Note]) -> list[Deletion]:
    found = []
    for note in notes:
        words = _plain(note.text)
        if (match := _DELETION.search(words)) and (numbers := _numbers(words)):
            turn, lap, hours, minutes, seconds = map(int, match.groups())
            of_day_ms = ((hours * 60 + minutes) * 60 + seconds) * 1000
            found.append(Deletion(note.time_ms, numbers[0], turn, lap, of_day_ms))
    return found


def numbers_by_code(notes: Iterable[Note]) -> dict[str, int]:
    """Return the car number that goes with each driver's code, as in `CAR 55 (SAI)`."""
    return {code: int(n) for note in notes for n, code in _CODE.findall(_plain(note.text))}


def _plain(text: str) -> str:
    return " ".join(re.sub("[\u2013\u2014]", "-", text).upper().split())


def _numbers(words: str) -> list[int]:
    digits = re.findall(r"\b\d+\b", " ".join(_CARS.findall(words)))
    return list(dict.fromkeys(map(int, digits)))


def _number_after(word: str, words: str) -> int | None:
    match = re.search(rf"\b{word} (\d{{1,4}})\b", words)
    return int(match[1]) if match else None
