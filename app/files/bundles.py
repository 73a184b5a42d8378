"""The files in a folder or an archive, where each stands alone and can fail alone.

An archive is unpacked in memory, within limits. So no name in it is ever used as a path.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from racereferee.domain.errors import BadInputError
from racereferee.files.given import Upload
from racereferee.files.positions.members import MAX_FILES, Member, files_in, too_large, unpacked


class Bundled(NamedTuple):
    """One file, which is read only when it is wanted."""

    name: str
    """Its path inside the folder or the archive."""
    read: Callable[[], Path | Upload]
    """Raises `BadInputError` for an archive that cannot be unpacked."""


def is_bundle(file: Path | Upload) -> bool:
    """Return whether this is a folder or an archive."""
    if isinstance(file, Path) and file.is_dir():
        return True
    return any(one.is_archive for one in files_in(file, None))


def bundled_files(file: Path | Upload) -> list[Bundled]:
    """List the files that are not hidden, by name. A plain file gives itself."""
    # Only one archive of a folder's is in memory at a time.
    contents = lru_cache(maxsize=1)(lambda archive: list(unpacked(archive, everything=True)))

    def inner(archive: Member, at: int) -> Upload:
        member = contents(archive)[at]
        return Upload(member.name, member.content().read())

    def listed(one: Member, *, alone: bool) -> Iterator[Bundled]:
        try:
            if not one.is_archive:
                held = one.held if isinstance(one.held, Path) else Upload(one.name, one.held)
                yield Bundled(one.name, lambda: held)
                return
            for at, member in enumerate(contents(one)):
                name = member.name.removeprefix(f"{one.name}/") if alone else member.name
                yield Bundled(name.replace("\\", "/"), partial(inner, one, at))
        except BadInputError:
            if alone:
                raise
            yield Bundled(one.name, partial(inner, one, 0))

    is_folder, found = isinstance(file, Path) and file.is_dir(), list[Bundled]()
    for one in files_in(file, None):
        found += listed(one, alone=not is_folder)
        if len(found) > MAX_FILES:
            raise too_large(file.name)
    if not found:
        cause = "holds no files" if isinstance(file, Upload) or file.exists() else "does not exist"
        raise BadInputError(f"{file.name if isinstance(file, Upload) else file} {cause}")
    return sorted(found, key=lambda one: one.name)
