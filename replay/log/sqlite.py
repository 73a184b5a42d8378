"""A store's log in a SQLite file."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from eventsourcing.persistence import PersistenceError
from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteDatastore

from racereferee.domain.errors import BadInputError, StoreError
from racereferee.replay.log import location
from racereferee.replay.log.links import Row

_ATTEMPTS = 50
_RETRY_PAUSE_S = 0.02
_PAGE_BYTES = 8192
"""With the default size, a block of eight cars leaves 40% of its page empty."""
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS store_identity AS SELECT hex(randomblob(16)) AS id",
    """CREATE TRIGGER IF NOT EXISTS events_are_never_changed BEFORE UPDATE ON stored_events
    BEGIN SELECT RAISE(ABORT, 'events are never changed'); END""",
    """CREATE TRIGGER IF NOT EXISTS events_are_never_deleted BEFORE DELETE ON stored_events
    BEGIN SELECT RAISE(ABORT, 'events are never deleted'); END""",
    # INSERT OR REPLACE passes both of those, whether it names an event by its key or its rowid.
    """CREATE TRIGGER IF NOT EXISTS events_only_extend_a_stream BEFORE INSERT ON stored_events
    WHEN NEW.originator_version IS NOT 1 + (
        SELECT coalesce(max(originator_version), 0) FROM stored_events
        WHERE originator_id = NEW.originator_id
    ) OR EXISTS (SELECT 1 FROM stored_events WHERE rowid = NEW.rowid)
    BEGIN SELECT RAISE(ABORT, 'an event must be the next of its stream'); END""",
)
_READ_ONLY = "The file and its folder must be writable, even to read it; allow that, or copy it"
_DAMAGED = "It is damaged. Keep the file as it is, and go on from a backup"
_FIXES = {
    sqlite3.SQLITE_FULL: "Free some disk space and try again; nothing recorded is lost",
    sqlite3.SQLITE_IOERR: "The disk may be full or failing; nothing recorded is lost",
    sqlite3.SQLITE_BUSY: "Another program is holding it; try again when that has finished",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
}


def sqlite_cause(error: BaseException) -> int:
    """Return SQLite's primary result code, even from an error that the library has wrapped."""
    code = getattr(error, "sqlite_errorcode", 0) or getattr(error.__cause__, "sqlite_errorcode", 0)
    return code & 0xFF


class SQLiteLog:
    def __init__(self, path: Path) -> None:
        self._path, self._uri = path, path.resolve().as_uri()
        # Built directly, because the library's factory lets the environment override the path.
        self._datastore = SQLiteDatastore(
            self._uri, lock_timeout=location.LOCK_TIMEOUT_S, originator_id_type="text"
        )
        self.recorder = SQLiteApplicationRecorder(self._datastore)

    def exists(self) -> bool:
        return self._path.exists()

    def open(self) -> str:
        """Make the tables if there are none, and return the log's identity."""
        path = self._path
        if not path.parent.is_dir():
            raise BadInputError(f"cannot make the store {path}: there is no folder {path.parent}")
        if path.is_dir():
            raise BadInputError(f"{path} is a folder; a store is a file, such as {path}/referee.db")
        with self._plain_connection() as plain:
            tables = {name for (name,) in plain.execute("SELECT name FROM sqlite_master")}
        if tables and "store_identity" not in tables:
            raise BadInputError(f"{path} is another program's database; choose another store")
        if not tables:
            self._create()
        with self._datastore.transaction(commit=False) as cursor:
            cursor.execute("SELECT max(id) FROM store_identity")
            return str(cursor.fetchone()[0])

    def insert(self, rows: Iterable[Row]) -> None:
        """Add rows in one transaction, as they come, so a long tape is never all in memory."""
        with self._datastore.transaction(commit=True) as cursor:
            cursor.executemany(self.recorder.insert_events_statement, rows)

    def checkpoint(self) -> None:
        with self._datastore.get_connection(commit=True) as connection:
            connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._datastore.close()

    @contextmanager
    def errors_explained(self) -> Iterator[None]:
        """Turn a database error into one that names the store, the cause and the fix."""
        try:
            yield
        # Python cannot decode SQLite's own message when it quotes a damaged schema.
        except (sqlite3.Error, PersistenceError, UnicodeDecodeError) as error:
            cause = sqlite_cause(error)
            message = f"cannot use {self._path} as a store: {error}"
            if cause == sqlite3.SQLITE_NOTADB:
                raise BadInputError(f"{message}. Name another, or go on from a backup") from None
            raise StoreError(f"{message}. {_FIXES.get(cause, _DAMAGED)}") from None

    def _create(self) -> None:
        # Two processes that create one store at once do not wait for each other's locks.
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                # The page size cannot change after the switch to a write-ahead log.
                with self._plain_connection() as plain:
                    plain.execute(f"PRAGMA page_size = {_PAGE_BYTES}")
                    plain.execute("PRAGMA journal_mode = WAL")
                with self._datastore.transaction(commit=True) as cursor:
                    for statement in (*self.recorder.create_table_statements, *_SCHEMA):
                        cursor.execute(statement)
            except (sqlite3.Error, PersistenceError) as error:
                if not attempts_left or sqlite_cause(error) != sqlite3.SQLITE_BUSY:
                    raise
                time.sleep(_RETRY_PAUSE_S)
            else:
                return

    def _plain_connection(self) -> closing[sqlite3.Connection]:
        """Connect without the library, which switches any file to a write-ahead log."""
        return closing(sqlite3.connect(self._uri, uri=True, timeout=location.LOCK_TIMEOUT_S))
