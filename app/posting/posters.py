"""A result or a season's standings, reduced to what is posted: a table for each class."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from racereferee.domain.penalties import SERVED_IN_THE_PITS, PenaltyKind
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.state import Race, Status
from racereferee.domain.scoring.classification import Standing, standings
from racereferee.projections.analysis.tower import figure_of

_NOT_IN_A_RESULT = (PenaltyKind.WARNING, PenaltyKind.DISQUALIFICATION)
_STATUS_WORDS = {Status.RETIRED: "DNF", Status.FINISHED: "", Status.RUNNING: ""}


class Line(NamedTuple):
    """One row. Every part is text, and may be empty."""

    place: str
    number: str
    name: str
    team: str
    figure: str
    """A time, a gap, a score or points."""
    note: str
    """Penalties, or what changed the points."""


class Poster(NamedTuple):
    title: str
    state: str
    tables: dict[str, list[Line]]
    """By heading. With one class, the heading is empty."""


def result_poster(race: Race, title: str) -> Poster:
    rows, notes = standings(race), _penalties_by_driver(race)
    tables = {}
    for car_class in dict.fromkeys(row.car_class for row in rows):
        own = [row for row in rows if row.car_class == car_class]
        tables[car_class] = [_result_line(race, row, own[0], notes) for row in own]
    state = "void" if race.voided else "final" if race.phase is Phase.RESULTS else "provisional"
    state = ", ".join([f"{state} result", *notes.get("", ())]).capitalize()
    return Poster(title, state, tables)


def standings_poster(found: Mapping[str, Any], *, drivers: bool = True) -> Poster:
    tables: dict[str, list[Line]] = {}
    for what in ("drivers", "teams") if drivers else ("teams",):
        for row in found[what]:
            heading = f"{row['class']} {what}" if row["class"] else what.capitalize()
            tables.setdefault(heading, []).append(_standings_line(row))
    after = f" after round {found['rounds'][-1]}" if found["rounds"] else ""
    state = f"{'provisional ' * found['provisional']}standings{after}".capitalize()
    return Poster(found["season"], state, tables)


def points_text(points: float) -> str:
    return f"{points:.3f}".rstrip("0").rstrip(".")


def _penalties_by_driver(race: Race) -> dict[str, list[str]]:
    """Return each penalty in force, in words. Those for the whole race are under no name."""
    notes: dict[str, list[str]] = {}
    for penalty in race.casebook.in_force:
        sanction = penalty.sanction
        if sanction.kind not in _NOT_IN_A_RESULT:
            name = "" if sanction.car is None else race.cars[sanction.car].driver
            unserved = sanction.kind in SERVED_IN_THE_PITS and not penalty.served
            notes.setdefault(name, []).append(f"{sanction}{', as time' * unserved}")
    return notes


def _result_line(
    race: Race, row: Standing, leader: Standing, notes: Mapping[str, Sequence[str]]
) -> Line:
    status = _STATUS_WORDS.get(row.status, row.status.upper())
    figure = figure_of(row, leader, race.mode.scoring)
    return Line(
        place=str(row.class_position or ""),
        number=row.number_text or "",
        name=" / ".join(one.driver for one in row.crew),
        team=row.team or "",
        figure=" ".join(filter(None, [status, figure])),
        note=_joined([*notes.get(row.driver, ()), "fastest lap" * row.fastest_lap]),
    )


def _standings_line(row: Mapping[str, Any]) -> Line:
    changes = ("bonus", "deducted")
    return Line(
        place=str(row["position"] or "EX"),
        number="" if row.get("number") is None else str(row["number"]),
        name=row.get("driver") or row["team"],
        team=(row["team"] or "") if "driver" in row else "",
        figure=points_text(row["points"]),
        note=_joined(f"{points_text(row[key])} {key}" for key in changes if row.get(key)),
    )


def _joined(notes: Iterable[str]) -> str:
    return "; ".join(filter(None, notes))
