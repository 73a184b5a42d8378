"""The broadcasting port of Assetto Corsa Competizione, in protocol version 4.

The game sends a tick with the session's clock, and then an update of each car with no time stamp.
That clock runs from the green flag, so a formation lap is not recorded.
"""

import struct
from typing import NamedTuple

from racereferee.domain.race.recorded import Accuracy, NoteKind, Source
from racereferee.domain.race.timesheet import Ending, Session
from racereferee.files.packets.competizione_session import INTERVAL_MS, AccSession
from racereferee.files.packets.decoder import LEAP_MS, STRAGGLE_MS, Decoder, Fields, clock_ms
from racereferee.replay.telemetry.recording import Recording

_REGISTERED, _TICK, _CAR_UPDATE, _ENTRY_LIST, _TRACK, _ENTRY, _EVENT = range(1, 8)
_REGISTER, _UNREGISTER, _GET_ENTRIES, _GET_TRACK = 1, 9, 10, 11
_VERSION = 4
_GREEN, _TIME_UP, _FINISHED = 5, 6, 7
"""A session's phases."""
_PENALTY, _ACCIDENT = 3, 4
_SESSIONS = {4: Session.QUALIFYING, 9: Session.QUALIFYING, 10: Session.RACE}

_ACCURACY = Accuracy(rate_hz=1000 / INTERVAL_MS, error_m=0.5, lateral=True, heading=True)
"""A car has only its tick's time, and the game predicts where online cars are."""
_ACCIDENT_LATE_MS = 6000
_ASK_AGAIN_MS = 500
_SILENCE_MS = 3000
_PAUSED_MS = 60_000
"""An unfinished race goes on if the game's clock has lost less than this against the real one."""


class _Tick(NamedTuple):
    name: str
    session: Session
    phase: int
    time_ms: int

    def follows(self, last: "_Tick") -> bool:
        in_step = -STRAGGLE_MS < self.time_ms - last.time_ms < LEAP_MS
        return in_step and self.name == last.name and self.phase >= last.phase


class Competizione(Decoder[AccSession]):
    kind = "Competizione"

    def __init__(self, password: str = "") -> None:
        super().__init__()
        self._password = password
        self._connection: int | None = None
        self._heard_ms = self._asked_ms = 0
        self._tick: _Tick | None = None
        self._doubted: _Tick | None = None
        self._session: AccSession | None = None
        self._venue = ""
        self._entries: dict[str, dict[str, object]] = {}
        self._wants_entries = self._wants_track = True

    @staticmethod
    def recognises(datagram: bytes) -> bool:
        return len(datagram) > 6 and _REGISTERED <= datagram[0] <= _EVENT

    def requests(self, now_ms: int) -> list[bytes]:
        """Register until the game answers, and again if it falls silent. Ask what is missing."""
        if now_ms - self._asked_ms < _ASK_AGAIN_MS:
            return []
        self._asked_ms = now_ms
        if self._connection is None or now_ms - self._heard_ms > _SILENCE_MS:
            requests, self._connection = self.farewell(), None
            hello = bytes([_REGISTER, _VERSION]) + _text("Race Referee") + _text(self._password)
            return [*requests, hello + struct.pack("<i", INTERVAL_MS) + _text("")]
        wanted = {_GET_ENTRIES: self._wants_entries, _GET_TRACK: self._wants_track}
        self._wants_entries = False
        return [struct.pack("<Bi", kind, self._connection) for kind in wanted if wanted[kind]]

    def farewell(self) -> list[bytes]:
        connections = [] if self._connection is None else [self._connection]
        return [struct.pack("<Bi", _UNREGISTER, connection) for connection in connections]

    def _resumed(self, earlier: Recording) -> AccSession:
        return AccSession.resuming(earlier)

    def _read(self, datagram: bytes, arrival_ms: int) -> None:
        kind, fields, session = datagram[0], Fields(datagram), self._session
        self._heard_ms = arrival_ms
        if kind == _REGISTERED:
            (connection, accepted), error = fields.read("i?x"), fields.text("H")
            self._connection, self._asked_ms = connection if accepted else None, 0
            self._wants_entries = self._wants_track = True
            self.refusal = "" if accepted else f"the game refused the connection: {error}"
        elif kind == _TICK:
            self._read_tick(fields, arrival_ms)
        elif kind == _TRACK:
            _, self._venue, _ = fields.read("i"), fields.text("H"), fields.read("ii")
            self._wants_track = False
            self._name_all()
        elif kind == _ENTRY_LIST:
            self._read_entry_list(fields)
        elif kind == _ENTRY:
            self._read_entry(fields)
        elif session and self._tick and not self._doubted:
            self._read_driving(session, datagram, self._tick)

    def _read_tick(self, fields: Fields, arrival_ms: int) -> None:
        event, index, kind, phase, time_ms = fields.read("HHBBf8x")
        for _ in range(3):
            fields.text("H")
        fields.read("18x")
        session = _SESSIONS.get(kind, Session.PRACTICE)
        tick = _Tick(f"{event}/{index}/{kind}", session, phase, max(clock_ms(time_ms), 0))
        last, doubted, self._doubted = self._tick, self._doubted, None
        if last and not tick.follows(last):
            if not (doubted and tick.follows(doubted)):
                self._doubted = tick  # It is believed if the next tick agrees.
                return
            restarted = tick.time_ms <= last.time_ms - STRAGGLE_MS and phase < _FINISHED
            if restarted or phase < _GREEN or tick.name != last.name:
                self._leave(last, arrival_ms)
        elif last and (tick.phase, tick.time_ms) < (last.phase, last.time_ms):
            return
        self._tick = tick
        if self._session not in self._sessions:
            self._session = None
            if phase in (_GREEN, _TIME_UP):
                saw_green = last and last.phase < _GREEN and tick.follows(last)
                late = saw_green and tick.time_ms > STRAGGLE_MS
                self._enter(tick, tick.time_ms if late else 0, arrival_ms)
        if self._session:
            self._session.heard_ms = arrival_ms
            if phase >= _FINISHED:
                self._session.finish()
                self._session.ends_ms = self._session.ends_ms or arrival_ms + STRAGGLE_MS

    def _enter(self, tick: _Tick, start_ms: int, arrival_ms: int) -> None:
        zero_ms = arrival_ms - tick.time_ms
        session = AccSession(
            Source(
                kind=self.kind,
                accuracy=_ACCURACY,
                session=tick.session,
                start_ms=start_ms if tick.session.is_race else None,
                session_key=f"{tick.name}@{zero_ms}",
            )
        )
        for earlier in self._unfinished:
            name, _, was_zero_ms = earlier.source.session_key.rpartition("@")
            goes_on = name == tick.name and tick.time_ms > (earlier.latest_ms or 0) - STRAGGLE_MS
            if goes_on and zero_ms - int(was_zero_ms) < _PAUSED_MS:
                session = earlier
        self._session = self._open(session, arrival_ms)
        self._name_all()

    def _leave(self, last: _Tick, arrival_ms: int) -> None:
        """End the session. The next may be on another track, with other drivers."""
        if self._session:
            self._session.ends_ms = arrival_ms
            if last.phase == _TIME_UP:
                self._session.finish()
        self._session, self._wants_entries, self._wants_track = None, True, True

    def _read_entry_list(self, fields: Fields) -> None:
        """Note who has left. Each car's own entry follows."""
        (count,) = fields.read("4xH")
        listed, self._entries = set(map(str, fields.read(f"{count}H"))), {}
        if self._session and self._tick and self._tick.phase == _GREEN:
            for key in self._session.cars.keys() - listed if self._tick.session.is_race else ():
                self._session.car(key, ending=Ending.RETIRED)

    def _read_entry(self, fields: Fields) -> None:
        (index,), team, (number, count) = fields.read("Hx"), fields.text("H"), fields.read("i4xB")
        names = []
        for _ in range(count):
            first, last, _, _ = *(fields.text("H") for _ in range(3)), fields.read("3x")
            names.append(f"{first} {last}".strip())
        driver, known = " / ".join(names)[:150], number if 0 <= number < 10_000 else None
        self._entries[str(index)] = {"driver": driver, "team": team, "number": known}
        if self._session:
            self._session.car(str(index), **self._entries[str(index)])

    def _name_all(self) -> None:
        if session := self._session:
            session.describe(venue=self._venue or session.source.venue)
            for key, entry in self._entries.items():
                session.car(key, **entry)

    def _read_driving(self, session: AccSession, datagram: bytes, tick: _Tick) -> None:
        kind, fields = datagram[0], Fields(datagram)
        clock_runs = tick.time_ms > (session.latest_ms or 0) - STRAGGLE_MS
        if kind == _CAR_UPDATE and tick.phase <= _FINISHED and clock_runs:
            self._wants_entries |= str(fields.read("H")[0]) not in self._entries
            if not session.read_car(datagram, tick.time_ms):
                self.problem = "this version of the game sends no positions; update it"
        elif kind == _EVENT:
            (event,), text, (index,) = fields.read("B"), fields.text("H"), fields.read("4xi")
            cars = [str(index)] if str(index) in session.cars else []
            if event == _ACCIDENT and cars:
                session.note(tick.time_ms, NoteKind.COLLISION, *cars, late_ms=_ACCIDENT_LATE_MS)
            elif event == _PENALTY:
                session.note(tick.time_ms, NoteKind.PENALTY, *cars, text=text)


def _text(text: str) -> bytes:
    return struct.pack("<H", len(text.encode())) + text.encode()
