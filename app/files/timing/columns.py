"""The columns that lap tables, decisions, rosters and tables of places have in common."""

import csv
import re
from collections.abc import Sequence

from racereferee.domain.race.state import Status
from racereferee.domain.stewarding.names import name_key
from racereferee.files.cells import original, parse_number
from racereferee.files.table import Column, Table, parse_table
from racereferee.files.timing.lap_times import parse_time_ms
from racereferee.files.timing.result_file import ResultFile
from racereferee.files.timing.sheets import MAX_TIME_MS, car_number, tidy

MAX_ENTRY_ROWS = 200_000
"""For 64 cars, that is 24 hours of 28-second laps."""


def table_of(content: bytes, source: str, wanted: Sequence[Column], encoding: str | None) -> Table:
    return parse_table(content, source, wanted, most_rows=MAX_ENTRY_ROWS, encoding=encoding)


def named_rows(
    file: ResultFile, wanted: Sequence[Column], most_rows: int
) -> tuple[Table, list[tuple[int, dict[str, str]]]]:
    """Return a table that a program wrote, and each row's line and cells, by column."""
    table = parse_table(
        file.content, file.name, wanted, most_rows=most_rows, encoding=file.encoding
    )
    names = [one.name for one in wanted]
    rows = [
        (line, dict(zip(names, cells, strict=True)))
        for line, cells in table.rows(is_entry=lambda _: False)
    ]
    if len(rows) > most_rows:
        raise table.error(rows[-1][0], f"a table of this kind can have at most {most_rows:,} rows")
    if rows and rows[-1][0] > file.text.count("\n") > 0 and _is_cut_off(file.text, table):
        raise table.error(rows[-1][0], "the file is cut off in this row")
    return table, rows


def _is_cut_off(text: str, table: Table) -> bool:
    """Return whether the last line has fewer cells than the header, or a quote left open."""
    line = text.rpartition("\n")[2]
    cells = max(len(next(csv.reader([line], delimiter=mark))) for mark in ";,\t|")
    return line.count('"') % 2 == 1 or cells < sum(map(bool, map(str.strip, table.headings)))


def column(name: str, synonyms: str = "", *, required: bool = False) -> Column:
    return Column(name, tuple(synonyms.split()), required)


DRIVER = column(
    "driver",
    "driver_name name full_name pilot pilote pilota piloto fahrer rider racer competitor "
    "participant player player_name entrant drivers driver_code code driver_id",
    required=True,
)
NUMBER = column("number", "car_number car_no race_number driver_number no nr num # car_# kart bib")
TEAM = column("team", "team_name constructor")
CLASS = column("class", "car_class category division")
PLAYER_ID = column("player_id", "guid driver_guid steam_id steam_id64 cust_id driver_id id")
STATUS = column("status", "finish_status")

_STATUS_WORDS = {
    Status.FINISHED: r"finish(ed)?( normally)?|classified|ok|flag|lapped|\+ ?\d+ laps?|f|fin",
    Status.RUNNING: r"|running|racing|-",
    Status.RETIRED: r"retired?|ret|r|dnf|out|did not finish|not finished|disconnected|accident"
    r"|collision|crash(ed)?|engine|gearbox|mechanical",
    Status.DISQUALIFIED: r"dsq|dq|disq(ualified)?|excluded|ex",
    Status.DID_NOT_START: r"dns|did not start|dnq|dnpq|dnp|withdrawn|wd|absent",
    Status.NOT_CLASSIFIED: r"nc|not classified|unclassified",
}


def name_in(cell: str) -> str:
    return tidy(original(cell))


def player_id_in(cell: str, driver_cell: str) -> str:
    """Return a player's id. It is empty where one column is both the driver and the id."""
    return "" if cell == driver_cell else re.sub(r"^'|(?<=\d)[.,]0+$", "", tidy(cell))


def driver_in(table: Table, line: int, cell: str) -> str:
    if not (name := name_in(cell)):
        raise table.error(line, "the driver is missing; name one on every row")
    return name


def status_named(cell: str) -> Status | None:
    words = name_key(cell).rstrip(".")
    return next((one for one, form in _STATUS_WORDS.items() if re.fullmatch(form, words)), None)


def status_in(table: Table, line: int, cell: str) -> Status:
    """Return the status in `cell`. An empty cell means that the car was running."""
    if (status := status_named(cell)) is None:
        choices = "finished, retired, nc, dsq or dns"
        raise table.error(line, f"the status is {cell[:40]!r}, and must be {choices}")
    return status


def number_in(table: Table, line: int, cell: str) -> int | None:
    number = car_number(cell.lstrip("'"))
    if cell and number is None:
        raise table.error(line, f"the car's number is {cell[:40]!r}, and must be a whole number")
    return number


def count_in(table: Table, line: int, what: str, cell: str, most: int) -> int:
    """Return a lap, round or place, which may be written as `Lap 3`, `P3` or `3rd`."""
    if cell.isascii() and cell.isdigit() and len(cell) < 10:
        number: float | None = int(cell)
    else:
        bare = re.sub(r"(?i)^(lap|round|rd|[lrp#=])\.? ?|(st|nd|rd|th|[.=])$", "", original(cell))
        number = parse_number(bare)
    if number is None or number != int(number) or not 1 <= number <= most:
        found = f"is {cell[:40]!r}" if cell else "is missing"
        raise table.error(line, f"the {what} {found}; it must be a whole number from 1 to {most:,}")
    return int(number)


def laps_in(table: Table, line: int, cell: str, most: int) -> int:
    """Return how many laps a car did, which can be none."""
    if cell in ("", "-") or parse_number(cell) == 0:
        return 0
    return count_in(table, line, "number of laps", cell, most)


def time_in(table: Table, line: int, what: str, cell: str) -> int | None:
    """Return a time in milliseconds, or None if the cell is empty, dashes or zero."""
    if not cell.strip("-:."):
        return None
    try:
        time_ms = parse_time_ms(cell)
    except ValueError as error:
        raise table.error(line, f"the {what} is {cell[:40]!r}, {error}") from None
    if time_ms >= MAX_TIME_MS:
        raise table.error(line, f"the {what} is {cell[:40]!r}, which is too long")
    return time_ms or None
