"""Finds a track, vehicle, tune, ruleset or mode by its shipped name or in a user's file."""

import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, Generic, TypeVar

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.domain.mode import Mode
from racereferee.domain.ruleset import Ruleset
from racereferee.domain.shipped_modes import MODES
from racereferee.domain.shipped_tracks import TRACK_IDS, shipped_track
from racereferee.domain.shipped_vehicles import VEHICLES
from racereferee.domain.suggestions import did_you_mean
from racereferee.domain.track import Track
from racereferee.domain.validation import MAX_TEXT_LENGTH, faults_in
from racereferee.domain.vehicle import Tune, Vehicle
from racereferee.files.centre_line import parse_centre_line
from racereferee.files.geojson import parse_geojson
from racereferee.files.table import MAX_TABLE_BYTES
from racereferee.files.text import decode, read_bytes
from racereferee.files.toml import InvalidValueError, read_toml, take, value_from
from racereferee.files.workbook import is_workbook

MAX_EXTENDS_DEPTH = 8
_MODE_PREFIX = "race."
_FILE_SUFFIXES = (".toml", ".csv", ".tsv", ".txt", ".xlsx", ".json", ".geojson")

Value = TypeVar("Value")
Reference = str | os.PathLike[str]
"""A shipped id in any letter case, or the path of a file."""


@attrs.frozen
class Shelf(Generic[Value]):
    """One kind of value: those that are shipped, and how to read a user's own."""

    noun: str
    kind: type[Value]
    ids: Collection[str]
    shipped: Callable[[str], Value]
    read_other_format: Callable[[Path], Value] | None = None

    def find(self, reference: Reference, folder: Path = Path()) -> Value:
        """A relative path starts from `folder`. A shipped id wins over a file of that name."""
        return self._find(reference, folder, depth=0, start=None)

    def laid_over(self, start: Value, reference: Reference, folder: Path = Path()) -> Value:
        """As `find`, but what a file leaves out comes from `start`, not from the defaults."""
        return self._find(reference, folder, depth=0, start=start)

    def _find(self, reference: Reference, folder: Path, depth: int, start: Value | None) -> Value:
        name = os.fspath(reference)
        for shipped_id in self.ids if isinstance(reference, str) else ():
            if _short(shipped_id) == _short(name):
                return self.shipped(shipped_id)
        path = folder / os.path.expanduser(name)  # noqa: PTH111 (Path's raises on `~nobody`)
        if isinstance(reference, str) and not _is_path(name) and not os.path.isfile(path):  # noqa: PTH113
            hint = did_you_mean(_short(name), (_unprefixed(known) for known in self.ids))
            raise BadInputError(f"there is no {self.noun} or file named {name!r}; {hint}")
        if self.read_other_format and path.suffix.casefold() != ".toml":
            return self.read_other_format(path)
        return self._read_toml(path, depth, start)

    def _read_toml(self, path: Path, depth: int, start: Value | None) -> Value:
        data = read_toml(path)
        if (parent := take(data, "extends")) is not None:
            start = self._extended(parent, path, depth, start)
        if "id" in attrs.fields_dict(self.kind):  # type: ignore[arg-type]
            # What is no longer the shipped `gt` must not pass for it.
            given_id = take(data, "id")
            data["id"] = _id_of(path) if given_id is None else given_id
        return value_from(self.kind, data, str(path), start)

    def _extended(self, parent: Any, path: Path, depth: int, start: Value | None) -> Value:
        if not isinstance(parent, str):
            raise BadInputError(f"{path}: extends must be a name or a path, in quotes")
        if depth == MAX_EXTENDS_DEPTH:
            raise BadInputError(
                f"{path}: extends goes round in a circle, or through more than {depth} files"
            )
        try:
            return self._find(parent, path.parent, depth + 1, start)
        except BadInputError as error:
            if depth:
                raise
            raise BadInputError(f"{path}, extends: {error}") from None


def _read_drawn_track(path: Path) -> Track:
    content, source = read_bytes(path, MAX_TABLE_BYTES), str(path)
    text = "" if is_workbook(content) else decode(content, source)
    if text.lstrip().startswith("{"):
        track = parse_geojson(text, source, _id_of(path))
    else:
        track = parse_centre_line(content, source, _id_of(path))
    if faults := faults_in(track):
        raise InvalidValueError(source, faults)
    return track


def _id_of(path: Path) -> str:
    return path.stem.encode(errors="replace").decode()[:MAX_TEXT_LENGTH]


def _is_path(name: str) -> bool:
    return name.casefold().endswith(_FILE_SUFFIXES) or "/" in name or os.sep in name


def _unprefixed(name: str) -> str:
    return name[len(_MODE_PREFIX) :] if name.casefold().startswith(_MODE_PREFIX) else name


def _short(name: str) -> str:
    return _unprefixed(name.strip()).casefold()


TRACK_SHELF = Shelf("track", Track, TRACK_IDS, shipped_track, _read_drawn_track)
VEHICLE_SHELF = Shelf("vehicle", Vehicle, VEHICLES, VEHICLES.__getitem__)
MODE_SHELF = Shelf("mode", Mode, MODES, MODES.__getitem__)
TUNE_SHELF = Shelf("tune", Tune, ("stock",), lambda _: Tune())
RULESET_SHELF = Shelf("ruleset", Ruleset, MODES, lambda mode_id: MODES[mode_id].ruleset)

find_track = TRACK_SHELF.find
find_vehicle = VEHICLE_SHELF.find
find_mode = MODE_SHELF.find
