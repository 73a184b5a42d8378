"""A store's log in a PostgreSQL database, in the first schema of the search path."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from itertools import islice, starmap
from threading import RLock
from typing import Any

import psycopg
from eventsourcing.persistence import IntegrityError, PersistenceError, StoredEvent
from eventsourcing.postgres import PostgresApplicationRecorder, PostgresDatastore
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import DictRow, dict_row
from psycopg.types.composite import register_composite

from racereferee.domain.errors import BadInputError, StoreError
from racereferee.replay.log import location
from racereferee.replay.log.links import Row

_ROWS_PER_STATEMENT = 512
_CREATION_LOCK = int.from_bytes(b"referee")
# Without these, a server that has vanished from the network is waited for for many minutes.
_PATIENCE = {
    "connect_timeout": 10,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 60_000,
}
_SCHEMA = """
    ALTER TABLE stored_events ALTER topic SET NOT NULL, ALTER state SET NOT NULL;
    CREATE TABLE store_identity AS SELECT gen_random_uuid()::text AS id;

    CREATE FUNCTION refuse_to_change_events() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        RAISE integrity_constraint_violation USING MESSAGE = 'events are never changed or deleted';
    END $$;
    CREATE TRIGGER events_are_never_changed BEFORE UPDATE OR DELETE OR TRUNCATE ON stored_events
    EXECUTE FUNCTION refuse_to_change_events();

    -- The primary key refuses a version twice. A scan planned for a small table would be kept
    -- while one long import made it large.
    CREATE FUNCTION refuse_a_gap() RETURNS trigger LANGUAGE plpgsql
    SET search_path FROM CURRENT SET enable_seqscan = off AS $$ BEGIN
        IF NEW.originator_version <> 1 AND NOT EXISTS (
            SELECT FROM stored_events WHERE originator_id = NEW.originator_id
            AND originator_version = NEW.originator_version - 1
        ) THEN
            RAISE integrity_constraint_violation
            USING MESSAGE = 'an event must be the next of its stream';
        END IF;
        RETURN NEW;
    END $$;
    CREATE TRIGGER events_only_extend_a_stream BEFORE INSERT ON stored_events
    FOR EACH ROW EXECUTE FUNCTION refuse_a_gap();
"""
_FIXES = {
    psycopg.errors.LockNotAvailable: "Another program is holding it; try again when that has ended",
    psycopg.errors.DiskFull: "Free some space on the server; nothing recorded is lost",
    psycopg.errors.ReadOnlySqlTransaction: "Use a server and a role that may write",
    psycopg.errors.InsufficientPrivilege: "Ask the database's owner for that right",
}
_LOST = (
    "The connection was lost. The last write is there whole or not at all, "
    "so look before you repeat it"
)


class _Datastore(PostgresDatastore):
    """One connection in place of the library's pool, which hides why it cannot connect.

    Errors stay psycopg's own, so the library does not repeat a write that may have committed.
    """

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(
            "", "", "", "", "", lock_timeout=location.LOCK_TIMEOUT_S, originator_id_type="text"
        )
        self._settings, self._turn = settings, RLock()
        self.connection: psycopg.Connection[DictRow] | None = None

    @contextmanager
    def get_connection(self) -> Iterator[psycopg.Connection[DictRow]]:
        with self._turn:
            if self.connection is None or self.connection.closed:
                self.connection = None
                self.connection = self._connect()
            yield self.connection

    def close(self) -> None:
        if self.connection is not None:
            self.connection.close()

    def _connect(self) -> psycopg.Connection[DictRow]:
        connection = psycopg.connect(**self._settings, autocommit=True, row_factory=dict_row)
        connection.execute(
            "SELECT set_config('lock_timeout', %s, false)", [f"{self.lock_timeout}s"]
        )
        for adapter in self.psycopg_type_adapters.values():
            register_composite(adapter, connection)
        return connection


class _Recorder(PostgresApplicationRecorder):
    def insert_all(self, rows: Iterator[StoredEvent]) -> None:
        """One transaction of many statements, since a long tape is more than one can carry."""
        with self.datastore.transaction(commit=True) as cursor:
            self._lock_table(cursor)  # Before the rows are made, which may look at the store.
            while batch := list(islice(rows, _ROWS_PER_STATEMENT)):
                self._insert_stored_events(cursor, batch)


class PostgresLog:
    def __init__(self, server: location.Server) -> None:
        self._server = server
        try:
            given = conninfo_to_dict(server.url)
        except (psycopg.Error, UnicodeError):
            # Its message can quote the whole URL, with the password.
            raise BadInputError(
                "the store's URL is malformed. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE,"
                " with % as %25 and a space as %20"
            ) from None
        self._datastore = _Datastore({**_PATIENCE, **given, "client_encoding": "utf8"})

    @cached_property
    def recorder(self) -> _Recorder:
        self._datastore.schema = self._value("SELECT coalesce(current_schema(), 'public')")
        return _Recorder(self._datastore)

    def exists(self) -> bool:
        return self.has_table("store_identity")

    def open(self) -> str:
        """Make the tables if there are none, and return the log's identity."""
        recorder = self.recorder
        if not self.exists():
            self._create()
        recorder.datastore.register_type_adapters()
        return str(self._value("SELECT max(id) FROM store_identity"))

    def insert(self, rows: Iterable[Row]) -> None:
        try:
            self.recorder.insert_all(starmap(StoredEvent, rows))
        except psycopg.IntegrityError as error:
            raise IntegrityError from error

    def close(self) -> None:
        self._datastore.close()

    def transaction(self) -> AbstractContextManager[psycopg.Cursor[DictRow]]:
        """For a table that stands beside the log."""
        return self._datastore.transaction(commit=True)

    @contextmanager
    def errors_explained(self) -> Iterator[None]:
        try:
            yield
        except (psycopg.Error, PersistenceError) as error:
            connection = self._datastore.connection
            if connection is None:
                fix = "Check the URL, that the server is running, and that the database exists"
            elif connection.closed:
                fix = _LOST
            else:
                fixes = (fix for kind, fix in _FIXES.items() if isinstance(error, kind))
                fix = next(fixes, "The server's log may say more")
            cause = " ".join(str(error).partition("\n")[0].split()).rstrip(".")
            raise StoreError(f"cannot use {self._server} as a store: {cause}. {fix}") from None

    def _create(self) -> None:
        with self._datastore.transaction(commit=True) as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_CREATION_LOCK])
            if self.exists():
                return
            if self.has_table("stored_events"):
                raise BadInputError(
                    f"{self._server} holds another program's events; choose another database"
                )
            for statement in self.recorder.sql_create_statements:
                cursor.execute(statement)
            cursor.execute(_SCHEMA)

    def has_table(self, name: str) -> bool:
        query = (
            "SELECT count(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename=%s"
        )
        return bool(self._value(query, name))

    def _value(self, query: str, *parameters: str) -> Any:
        with self._datastore.cursor() as cursor:
            ((value,),) = (row.values() for row in cursor.execute(query, parameters))
            return value
