"""Tells result files apart by their content, never by their names."""

import json
import re
from collections.abc import Callable

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.timesheet import Timesheet
from racereferee.files.json_text import parse_json
from racereferee.files.text import MEGABYTE, decode, decode_leniently
from racereferee.files.timing import assetto_corsa, competizione, iracing, lap_table, rfactor
from racereferee.files.timing.json_tree import Node
from racereferee.files.timing.sheets import require_few_cars, with_unique_names
from racereferee.files.workbook import is_workbook

MAX_SOURCE_BYTES = 64 * MEGABYTE
KINDS = (
    "a .race file",
    "a lap table (CSV, TSV or xlsx) with the columns driver, lap and time",
    "an Assetto Corsa server's result (JSON)",
    "an Assetto Corsa Competizione result (JSON)",
    "an rFactor 2 or Le Mans Ultimate result (XML)",
    "an iRacing result (JSON)",
)
_JSON_READERS: dict[str, Callable[[Node, str], Timesheet]] = {
    "Result": assetto_corsa.read,
    "sessionType": competizione.read,
    "sessionDef": competizione.read,
    "session_results": iracing.read,
}
"""By a key that only that game's files have at the top."""
_WRAPPERS = ("data", "content")
_JSON_START = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*(\{|\]|$))')
_XML_START = re.compile(r"\s*<(\?xml|!|rFactorXML|\w+[^\n,;\t]*>\s*(<|$))")


def read_timesheet(
    content: bytes, source: str, session: str = "", encoding: str | None = None
) -> Timesheet:
    """`session` picks one where a file has several, and says what a lap table is."""
    if len(content) > MAX_SOURCE_BYTES:
        limit = f"{MAX_SOURCE_BYTES // MEGABYTE} MB"
        raise BadInputError(f"{source}: a result file can be at most {limit}")
    sheet = _read(content, source, session, encoding)
    if not sheet.cars:
        raise unreadable(f"{source}: no driver took part in this session, so it has no result")
    require_few_cars(len(sheet.cars), source)
    return attrs.evolve(sheet, cars=with_unique_names(sheet.cars))


def unreadable(problem: str) -> BadInputError:
    return BadInputError("\n  ".join([f"{problem}. These kinds can be read:", *KINDS]))


def _read(content: bytes, source: str, session: str, encoding: str | None) -> Timesheet:
    text = ""
    if not is_workbook(content):
        text = decode_leniently(content) if encoding is None else decode(content, source, encoding)
    if _JSON_START.match(text):
        return _read_json(text, source, session)
    if _XML_START.match(text):
        try:
            root = rfactor.parse(text)
        except ValueError as error:
            raise unreadable(f"{source}: {error}") from None
        return rfactor.read(root, source, session)
    try:
        table = lap_table.find(content, source, encoding)
    except BadInputError as error:
        raise unreadable(str(error)) from None
    return lap_table.read(table, session)


def _read_json(text: str, source: str, session: str) -> Timesheet:
    try:
        data = parse_json(text.rstrip("\0\x1a \n"), source)
    except json.JSONDecodeError as error:
        problem = f"{source}, line {error.lineno}: this JSON is cut off or damaged ({error.msg})"
        raise unreadable(problem) from None
    except BadInputError as error:
        raise unreadable(str(error)) from None
    while isinstance(data, dict):
        for key, reader in _JSON_READERS.items():
            if key in data:
                return reader(Node(data, source), session)
        data = next((data[key] for key in _WRAPPERS if key in data), None)
    raise unreadable(f"{source}: this JSON is not a result that is known here")
