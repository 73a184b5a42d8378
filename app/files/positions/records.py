"""A file's records as a table, whether it is CSV or JSON, and the values in them."""

import datetime as dt
import json
import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

from racereferee.domain.errors import BadInputError
from racereferee.files.cells import parse_number
from racereferee.files.json_text import parse_json
from racereferee.files.positions.members import Member
from racereferee.files.table import MAX_ROWS_ABOVE_HEADER, Column, Table, table_in
from racereferee.files.text import MEGABYTE

MAX_SECONDS = 1e10
"""From 1970, that is past the year 2200."""
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_FIRST_RECORD = re.compile(r"\[\s*\{[^{}]*\}")
_SEPARATOR = re.compile("[;,\t|]")
_LOCAL_DATE = re.compile(r"^(\d\d?)([./-])(\d\d?)\2(\d{4})")
_CLOCK = re.compile(r"(-?)(?:(\d{1,3}):)?(\d{1,4}):(\d\d(?:[.,]\d+)?)")


def has_columns(member: Member, *columns: Column) -> bool:
    """Whether a row near the top, or the first record of a JSON list, has all these headings."""
    return any(
        all(column.place_in(cells) is not None for column in columns)
        for cells in _top_rows(member.head)
    )


@lru_cache(maxsize=4)
def _top_rows(head: str) -> list[list[str]]:
    if record := _FIRST_RECORD.match(head):
        return [re.findall(r'"([^"]*)"\s*:', record[0])]
    if re.match(r'[<{]|\[\s*[\[{"]', head):
        return []
    lines = head.splitlines()[: MAX_ROWS_ABOVE_HEADER + 1]
    worded = (line for line in lines if not line[:1].isdigit())
    return [_SEPARATOR.split(line) if _SEPARATOR.search(line) else line.split() for line in worded]


def table_of(member: Member, columns: Sequence[Column]) -> Table:
    """Read CSV in any dialect, a JSON list of records, or a JSON object of lists."""
    if _FIRST_RECORD.match(member.head):
        records = json_items(member)
    elif member.head.startswith("{"):
        records = iter(records_in(json_in(member)))
    else:
        return table_in(member.content(), member.name, columns, encoding=member.encoding)
    first = next(records, {})
    keys = list(first)
    places = {column.name: column.place_in(keys) for column in columns}
    for column in columns:
        if column.required and places[column.name] is None:
            raise BadInputError(f"{member.name}: its records have no {column.name}")
    rows = ([_cell(record.get(key)) for key in keys] for record in chain([first], records))
    return Table(member.name, tuple(keys), places, len(keys), enumerate(rows, start=1))


def json_in(member: Member) -> Any:
    try:
        return parse_json(member.text().read(), member.name)
    except json.JSONDecodeError as error:
        raise _damaged(member, f"{error.msg}, on line {error.lineno}") from None


def json_items(member: Member) -> Iterator[dict[str, Any]]:
    """Yield the objects of a JSON list one by one, since a race's would not fit in memory."""
    text, decoder = member.text(), json.JSONDecoder(strict=False)
    held, at, count = text.read(MEGABYTE).lstrip(), 1, 0
    while True:
        if len(held) - at < MEGABYTE and (more := text.read(MEGABYTE)):
            held, at = held[at:] + more, 0
        at = _BETWEEN_ITEMS.match(held, at).end()  # type: ignore[union-attr]
        if held.startswith("]", at):
            return
        count += 1
        try:
            item, at = decoder.raw_decode(held, at)
        except (ValueError, RecursionError):
            raise _damaged(member, f"at record {count:,}") from None
        yield fields(item)


def records_in(lists: Any) -> list[dict[str, Any]]:
    """Return the records of an object that has a list for each field, or one list of records."""
    own = {key: one for key, one in fields(lists).items() if isinstance(one, list)}
    if len(own) == 1:
        return [fields(one) for one in own.popitem()[1]]
    return [dict(zip(own, row, strict=True)) for row in zip(*own.values(), strict=False)]


def fields(node: Any) -> dict[str, Any]:
    """Return a JSON object, or a list by its indexes. Anything else is an empty object."""
    if isinstance(node, list):
        return {str(at): one for at, one in enumerate(node)}
    return node if isinstance(node, dict) else {}


def number(value: Any) -> float:
    """Return a JSON number, even one in quotes. Anything else, or a huge one, is NaN."""
    if isinstance(value, str):
        value = parse_number(value)
    return float(value) if isinstance(value, int | float) and abs(value) < 1e15 else math.nan


def count(value: Any, most: int = 20_000) -> int | None:
    """Return a JSON number that is from 1 to `most`, rounded."""
    return round(found) if 1 <= (found := number(value)) <= most else None


def seconds_in(text: str) -> float:
    """Return a date and time as seconds from 1970, or `1:23.4` as seconds. Anything else is NaN.

    A time that names no zone is in UTC.
    """
    if clock := _CLOCK.fullmatch(text):
        hours, minutes, seconds = (float((n or "0").replace(",", ".")) for n in clock.groups()[1:])
        return (hours * 3600 + minutes * 60 + seconds) * (-1 if clock[1] else 1)
    text = text.upper().removesuffix(" UTC")
    try:
        moment = dt.datetime.fromisoformat(_LOCAL_DATE.sub(_iso_date, text).replace("/", "-"))
    except ValueError:
        return math.nan
    seconds = moment.replace(tzinfo=moment.tzinfo or dt.UTC).timestamp()
    return seconds if abs(seconds) < MAX_SECONDS else math.nan


def _iso_date(local: re.Match[str]) -> str:
    """Rewrite a date as a spreadsheet saves it. Raises `ValueError` unless it has one reading."""
    day, mark, month, year = local.groups()
    if mark != "." and day != month and int(day) <= 12:
        if int(month) <= 12:
            raise ValueError
        day, month = month, day
    return f"{year}-{month:0>2}-{day:0>2}"


def milliseconds(seconds: float) -> int | None:
    return round(seconds * 1000) if abs(seconds) < MAX_SECONDS else None


def _cell(value: Any) -> str:
    return "" if value is None or value == "None" else str(value)


def _damaged(member: Member, where: str) -> BadInputError:
    return BadInputError(f"{member.name}: this JSON is damaged or cut off ({where})")
