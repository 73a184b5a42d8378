"""The event store: named, append-only streams of linked records, on the eventsourcing library."""

import random
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self, TypeVar, cast

from eventsourcing.persistence import IntegrityError, PersistenceError, StoredEvent
from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteDatastore

from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.replay.codec import Topics
from racereferee.replay.links import LINK_BYTES, START, Record, TamperedError, checked, linked

E = TypeVar("E")

_PAGE = 512
_LOCK_TIMEOUT_S = 30
_ATTEMPTS = 50
_RETRY_PAUSE_S = 0.02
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


class ConflictError(RefusedError):
    """Another writer extended the stream first."""


class Store:
    """A stream's name is its kind and its id, as in `race/monza`."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        if not create and not path.exists():
            raise BadInputError(
                f"there is no store at {path}. Record a race first, or name one with --store"
            )
        if not path.parent.is_dir():
            raise BadInputError(f"cannot make the store {path}: there is no folder {path.parent}")
        uri = path.resolve().as_uri()
        # Built directly, because the library's factory lets the environment override the path.
        self._datastore = SQLiteDatastore(
            uri, lock_timeout=_LOCK_TIMEOUT_S, originator_id_type="text"
        )
        self._recorder = SQLiteApplicationRecorder(self._datastore)
        with self._errors_explained():
            self.identity = self._open(uri)
            """Tells this log from any other that is later put at the same path."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._datastore.close()

    def records(self, stream: str) -> Iterator[Record]:
        """A stream from its first record, a page at a time, with every link checked."""
        return checked(self._pages(stream), stream)

    def events(self, stream: str, topics: Topics[E]) -> list[E]:
        return [topics.decode(record.topic, record.body) for record in self.records(stream)]

    def last(self, stream: str) -> Record:
        """A stream's latest record, or `START` if it has none."""
        with self._errors_explained():
            found = self._recorder.select_events(stream, desc=True, limit=1)
        return _record(found[0]) if found else START

    def append(self, streams: Mapping[str, Iterable[Record]]) -> None:
        """Add records to any number of streams, all or nothing."""
        rows = (
            StoredEvent(stream, record.version, record.topic, record.link + record.body)
            for stream, records in streams.items()
            for record in records
        )
        with self._errors_explained():
            try:
                # The library only iterates, so a long tape never has to be in memory at once.
                self._recorder.insert_events(cast(Sequence[StoredEvent], rows))
            except IntegrityError:
                names = " or ".join(streams)
                raise ConflictError(f"{names} was changed by someone else; try again") from None

    def update(
        self, stream: str, topics: Topics[E], decide: Callable[[list[E]], Sequence[E]]
    ) -> int:
        """Append what `decide` makes of a stream's events, and return the stream's new version.

        If another writer gets in first, `decide` is asked again with their events included.
        """

        def contents(records: list[Record]) -> Iterable[tuple[str, bytes]]:
            return map(topics.encode, decide([topics.decode(r.topic, r.body) for r in records]))

        return self.extend(stream, contents).version

    def extend(
        self, stream: str, contents: Callable[[list[Record]], Iterable[tuple[str, bytes]]]
    ) -> Record:
        """As `update`, for a caller that works on records. Returns the stream's last."""
        for attempt in range(_ATTEMPTS):
            records = list(self.records(stream))
            last = records[-1] if records else START
            new = list(linked(last, contents(records)))
            try:
                if new:
                    self.append({stream: new})
            except ConflictError:
                # Out of step with the other writer, who would otherwise keep winning.
                time.sleep(random.uniform(0, attempt * _RETRY_PAUSE_S))
                continue
            return new[-1] if new else last
        raise ConflictError(f"{stream} keeps being changed by someone else; try again")

    def since(self, position: int, topics: Iterable[str]) -> Iterator[tuple[int, str, Record]]:
        """The position, stream and record of all with these topics after `position`, in order."""
        wanted = tuple(topics)
        while True:
            with self._errors_explained():
                page = self._recorder.select_notifications(position + 1, _PAGE, topics=wanted)
            for row in page:
                position = row.id
                yield position, str(row.originator_id), _record(row)
            if len(page) < _PAGE:
                return

    def _pages(self, stream: str) -> Iterator[Record]:
        version = None
        while True:
            with self._errors_explained():
                page = self._recorder.select_events(stream, gt=version, limit=_PAGE)
            yield from map(_record, page)
            if len(page) < _PAGE:
                return
            version = page[-1].originator_version

    def _open(self, uri: str) -> str:
        # Looked at with a plain connection first, because the library's would alter the file.
        with closing(sqlite3.connect(uri, uri=True, timeout=_LOCK_TIMEOUT_S)) as connection:
            tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
        if tables and "store_identity" not in tables:
            raise BadInputError(f"{self.path} is another program's database; choose another store")
        if not tables:
            self._create()
        with self._datastore.transaction(commit=False) as cursor:
            cursor.execute("SELECT max(id) FROM store_identity")
            return str(cursor.fetchone()[0])

    def _create(self) -> None:
        # Two processes that create one store at once do not wait for each other's locks.
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                with self._datastore.transaction(commit=True) as cursor:
                    for statement in (*self._recorder.create_table_statements, *_SCHEMA):
                        cursor.execute(statement)
            except (sqlite3.Error, PersistenceError):
                if not attempts_left:
                    raise
                time.sleep(_RETRY_PAUSE_S)
            else:
                return

    @contextmanager
    def _errors_explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, PersistenceError) as error:
            raise BadInputError(f"cannot use {self.path} as a store: {error}") from None


def _record(row: StoredEvent) -> Record:
    version, topic, state = row.originator_version, row.topic, row.state
    if (type(version), type(topic), type(state)) != (int, str, bytes):
        raise TamperedError(f"{row.originator_id}: event {version} has been overwritten")
    return Record(version, topic, state[LINK_BYTES:], state[:LINK_BYTES])
