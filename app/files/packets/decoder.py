"""What the decoders have in common: sessions that begin and end, and the reading of fields."""

import struct
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from racereferee.domain.validation import MAX_TEXT_LENGTH
from racereferee.files.packets.capture import Capture
from racereferee.files.timing.sheets import tidy
from racereferee.replay.telemetry.recording import MAX_SPAN_MS, Recording

QUIET_MS = 10 * 60_000
"""A session is over when its game has sent nothing for this long. A paused game sends nothing."""
STRAGGLE_MS = 2000
"""How late a packet can be."""
LEAP_MS = 10_000
"""A game's clock that moves on by more than this is believed only when the next packet agrees."""
_MAX_SESSIONS = 16

Kept = TypeVar("Kept", bound=Capture)


class Part(NamedTuple):
    """What is new in one session. A session's first part has its source, unless it is resumed."""

    session_key: str
    recording: Recording | None
    ended: bool


class Decoder(ABC, Generic[Kept]):
    """Turns one game's datagrams into recordings. Arrival times are in ms since 1970."""

    kind: ClassVar[str]
    """What its recordings name as their source."""

    def __init__(self) -> None:
        self.damaged = 0
        """How many of the game's datagrams could not be read."""
        self.problem = ""
        """Why the game's data cannot be had, if a packet has shown that."""
        self.refusal = ""
        """Why the game has refused to be recorded, if it has."""
        self._sessions: list[Kept] = []
        self._unfinished: list[Kept] = []

    @staticmethod
    @abstractmethod
    def recognises(datagram: bytes) -> bool:
        """Return whether a datagram starts like one of this game's."""

    @staticmethod
    def is_command(datagram: bytes) -> bool:  # noqa: ARG004
        """Return whether a datagram is one that another program sends to the game."""
        return False

    @abstractmethod
    def _resumed(self, earlier: Recording) -> Kept: ...

    @abstractmethod
    def _read(self, datagram: bytes, arrival_ms: int) -> None:
        """Read a datagram. Raise `ValueError` or `struct.error` if it is damaged."""

    def feed(self, datagram: bytes, arrival_ms: int) -> None:
        if self.recognises(datagram):
            try:
                self._read(datagram, arrival_ms)
            except (ValueError, struct.error):
                self.damaged += 1

    def requests(self, now_ms: int) -> list[bytes]:  # noqa: ARG002
        """Return the datagrams to send to the game now."""
        return []

    def farewell(self) -> list[bytes]:
        """Return the datagrams to send to the game on leaving."""
        return []

    def expect(self, unfinished: Recording) -> None:
        """Go on with an earlier recording, if the game turns out to be still in its session."""
        self._unfinished.insert(0, self._resumed(unfinished))

    def forget(self, session_key: str) -> None:
        """Give up an unfinished recording."""
        self._unfinished = [
            one for one in self._unfinished if one.source.session_key != session_key
        ]

    def unsaved_ms(self) -> int:
        """Return how much of the game's own time has built up since the last `take`."""
        return max((session.unsaved_ms() for session in self._sessions), default=0)

    def take(self, now_ms: int) -> list[Part]:
        """Return what has built up since the last call, oldest session first."""
        news = [(session, session.take()) for session in self._sessions]
        newest_ms = max((one.heard_ms for one in self._sessions if one.begun), default=0)
        parts = []
        for session, recording in news:
            ended = session.ends_ms is not None and now_ms >= session.ends_ms
            replaced = session.heard_ms + STRAGGLE_MS < newest_ms
            gone = replaced or session.heard_ms + QUIET_MS < now_ms
            if session.begun and not session.over and (recording or ended or gone):
                parts.append(Part(session.source.session_key, recording, ended or gone))
            # One that is over stays while its packets come, so that they start no new session.
            session.over |= ended
            if gone:
                self._sessions.remove(session)
        return parts

    def _open(self, session: Kept, arrival_ms: int) -> Kept:
        """Follow a new session, or one of the unfinished."""
        if len(self._sessions) >= _MAX_SESSIONS:
            idle = [one for one in self._sessions if one.over or not one.begun]
            if not idle:
                raise ValueError("too many sessions")
            self._sessions.remove(min(idle, key=lambda one: one.heard_ms))
        if session in self._unfinished:
            self._unfinished.remove(session)
        session.heard_ms = arrival_ms
        self._sessions.append(session)
        return session


class Fields:
    """Reads a datagram's little-endian fields in turn."""

    def __init__(self, datagram: bytes, at: int = 1) -> None:
        self._datagram, self._at = datagram, at

    def read(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from("<" + layout, self._datagram, self._at)
        self._at += struct.calcsize("<" + layout)
        return values

    def text(self, length_layout: str, encoding: str = "utf-8", width: int = 1) -> str:
        """Read a length, and then that many characters of `width` bytes."""
        (length,) = self.read(length_layout)
        return text_of(self.read(f"{length * width}s")[0], encoding)


def text_of(raw: bytes, encoding: str = "utf-8") -> str:
    return tidy(raw.decode(encoding, "replace").partition("\0")[0])[:MAX_TEXT_LENGTH]


def clock_ms(time_ms: float) -> int:
    """Return a time on a game's clock, which must be one that a session can reach."""
    if not abs(time_ms) < MAX_SPAN_MS:
        raise ValueError("not a time")
    return round(time_ms)
