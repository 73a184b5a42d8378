"""The file beside a store that holds keyframes. It is a view: delete it, and it fills again."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from typing import Any

from racereferee.replay.log.location import Location, beside

_LOCK_TIMEOUT_S = 60
_UNREADABLE = (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS keyframes (
        driving BLOB, frame INTEGER, chapter BLOB, PRIMARY KEY (driving, frame));
"""


class KeyframeCache:
    """Rows are keyed by SHA-256 links, so none can outlive the race that it was made from."""

    def __init__(self, store: Location) -> None:
        self.path = beside(store, "-keyframes")

    def chapter(self, driving: bytes, frame: int) -> bytes | None:
        found = self._read(
            "SELECT chapter FROM keyframes WHERE driving = ? AND frame = ?", driving, frame
        )
        return found if isinstance(found, bytes) else None

    def keep_chapters(self, driving: bytes, chapters: Iterable[tuple[int, bytes]]) -> None:
        rows = [(driving, frame, chapter) for frame, chapter in chapters]
        self._write("INSERT OR REPLACE INTO keyframes VALUES (?, ?, ?)", rows)

    def _read(self, query: str, *parameters: object) -> object:
        if self.path.exists():
            with suppress(sqlite3.Error), self._connection() as connection:
                return next((value for (value,) in connection.execute(query, parameters)), None)
        return None

    def _write(self, statement: str, rows: Sequence[tuple[Any, ...]]) -> None:
        """A damaged file is started afresh. Without one that can be written, seeks are slower."""
        for _ in range(2):
            try:
                with self._connection() as connection, connection:
                    connection.executescript(_SCHEMA)
                    connection.executemany(statement, rows)
            except sqlite3.Error as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in _UNREADABLE:
                    self.path.unlink(missing_ok=True)
                    continue
            return

    def _connection(self) -> "closing[sqlite3.Connection]":
        return closing(sqlite3.connect(self.path, timeout=_LOCK_TIMEOUT_S))
