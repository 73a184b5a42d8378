"""Reads a roster, which needs no header if its columns are in the usual order."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import islice

from racereferee.domain.errors import BadInputError
from racereferee.domain.league.season_rules import MAX_ROSTER_ROWS, Seat
from racereferee.files import workbook
from racereferee.files.table import top_rows
from racereferee.files.text import text_stream
from racereferee.files.timing.columns import DRIVER
from racereferee.files.timing.season_tables import read_roster

_OTHERS = ("team", "class", "rounds", "reserve", "player_id", "car")
_ORDERS = (("driver", "number", *_OTHERS), ("number", "driver", *_OTHERS))
_NUMBER = re.compile(r"#?\d*(\.0)?")
_NO_NAME = re.compile(r'\s*([\w.]+ ?= ?[\w\["].*|\[+[\w.]*\]*|\{(".*)?|<\?xml.*|# .*)\s*')
"""How rules and result files begin, in case one is given by a slip."""


def roster_in(content: bytes, source: str, encoding: str | None) -> tuple[Seat, ...]:
    headed = any(DRIVER.place_in(row) is not None for row in top_rows(content, source, encoding))
    rows = _rows(content, source, encoding)
    filled = [row for row in rows if any(map(str.strip, row))]
    order = next((one for one in _ORDERS if filled and _is_bare(filled, one, headed)), None)
    if order is None:
        return read_roster(content, source, encoding)
    csv.writer(text := io.StringIO()).writerows([order, *rows])
    try:
        return read_roster(text.getvalue().encode(), source, "utf-8")
    except BadInputError as error:
        # The header that was added is no line of the user's file.
        told = re.sub(r"(?<=line )\d+(?=[:)])", lambda line: str(int(line[0]) - 1), str(error))
        raise BadInputError(told) from None


def _is_bare(rows: Sequence[Sequence[str]], order: Sequence[str], headed: bool) -> bool:
    """Return whether the first row is a person, with the cells in this order."""
    at = order.index("number")
    numbers = ["".join(row[at : at + 1]).strip() for row in rows]
    if not numbers[0] and _NO_NAME.fullmatch(rows[0][0]):
        return False
    if headed:  # Unless it is only a name, such as Racer, that looks like a heading.
        return bool(numbers[0]) and all(map(_NUMBER.fullmatch, numbers))
    return _NUMBER.fullmatch(numbers[0]) is not None


def _rows(content: bytes, source: str, encoding: str | None) -> list[list[str]]:
    """Return the cells of a file that is small enough for a roster, or else nothing."""
    file = io.BytesIO(content)
    if workbook.is_workbook(content):
        lines: Iterable[Iterable[str]] = next(iter(workbook.sheets(file, source)), ())
    else:
        text = text_stream(file, source, encoding).read()
        first = text.strip().partition("\n")[0]
        separator = next((one for one in "\t;" if one in first), ",")
        lines = csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)
    try:
        rows = list(map(list, islice(lines, 2 * MAX_ROSTER_ROWS + 1)))
    except csv.Error:
        return []
    return rows if len(rows) <= 2 * MAX_ROSTER_ROWS else []
