"""The event store: named, append-only streams of linked records, on the eventsourcing library."""

import random
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Self, TypeVar

from eventsourcing.persistence import IntegrityError, StoredEvent

from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.replay.log.codec import Topics
from racereferee.replay.log.links import LINK_BYTES, START, Record, TamperedError, checked, linked
from racereferee.replay.log.location import Location, Server
from racereferee.replay.log.sqlite import SQLiteLog

E = TypeVar("E")

_PAGE = 512
_ATTEMPTS = 50
_RETRY_PAUSE_S = 0.02


class ConflictError(RefusedError):
    """Another writer extended the stream first."""


class Store:
    """A stream's name is its kind and its id, as in `race/monza`."""

    def __init__(self, path: Location, *, create: bool = False) -> None:
        self.path = path
        self._log = path.log() if isinstance(path, Server) else SQLiteLog(path)
        self._errors_explained = self._log.errors_explained
        with ExitStack() as on_failure, self._errors_explained():
            on_failure.callback(self.close)
            if not create and not self._log.exists():
                raise BadInputError(
                    f"there is no store at {path}. Record a race first, or name one with --store"
                )
            self.identity = self._log.open()
            """Tells this log from any other that is later put at the same path."""
            self._recorder = self._log.recorder
            on_failure.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._log.close()

    def records(self, stream: str, after: Record = START) -> Iterator[Record]:
        """A stream, by default from its first record, a page at a time, with every link checked."""
        return checked(self._pages(stream, after.version or None), stream, after)

    def events(self, stream: str, topics: Topics[E]) -> list[E]:
        return [topics.decode(record.topic, record.body) for record in self.records(stream)]

    def last(self, stream: str) -> Record:
        """A stream's latest record, or `START` if it has none."""
        with self._errors_explained():
            found = self._recorder.select_events(stream, desc=True, limit=1)
        return _record(found[0]) if found else START

    def append(
        self, streams: Mapping[str, Iterable[Record]], unchanged: Mapping[str, Record] | None = None
    ) -> None:
        """Add records to any number of streams, all or nothing.

        `unchanged` gives the record in which each of some other streams must still end.
        """

        def rows() -> Iterator[tuple[str, Record]]:
            for stream, records in streams.items():
                yield from ((stream, record) for record in records)
            # Asked last, when this writer holds the lock.
            for stream, last in (unchanged or {}).items():
                if self.last(stream).version != last.version:
                    raise _conflict(stream)

        self.append_in_order(rows(), " or ".join(streams))

    def append_in_order(self, rows: Iterable[tuple[str, Record]], what: str = "the store") -> None:
        """As `append`, for records of streams that take turns."""
        with self._errors_explained():
            try:
                self._log.insert(
                    (stream, record.version, record.topic, record.link + record.body)
                    for stream, record in rows
                )
            except IntegrityError:
                raise _conflict(what) from None

    def flush(self) -> None:
        """Leave nothing in SQLite's write-ahead log, so that the file alone is the store."""
        if isinstance(self._log, SQLiteLog):
            with self._errors_explained():
                self._log.checkpoint()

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

    def since(self, position: int, topics: Iterable[str] = ()) -> Iterator[tuple[int, str, Record]]:
        """The position, stream and record of all after `position`, or all with these topics."""
        wanted = tuple(topics)
        while True:
            with self._errors_explained():
                page = self._recorder.select_notifications(position + 1, _PAGE, topics=wanted)
            for row in page:
                position = row.id
                yield position, str(row.originator_id), _record(row)
            if len(page) < _PAGE:
                return

    def _pages(self, stream: str, version: int | None) -> Iterator[Record]:
        while True:
            with self._errors_explained():
                page = self._recorder.select_events(stream, gt=version, limit=_PAGE)
            yield from map(_record, page)
            if len(page) < _PAGE:
                return
            version = page[-1].originator_version


def _conflict(what: str) -> ConflictError:
    return ConflictError(f"{what} was changed by someone else; try again")


def _record(row: StoredEvent) -> Record:
    version, topic, state = row.originator_version, row.topic, row.state
    if (type(version), type(topic), type(state)) != (int, str, bytes):
        raise TamperedError(f"{row.originator_id}: event {version} has been overwritten")
    return Record(version, topic, state[LINK_BYTES:], state[:LINK_BYTES])
