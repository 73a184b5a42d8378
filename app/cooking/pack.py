"""A pack: a folder of vehicles, tracks, modes and powertrains, and its `pack.toml`."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

import attrs

from racereferee.cooking.body import Body, Seat
from racereferee.cooking.licences import Contract, Make
from racereferee.cooking.world import World
from racereferee.domain.errors import BadInputError
from racereferee.domain.setup.regions import Region
from racereferee.domain.validation import counted
from racereferee.files.toml import read_toml, value_from

SETTINGS = "pack.toml"
KINDS = ("vehicle", "powertrain", "track", "mode")
"""Each has a folder, named in the plural. A later kind may name an item of an earlier one."""
_NOT_CONTENT = ("thumbs.db", "desktop.ini", "readme.md", "readme.txt")


@attrs.frozen(kw_only=True)
class FittedSeat(Seat):
    vehicles: tuple[str, ...] = counted(0, 1000, ())
    """Left out, it is in every vehicle that no other seat names."""


@attrs.frozen(kw_only=True)
class Settings:
    """What `pack.toml` holds. Every part is optional."""

    ships_in: tuple[str, ...] = counted(1, 300, ("global",))
    regions: tuple[Region, ...] = counted(0, 300, ())
    makes: tuple[Make, ...] = counted(0, 1000, ())
    contracts: tuple[Contract, ...] = counted(0, 1000, ())
    body: Body = Body()
    seats: tuple[FittedSeat, ...] = counted(0, 1000, ())
    worlds: tuple[World, ...] = counted(0, 1000, ())

    def seat_in(self, vehicle: str) -> Seat:
        named = (one for one in self.seats if vehicle in one.vehicles)
        return next(named, None) or next((one for one in self.seats if not one.vehicles), Seat())

    def world_of(self, track: str) -> World:
        named = (one for one in self.worlds if one.track == track)
        return next(named, None) or next((one for one in self.worlds if not one.track), World())


def read_settings(folder: Path) -> Settings:
    if not (file := folder / SETTINGS).exists():
        return Settings()
    data = read_toml(file)
    # TOML has days of its own, and they mean the same as those in quotes.
    for contract in data["contracts"] if isinstance(data.get("contracts"), list) else ():
        if isinstance(contract, dict):
            contract.update({k: str(day) for k, day in contract.items() if isinstance(day, date)})
    return value_from(Settings, data, SETTINGS)


def files_in(folder: Path, kind: str) -> list[Path]:
    if not folder.is_dir():
        raise BadInputError(f"{folder} is no folder; a pack has vehicles/, tracks/ and modes/")
    return sorted(filter(_is_content, (folder / f"{kind}s").glob("*")))


def strays_in(folder: Path) -> Iterator[Path]:
    """Yield each TOML file that is beside the folders, and so is not cooked."""
    return (one for one in sorted(folder.glob("*.toml")) if one.name != SETTINGS)


def _is_content(path: Path) -> bool:
    return path.is_file() and path.name[0] not in ".~" and path.name.lower() not in _NOT_CONTENT
