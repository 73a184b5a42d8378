"""The columns that lap tables, decisions, rosters and tables of places have in common."""

import re
from collections.abc import Sequence

from racereferee.domain.race.state import Status
from racereferee.domain.stewarding.names import name_key
from racereferee.files.cells import original, parse_number
from racereferee.files.table import Column, Table, parse_table
from racereferee.files.timing.sheets import car_number, tidy

MAX_ENTRY_ROWS = 200_000
"""For 64 cars, that is 24 hours of 28-second laps."""


def table_of(content: bytes, source: str, wanted: Sequence[Column], encoding: str | None) -> Table:
    return parse_table(content, source, wanted, most_rows=MAX_ENTRY_ROWS, encoding=encoding)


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
