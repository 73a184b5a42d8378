"""A store's log in a PostgreSQL database, in the first schema of the search path."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from itertools import islice
from threading import RLock
from typing import Any

import psycopg
from eventsourcing.persistence import IntegrityError, PersistenceError
from eventsourcing.postgres import PostgresApplicationRecorder, PostgresDatastore
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import DictRow, dict_row
from psycopg.types.composite import register_composite

from racereferee.domain.errors import BadInputError, StoreError
from racereferee.replay.log.links import Row

_ROWS_PER_STATEMENT = 512
_CREATION_LOCK = int.from_bytes(b"referee")
# Without these, it takes many minutes to notice that a server has left the network.
_TIMEOUTS = {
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

    -- The primary key refuses a repeated version. Sequential scans are off, because a plan made
    -- for a small table would be kept while one long import made the table large.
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
_CONNECTION_LOST = (
    "The connection was lost. The last write is there whole or not at all, "
    "so look before you repeat it"
)


class _Datastore(PostgresDatastore):
    """The library's datastore on one connection, because its pool hides why it cannot connect.

    Errors stay psycopg's own, so the library does not retry after a lost connection.
    """

    def __init__(self, settings: dict[str, Any], lock_timeout_s: int) -> None:
        super().__init__("", "", "", "", "", lock_timeout=lock_timeout_s, originator_id_type="text")
        self._settings, self._lock = settings, RLock()
        self.connection: psycopg.Connection[DictRow] | None = None

    @contextmanager
    def get_connection(self) -> Iterator[psycopg.Connection[DictRow]]:
        with self._lock:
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


class PostgresLog:
    """The log at `url`. Errors call it `name`, which must not hold the password."""

    def __init__(self, url: str, name: str, lock_timeout_s: int) -> None:
        self._name = name
        try:
            given = conninfo_to_dict(url)
        except (psycopg.Error, UnicodeError):
            # Its message can quote the whole URL, with the password.
            raise BadInputError(
                "the store's URL is malformed. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE,"
                " with % as %25 and a space as %20"
            ) from None
        settings = {**_TIMEOUTS, **given, "client_encoding": "utf8"}
        self._datastore = _Datastore(settings, lock_timeout_s)

    @cached_property
    def recorder(self) -> PostgresApplicationRecorder:
        self._datastore.schema = self._value("SELECT coalesce(current_schema(), 'public')")
        return PostgresApplicationRecorder(self._datastore)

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
        """Add rows in one transaction, a batch at a time, so a long tape is never all in memory."""
        recorder = self.recorder
        events = (recorder.construct_pg_stored_event(*row) for row in rows)
        try:
            with self.transaction() as cursor:
                # Lock first, because the code that makes the rows may read the store.
                for statement in recorder.lock_table_statements:
                    cursor.execute(statement, prepare=True)
                while batch := list(islice(events, _ROWS_PER_STATEMENT)):
                    cursor.execute(recorder.insert_events_statement, [batch])
        except psycopg.IntegrityError as error:
            raise IntegrityError from error

    def close(self) -> None:
        self._datastore.close()

    def transaction(self) -> AbstractContextManager[psycopg.Cursor[DictRow]]:
        """Begin a transaction that commits at the end of its block."""
        return self._datastore.transaction(commit=True)

    @contextmanager
    def errors_explained(self) -> Iterator[None]:
        """Turn a database error into one that names the store, the cause and the fix."""
        try:
            yield
        except (psycopg.Error, PersistenceError) as error:
            connection = self._datastore.connection
            if connection is None:
                fix = "Check the URL, that the server is running, and that the database exists"
            elif connection.closed:
                fix = _CONNECTION_LOST
            else:
                fixes = (fix for kind, fix in _FIXES.items() if isinstance(error, kind))
                fix = next(fixes, "The server's log may say more")
            cause = " ".join(str(error).partition("\n")[0].split()).rstrip(".")
            raise StoreError(f"cannot use {self._name} as a store: {cause}. {fix}") from None

    def _create(self) -> None:
        with self.transaction() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_CREATION_LOCK])
            if self.exists():
                return
            if self.has_table("stored_events"):
                raise BadInputError(
                    f"{self._name} holds another program's events; choose another database"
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
