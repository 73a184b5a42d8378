"""The grid for a round: an order to start from, and then reversal, drops and bans."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from enum import StrEnum

import attrs

from racereferee.domain.errors import RefusedError
from racereferee.domain.league.championship import driver_standings
from racereferee.domain.league.entry_list import Entry, entries_for
from racereferee.domain.league.licences import CarriedSanction, DisciplinaryRecord
from racereferee.domain.league.season import Season
from racereferee.domain.league.season_entries import Entrant, HeldSession
from racereferee.domain.penalties import PenaltyKind
from racereferee.domain.race.timesheet import Session
from racereferee.domain.stewarding.names import name_key


class GridSource(StrEnum):
    QUALIFYING = "qualifying"
    RACE = "race"
    STANDINGS = "standings"


@attrs.define(eq=False)
class Slot:
    """A car on the grid, and why it stands there."""

    entry: Entry
    rank: int | None
    why: list[str]


@attrs.frozen
class Grid:
    source: GridSource
    slots: list[Slot]
    left_out: dict[str, str]
    """Each person who cannot start, and why."""


def next_grid(
    season: Season,
    held: Sequence[HeldSession],
    round_number: int,
    source: GridSource | None,
    *,
    reverse: int,
    by_class: bool,
    only_signed_up: bool,
) -> Grid:
    """Return a round's grid. By default it starts from its qualifying, or else the standings."""
    before = [one for one in held if one.fixture.round < round_number]
    qualifying = [
        one
        for one in held
        if (one.fixture.round, one.fixture.session) == (round_number, Session.QUALIFYING)
    ]
    source = source or (GridSource.QUALIFYING if qualifying else GridSource.STANDINGS)
    ranks = _ranks(season, before, qualifying, source, round_number)
    entries, left_out = entries_for(season, [*before, *qualifying], round_number, only_signed_up)
    slots = sorted((_slot(one, ranks, source) for one in entries), key=_by_rank)
    due = [one for one in DisciplinaryRecord(season, [*before, *qualifying]).carried if one.due]
    groups: dict[str, list[Slot]] = {}
    for slot in slots:
        groups.setdefault(name_key(slot.entry.car_class) * by_class, []).append(slot)
    groups = {name: groups[name] for name in _fastest_first(groups, [*before, *qualifying])}
    for group in groups.values():
        _reverse(group, reverse)
        _apply(group, sorted(due, key=lambda one: one.order), left_out)
    return Grid(source, [slot for group in groups.values() for slot in group], left_out)


def _fastest_first(classes: Mapping[str, list[Slot]], held: Sequence[HeldSession]) -> list[str]:
    """Order classes by how often each had a better lap than another. Points say nothing of pace."""
    class_of = {
        one.driver: name for name, own in classes.items() for slot in own for one in slot.entry.crew
    }
    lead, last = Counter[str](), dict[str, int]()
    for session in held:
        people = sorted((one for one in session.people if one.driver in class_of), key=_pace)
        order = list(dict.fromkeys(class_of[one.driver] for one in people))
        for at, name in enumerate(order if len(order) > 1 else ()):
            slower = len(order) - 1 - at
            lead[name] += slower - at
            last[name] = at
    return sorted(classes, key=lambda name: (name not in last, -lead[name], last.get(name, 0)))


def _pace(one: Entrant) -> tuple[float, float]:
    """A table of places has no laps, so there the place decides."""
    return one.placing.best_lap_ms or math.inf, one.placing.position or math.inf


def _ranks(
    season: Season,
    before: Sequence[HeldSession],
    qualifying: Sequence[HeldSession],
    source: GridSource,
    round_number: int,
) -> dict[str, tuple[int, str]]:
    """Return each person's rank in the source, and that in words."""
    if source is GridSource.STANDINGS:
        table = [row for row in driver_standings(season, before) if row.position]
        table.sort(key=lambda row: (-row.points, row.position))
        return {
            person.driver: (rank, f"P{row.position} in the standings")
            for rank, row in enumerate(table)
            for latest in [row.scores[-1].entrant]
            for person in latest.crew or [latest]
        }
    races = [one for one in before if one.fixture.session is Session.RACE]
    sessions = qualifying if source is GridSource.QUALIFYING else races[-1:]
    if not sessions:
        which = "qualifying in" if source is GridSource.QUALIFYING else "race before"
        raise RefusedError(f"the season has no {which} round {round_number} to make a grid from")
    ranks: dict[str, tuple[int, str]] = {}
    # Of several qualifying sessions the last counts most, as in a knock-out.
    for session in reversed(sessions):
        placed = (car for car in session.cars if car.placing.position)
        for car in sorted(placed, key=lambda car: car.placing.position or 0):
            own = len(ranks), f"P{car.placing.position} in {session.fixture.name}"
            ranks = dict.fromkeys((one.driver for one in car.crew), own) | ranks
    return ranks


def _slot(entry: Entry, ranks: dict[str, tuple[int, str]], source: GridSource) -> Slot:
    known = (ranks[one.driver] for one in entry.crew if one.driver in ranks)
    rank, why = min(known, default=(None, f"no place in the {source}"))
    return Slot(entry, rank, [why])


def _by_rank(slot: Slot) -> tuple[bool, int]:
    return slot.rank is None, slot.rank or 0


def _reverse(slots: list[Slot], top: int) -> None:
    top = min(top, sum(slot.rank is not None for slot in slots))
    if top > 1:
        slots[:top] = reversed(slots[:top])
        for slot in slots[:top]:
            slot.why.append(f"top {top} reversed")


def _apply(slots: list[Slot], due: Sequence[CarriedSanction], left_out: dict[str, str]) -> None:
    """Apply grid drops in the order given, then qualifying bans, and then leave out the banned."""
    slot_of = {one.driver: slot for slot in slots for one in slot.entry.crew}
    own = [(slot_of[one.driver], one) for one in due if one.driver in slot_of]
    drops = {(slot, one.order): one for slot, one in own if one.kind is PenaltyKind.GRID_DROP}
    for (slot, _), drop in drops.items():
        slots.pop(at := slots.index(slot))
        slots.insert(at + drop.amount, slot)
        slot.why.append(f"{drop.amount} place{'s' * (drop.amount != 1)} back, {drop.why}")
    banned = {slot: one for slot, one in own if one.kind is PenaltyKind.QUALIFYING_BAN}
    slots.sort(key=banned.__contains__)
    for slot, ban in banned.items():
        slot.why.append(f"at the back for a qualifying ban, {ban.why}")
    for slot, ban in own:
        if ban.kind in (PenaltyKind.RACE_BAN, PenaltyKind.SEASON_BAN):
            left_out[ban.driver] = f"{ban.kind.replace('_', ' ')}, {ban.why}"
            crew = tuple(one for one in slot.entry.crew if one.driver != ban.driver)
            slot.entry = attrs.evolve(slot.entry, crew=crew)
    slots[:] = [slot for slot in slots if slot.entry.crew]
