"""Writes a grid as the entry list that a game's server reads."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from racereferee.domain.league.entry_list import Entry
from racereferee.domain.league.people import plain_id
from racereferee.domain.league.season_rules import Seat


class EntryList(NamedTuple):
    """A file for a game's server. Save `text` in `encoding`, under `name`."""

    name: str
    encoding: str
    text: str
    warnings: list[str]


def assetto_corsa(entries: Sequence[Entry]) -> EntryList:
    """With no qualifying session, the server starts its cars in this order."""
    sections = []
    for number, entry in enumerate(entries):
        first = entry.crew[0]
        values = {
            "MODEL": _in_ini(_car(entry)),
            "SKIN": "",
            "SPECTATOR_MODE": "0",
            "DRIVERNAME": _in_ini(first.driver),
            "TEAM": _in_ini(first.team),
            "GUID": ";".join(_in_ini(plain_id(s.player_id)) for s in entry.crew if s.player_id),
            "BALLAST": "0",
            "RESTRICTOR": "0",
        }
        sections.append(
            "".join([f"[CAR_{number}]\n", *map("{}={}\n".format, values, values.values())])
        )
    warnings = list(_missing_ids(entries))
    if no_car := [entry.crew[0].driver for entry in entries if not _car(entry)]:
        warnings.append(f"the roster's `car` column gives no MODEL for {', '.join(no_car)}")
    return EntryList("entry_list.ini", "utf-8", "\n".join(sections), warnings)


def competizione(entries: Sequence[Entry]) -> EntryList:
    """The server uses `defaultGridPosition` in an event that has no qualifying session."""
    rows = [
        {
            "drivers": list(map(_competizione_driver, entry.crew)),
            "raceNumber": -1 if entry.crew[0].number is None else entry.crew[0].number,
            "forcedCarModel": int(_car(entry)) if _car(entry).isdecimal() else -1,
            "overrideDriverInfo": 0,
            "isServerAdmin": 0,
            "defaultGridPosition": position,
        }
        for position, entry in enumerate(entries, start=1)
    ]
    text = json.dumps({"entries": rows, "forceEntryList": 1}, indent=2, ensure_ascii=False)
    return EntryList("entrylist.json", "utf-16", text + "\n", list(_missing_ids(entries)))


ENTRY_LISTS: dict[str, Callable[[Sequence[Entry]], EntryList]] = {
    "ac": assetto_corsa,
    "acc": competizione,
}


def _competizione_driver(seat: Seat) -> dict[str, str]:
    first, _, last = seat.driver.rpartition(" ")
    player_id = plain_id(seat.player_id)
    return {
        "firstName": first,
        "lastName": last,
        "shortName": last[:3].upper(),
        "playerID": f"S{player_id}" if player_id.isdecimal() else player_id,
    }


def _car(entry: Entry) -> str:
    return next((seat.car for seat in entry.crew if seat.car), "")


def _in_ini(text: str) -> str:
    """Keep a value on its line. A semicolon would begin a comment, or another id."""
    return " ".join(text.replace(";", ",").split())


def _missing_ids(entries: Sequence[Entry]) -> Iterator[str]:
    if names := [seat.driver for entry in entries for seat in entry.crew if not seat.player_id]:
        yield f"no player id is known for {', '.join(names)}, so the server cannot keep their place"
