"""The file beside a store that holds keyframes. It is a view: delete it, and it fills again."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from typing import Any

from racereferee.replay.links import Record
from racereferee.replay.location import Location, beside
from racereferee.replay.race_topics import NOTED

_LOCK_TIMEOUT_S = 60
_UNREADABLE = (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS keyframes (
        driving BLOB, frame INTEGER, chapter BLOB, PRIMARY KEY (driving, frame));
    CREATE TABLE IF NOT EXISTS evidence_shown (incident BLOB PRIMARY KEY, digest TEXT);
"""


class Shelf:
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

    def evidence_shown(self, records: Sequence[Record], incident: int) -> str:
        """The digest of what `evidence` last showed for an incident, or else nothing."""
        query = "SELECT digest FROM evidence_shown WHERE incident = ?"
        return str(self._read(query, _incident_key(records, incident)) or "")

    def note_evidence(self, records: Sequence[Record], incident: int, digest: str) -> None:
        row = (_incident_key(records, incident), digest)
        self._write("INSERT OR REPLACE INTO evidence_shown VALUES (?, ?)", [row])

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


def _incident_key(records: Sequence[Record], incident: int) -> bytes:
    """Its number, and the link of the race's last incident, which depends on all before it."""
    last = next((record for record in reversed(records) if record.topic == NOTED), records[0])
    return last.link + str(incident).encode()
