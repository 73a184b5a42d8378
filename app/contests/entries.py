"""A contest's entries. Each is read once, and travels to its heats as bytes."""

import os
import re
from collections import Counter
from hashlib import sha256
from pathlib import Path

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.domain.setup.garage import require_words
from racereferee.domain.stewarding.names import name_key
from racereferee.domain.validation import counted
from racereferee.files.text import MEGABYTE
from racereferee.files.toml import read_toml, value_from

MANIFEST = "entry.toml"
MAX_ENTRY_BYTES = 64 * MEGABYTE
_CLUTTER = ("thumbs.db", "desktop.ini", "readme.md", "readme.txt")


@attrs.frozen(kw_only=True)
class _Manifest:
    name: str = ""
    command: tuple[str, ...] = counted(0, 100, ())
    driver: str = ""


@attrs.frozen(kw_only=True)
class Program:
    """One entry. It has either a `command`, or a Python `driver` as `FILE.py:FUNCTION`."""

    name: str
    files: dict[str, bytes] = attrs.field(repr=False)
    command: tuple[str, ...] = ()
    driver: str = ""

    @property
    def digest(self) -> str:
        return sha256(repr(sorted(self.files.items())).encode()).hexdigest()

    def unpack(self, folder: Path) -> None:
        for name, content in self.files.items():
            (file := folder / name).parent.mkdir(parents=True, exist_ok=True)
            # No system can start a script whose first line was ended on Windows.
            script = re.match(rb"#![^\n]*\r\n", content)
            file.write_bytes(content.replace(b"\r\n", b"\n") if script else content)
            file.chmod(0o755)  # A zip or a download often loses the right to run.


def entries_in(folder: Path, output: Path) -> tuple[list[Program], list[str]]:
    """Return a folder's entries by name, and a warning for each thing that looks like one."""
    if not folder.is_dir():
        raise BadInputError(f"{folder} is not a folder of entries")
    found, warnings = [], []
    for path in sorted(one for one in folder.iterdir() if not one.name.startswith((".", "__"))):
        if path.name.casefold() in _CLUTTER or path.resolve() == output.resolve():
            continue
        if path.is_symlink():
            warnings.append(
                f"{path.name} is left out: a link could reach files that are not its own"
            )
        elif path.is_file() and path.suffix.lower() == ".py":
            files = _contents({"driver.py": path}, path)
            found.append(Program(name=path.stem, files=files, driver="driver.py:drive"))
        elif (path / MANIFEST).is_file():
            found.append(_from_folder(path))
        elif path.is_dir():
            warnings.append(f"the folder {path.name} is left out: it has no {MANIFEST}")
        else:
            warnings.append(f"{path.name} is left out: an entry is NAME.py, or a folder")
    if not found:
        raise BadInputError(f"{folder} has no entry: no NAME.py, and no folder with an {MANIFEST}")
    uses = Counter(name_key(one.name) for one in found)
    for one in found:
        require_words("an entry's name", one.name)
        if uses[name_key(one.name)] > 1:
            raise BadInputError(f"{folder} has more than one entry named {one.name!r}")
    return sorted(found, key=lambda one: name_key(one.name)), warnings


def _from_folder(folder: Path) -> Program:
    manifest = value_from(_Manifest, read_toml(folder / MANIFEST), str(folder / MANIFEST))
    if bool(manifest.command) == bool(manifest.driver):
        raise BadInputError(f"{folder / MANIFEST} must have either a command or a driver")
    paths = [Path(home, name) for home, _, names in os.walk(folder) for name in names]
    own = [one for one in paths if one.is_file() and not one.is_symlink()]
    own = [one for one in own if "__pycache__" not in one.relative_to(folder).parts]
    # It may have been written on one system, and be raced on another.
    driver = manifest.driver.replace("\\", "/")
    return Program(
        name=manifest.name.strip() or folder.name,
        files=_contents({one.relative_to(folder).as_posix(): one for one in own}, folder),
        command=manifest.command,
        driver=f"{driver}:drive" if driver.endswith(".py") else driver,
    )


def _contents(files: dict[str, Path], entry: Path) -> dict[str, bytes]:
    if sum(one.stat().st_size for one in files.values()) > MAX_ENTRY_BYTES:
        raise BadInputError(f"{entry}: an entry can be at most {MAX_ENTRY_BYTES // MEGABYTE} MB")
    return {name: file.read_bytes() for name, file in files.items()}
