"""The cache of machine code. A file that is damaged, or open to another user, counts as absent."""

import os
import stat
import sys
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from platformdirs import user_cache_dir

_DIGEST_BYTES = sha256().digest_size


class CachedCode:
    """One file of the cache. It is named after all that the code is made from and made for."""

    def __init__(self, kind: str, source: bytes, *target: str) -> None:
        root = Path(os.environ.get("REFEREE_CACHE") or user_cache_dir("race-referee"))
        self._key = sha256(source + repr(target).encode()).digest()
        self.path = root.absolute() / "cores" / f"{kind}-{self._key.hex()[:24]}"

    def read(self) -> bytes | None:
        with suppress(OSError):
            if _is_private(self.path.parent) and self.path.is_file():
                with self.path.open("rb") as file:
                    stored = file.read() if _is_own(os.fstat(file.fileno())) else b""
                digest, code = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
                return code if digest == self._digest(code) else None
        return None

    def write(self, code: bytes) -> None:
        """Store the code if that is possible. A reader sees all of it or none."""
        draft = self.path.with_suffix(f".{os.urandom(8).hex()}")
        with suppress(OSError):
            try:
                self._create(draft, self._digest(code) + code)
                draft.replace(self.path)
            finally:
                draft.unlink(missing_ok=True)

    def claim(self, for_s: float) -> bool:
        """Return whether the caller should make the code: it can be kept, and nobody else is."""
        try:
            with suppress(FileNotFoundError):
                if abs(time.time() - self._claim.stat().st_mtime) > for_s:
                    self._claim.unlink()
            self._create(self._claim, b"claimed")
        except OSError:
            return False
        return True

    def release(self) -> None:
        with suppress(OSError):
            self._claim.unlink()

    @property
    def _claim(self) -> Path:
        return self.path.with_suffix(".claim")

    def _digest(self, code: bytes) -> bytes:
        return sha256(self._key + code).digest()

    @staticmethod
    def _create(path: Path, content: bytes) -> None:
        for folder in (path.parent.parent, path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not _is_private(path.parent):
            raise PermissionError(f"another user can write to {path.parent}")
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)


def _is_private(folder: Path) -> bool:
    if sys.platform == "win32":
        # Its modes say nothing of other users, but a profile is closed to them.
        return folder.resolve().is_relative_to(Path.home().resolve())
    # Many systems let a user's own group write, so the folder above need only keep out the rest.
    return _is_own(folder.stat()) and not folder.parent.stat().st_mode & stat.S_IWOTH


def _is_own(status: os.stat_result) -> bool:
    if sys.platform == "win32":
        return True
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
