"""A pack: a folder of vehicles, tracks, modes and powertrains, and its `pack.toml`."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path

import attrs

from racereferee.catalogue.lookup import MAX_EXTENDS_DEPTH
from racereferee.cooking.body import Body, Seat
from racereferee.cooking.licences import Contract, Make
from racereferee.cooking.world import World
from racereferee.domain.errors import BadInputError
from racereferee.domain.setup.regions import Region
from racereferee.domain.validation import counted
from racereferee.files.toml import read_toml, take, value_from

SETTINGS = "pack.toml"
KINDS = ("vehicle", "powertrain", "track", "mode")
"""Each has a folder, named in the plural. A powertrain may name a vehicle, so it comes later."""
COOKED = "cooked"
"""The folder beside a manifest that gets the vehicles which cooking makes."""
_NOT_CONTENT = ("readme", "license", "licence", "credits")
_TRACK_SUFFIXES = (".toml", ".csv", ".tsv", ".txt", ".xlsx", ".json", ".geojson")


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
    homes = [one for one in folder.iterdir() if one.name.casefold() == f"{kind}s" and one.is_dir()]
    suffixes = _TRACK_SUFFIXES if kind == "track" else (".toml",)
    files = [
        one
        for home in homes
        for one in home.iterdir()
        if _is_content(one) and one.suffix.casefold() in suffixes
    ]
    # box.toml that extends box.csv is one track, and not two of one id.
    lines = {
        line
        for one in files
        for line in ancestors_of(one)
        if isinstance(line, Path) and line.stem == one.stem and line.suffix != one.suffix
    }
    return sorted((one for one in files if one.resolve() not in lines), key=lambda one: one.name)


def ancestors_of(file: Path) -> Iterator[Path | str]:
    """Yield each file that a file extends, nearest first, and then any shipped id."""
    with suppress(BadInputError, OSError, ValueError):  # Loading it reports these.
        for _ in range(MAX_EXTENDS_DEPTH):
            data = read_toml(file) if file.suffix.casefold() == ".toml" else {}
            if not isinstance(parent := take(data, "extends"), str):
                return
            if not (file := (file.parent / parent).resolve()).is_file():
                yield parent
                return
            yield file


def strays_in(folder: Path) -> Iterator[str]:
    """Yield each TOML file that is not cooked, because of its place or its name."""
    known = [folder / SETTINGS, *(one for kind in KINDS for one in files_in(folder, kind))]
    used = {one.resolve() for one in known} | {up for one in known for up in ancestors_of(one)}
    for file in sorted(one for depth in ("*", "*/*", "*/*/*") for one in folder.glob(depth)):
        parts = file.relative_to(folder).parts
        if file.name.casefold().endswith((".toml", ".toml.txt")) and _is_content(file):
            aside = any(part == COOKED or part.startswith(".") for part in parts)
            if not aside and file.resolve() not in used:
                yield "/".join(parts)


def _is_content(path: Path) -> bool:
    return path.is_file() and path.name[0] not in ".~" and path.stem.lower() not in _NOT_CONTENT
