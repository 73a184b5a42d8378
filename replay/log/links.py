"""Records: events as bytes, each tied by SHA-256 to every record before it in its stream."""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import NamedTuple

from racereferee.domain.errors import BadInputError

LINK_BYTES = 32


class TamperedError(BadInputError):
    """A stream is not as it was written."""


class Record(NamedTuple):
    version: int
    """Its place in the stream, from 1."""
    topic: str
    body: bytes
    link: bytes


Row = tuple[str, int, str, bytes]
"""A record as it is stored: its stream, version and topic, then its link and body as one."""
START = Record(0, "", b"", bytes(LINK_BYTES))
"""What the first record of a stream follows."""


def link_of(previous_link: bytes, topic: str, body: bytes) -> bytes:
    return sha256(b"".join((previous_link, topic.encode(), b"\0", body))).digest()


def linked(last: Record, contents: Iterable[tuple[str, bytes]]) -> Iterator[Record]:
    """Yield a record for each topic and body, continuing the stream after `last`."""
    version, link = last.version, last.link
    for topic, body in contents:
        version += 1
        link = link_of(link, topic, body)
        yield Record(version, topic, body, link)


def checked(records: Iterable[Record], stream: str, last: Record = START) -> Iterator[Record]:
    """Yield a stream's records after `last`, and raise `TamperedError` at a broken link."""
    for record in records:
        require_next(last, record, stream)
        yield record
        last = record


def require_next(last: Record, record: Record, stream: str) -> None:
    if record.version != last.version + 1:
        raise TamperedError(f"{stream}: event {last.version + 1} is missing")
    if record.link != link_of(last.link, record.topic, record.body):
        raise TamperedError(f"{stream}: event {record.version} does not match its SHA-256 link")
