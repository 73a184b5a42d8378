"""A file that is given by its path, or by its content."""

import os
from pathlib import Path
from typing import NamedTuple

from racereferee.domain.errors import BadInputError
from racereferee.files.text import MEGABYTE, read_bytes


class Upload(NamedTuple):
    """A file's content, with the name that messages call it by."""

    name: str
    content: bytes


Given = str | os.PathLike[str] | bytes | Upload


def opened(file: Given, what: str, max_bytes: int) -> Upload:
    """Return a file's name and content. Messages call bare bytes `what`."""
    if not isinstance(file, bytes | Upload):
        return Upload(os.fspath(file), read_bytes(Path(file), max_bytes))
    name, content = Upload(what, file) if isinstance(file, bytes) else file
    if not 0 < len(content) <= max_bytes:
        problem = f"is over {max_bytes / MEGABYTE:g} MB" if content else "is empty"
        raise BadInputError(f"{name}: the file {problem}")
    return Upload(name, content)
