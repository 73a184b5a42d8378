"""The cache of machine code. Its key is a digest of the sources, wherever they are installed."""

import hashlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import platformdirs
from numba.core import caching, config

from racereferee.domain import inputs, observations
from racereferee.domain.setup import damage, envelope


def keep_machine_code(dispatcher: Any, source_folders: Iterable[Path]) -> None:
    """Make a numba function use the cache, unless its folder cannot be written."""
    folder = _folder_for(source_folders)
    if not _is_writable(folder):
        return

    # numba's own locators add the path of the install, so that each copy would compile anew.
    class Locator(caching.UserProvidedCacheLocator):  # type: ignore[misc]
        @classmethod
        def from_function(cls, function: Callable[..., Any], file: str) -> "Locator":
            return cls(function, file)

        def get_cache_path(self) -> str:
            return str(folder)

        def get_source_stamp(self) -> str:
            return folder.parent.name

    class Storage(caching.CompileResultCacheImpl):  # type: ignore[misc]
        _locator_classes = (Locator,)

    class Cache(caching.FunctionCache):  # type: ignore[misc]
        _impl_class = Storage

    dispatcher._cache = Cache(dispatcher.py_func)  # noqa: SLF001


def _folder_for(source_folders: Iterable[Path]) -> Path:
    # numba notices a change only in the file that defines a function, not in those it calls.
    sources = [path for folder in source_folders for path in sorted(folder.rglob("*.py"))]
    sources += [Path(str(module.__file__)) for module in (damage, envelope, inputs, observations)]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    root = os.environ.get("REFEREE_CACHE") or platformdirs.user_cache_dir("race-referee")
    # Two processes that compile for different processors would otherwise share an index.
    return Path(root) / "physics" / digest[:24] / (config.CPU_NAME or "native")


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)
