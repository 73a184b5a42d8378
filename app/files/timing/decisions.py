"""A table of the stewards' decisions: `driver,kind,seconds,lap`, and perhaps amount, by, reason."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from racereferee.domain.penalties import PenaltyKind, Sanction, has_amount
from racereferee.domain.race.timesheet import MAX_TIMED_LAPS, TimedCar
from racereferee.domain.stewarding.names import name_key
from racereferee.domain.suggestions import did_you_mean
from racereferee.files.cells import original
from racereferee.files.table import Table
from racereferee.files.timing import columns, sheets
from racereferee.files.timing.lap_times import parse_time_ms

_COLUMNS = (
    columns.column("kind", "type penalty penalty_type decision sanction action", required=True),
    columns.column("driver", " ".join(columns.DRIVER.synonyms)),
    columns.column("seconds", "secs sec s time time_s penalty_s penalty_seconds time_penalty"),
    columns.column("lap", "lap_number lap_no at_lap"),
    columns.column("amount", "value places laps points rounds"),
    columns.column("by", "steward stewards"),
    columns.column("reason", "why offence offense description"),
)
_KINDS = {kind.replace("_", ""): kind for kind in PenaltyKind} | {
    **dict.fromkeys(("dq", "disqualified", "disqualification", "disqualify"), PenaltyKind("dsq")),
    **dict.fromkeys(("timepenalty", "seconds"), PenaltyKind.TIME),
    **dict.fromkeys(("place", "placedrop", "positions"), PenaltyKind.PLACES),
    **dict.fromkeys(("stopandgo", "sg"), PenaltyKind.STOP_GO),
    **dict.fromkeys(("drivethru", "dt"), PenaltyKind.DRIVE_THROUGH),
    "licensepoints": PenaltyKind.LICENCE_POINTS,
    "reprimand": PenaltyKind.WARNING,
    "lap": PenaltyKind.LAPS,
    "ban": PenaltyKind.RACE_BAN,
}
_AT_A_LAP = (PenaltyKind.RESULT_AT_LAP, PenaltyKind.DELETED_LAP)


class DecisionRow(NamedTuple):
    """One decision, and the line that it is on."""

    line: int
    sanction: Sanction
    by: str
    reason: str


def read_decisions(
    content: bytes, source: str, cars: Sequence[TimedCar], encoding: str | None = None
) -> Iterator[DecisionRow]:
    """Yield the decisions in a table. Each driver must be in one of `cars`."""
    table = columns.table_of(content, source, _COLUMNS, encoding)
    for line, (named, driver, seconds, lap, amount, by, reason) in table.rows(
        is_entry=lambda _: False
    ):
        kind = _KINDS.get(re.sub(r"[\W_]", "", name_key(named)))
        if kind is None:
            hint = did_you_mean(named, map(str, PenaltyKind))
            raise table.error(line, f"{named[:40]!r} is not a kind of decision; {hint}")
        if kind is PenaltyKind.TIME:
            count = _time_ms(table, line, seconds or amount)
        elif kind in _AT_A_LAP:
            count = columns.count_in(table, line, "lap", lap or amount, MAX_TIMED_LAPS)
        elif has_amount(kind):
            count = columns.count_in(table, line, f"amount of {kind}", amount, MAX_TIMED_LAPS)
        else:
            count = 0
        whole_race = kind is PenaltyKind.RESULT_AT_LAP and driver in ("", "-")
        car = None if whole_race else _car(table, line, driver, cars)
        yield DecisionRow(line, Sanction(car, kind, count), columns.name_in(by), original(reason))


def _time_ms(table: Table, line: int, cell: str) -> int:
    try:
        return parse_time_ms(cell)
    except ValueError as problem:
        found = f"are {cell[:40]!r}, {problem}" if cell else "are missing"
        raise table.error(line, f"the seconds {found}") from None


def _car(table: Table, line: int, cell: str, cars: Sequence[TimedCar]) -> int:
    """Find a car by the name that `results` shows, then by a co-driver, then by its number.

    Leading zeros count, unless no car's number is written that way.
    """
    name = columns.driver_in(table, line, cell)
    key, number = name_key(name), sheets.car_number(name.lstrip("'"))
    numbered = [at for at, car in enumerate(cars) if number is not None and car.number == number]
    found = (
        [at for at, car in enumerate(cars) if car.driver == name]
        or [
            at for at, car in enumerate(cars) if key in map(name_key, (car.driver, *car.co_drivers))
        ]
        or [at for at in numbered if cars[at].number_text == sheets.number_text(name)]
        or numbered
    )
    if len(found) > 1:
        choices = " or ".join(cars[at].driver for at in found)
        raise table.error(line, f"{name!r} could be {choices}; write one of those")
    if not found:
        hint = did_you_mean(name, (car.driver for car in cars))
        raise table.error(line, f"there is no driver {name!r} in this race; {hint}")
    return found[0]
