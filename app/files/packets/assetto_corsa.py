"""The UDP plug-in port of an Assetto Corsa server, in protocol version 4.

Its packets have no time stamps, so the clock is their time of arrival. The server tells its
session, and who is in a car's slot, only when they change or when it is asked.
"""

import math
import struct
from collections import Counter
from typing import NamedTuple

from racereferee.domain.race.recorded import Accuracy, NoteKind, Source
from racereferee.domain.race.timesheet import Ending, Session
from racereferee.files.packets.capture import MAX_SPEED_MMPS, Capture
from racereferee.files.packets.decoder import LEAP_MS, STRAGGLE_MS, Decoder, Fields
from racereferee.files.timing.sheets import PLAYER_IDS
from racereferee.replay.telemetry.recording import Recording

_NEW_SESSION, _JOINED, _LEFT, _CAR_UPDATE, _CAR_INFO, _END_SESSION = range(50, 56)
_SESSION_INFO, _LAP, _COLLISION = 59, 73, 130
_SET_INTERVAL, _GET_CAR_INFO, _GET_SESSION_INFO = 200, 201, 204
_WITH_CAR, _WITH_WALL = 10, 11
_VERSION = 4
_SESSIONS = {2: Session.QUALIFYING, 3: Session.RACE}

_INTERVAL_MS = 50
_ACCURACY = Accuracy(rate_hz=1000 / _INTERVAL_MS, error_m=1.5, lateral=True, heading=False)
"""A position is the last that its driver sent, which is tens of milliseconds old."""
_ASK_EVERY_MS, _ASK_AGAIN_MS = 2000, 200
_SESSION_WAIT_MS = 700
"""How long to wait to be told the session, before recording one that is not known."""
_START_SLACK_MS = 500
"""An answer that came this late does not move the start."""
_SHORT_BREAK_MS = 120_000
"""With no word of the session, an unfinished race goes on after a break shorter than this."""


class _Driver(NamedTuple):
    name: str
    guid: str


class _AcSession(Capture):
    """A car is one driver in one slot. Its key is the slot and a count, such as `3.2`."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.slots: dict[int, str] = {}
        self._positions: dict[str, tuple[int, float, float]] = {}

    def is_told_by(self, name: str, start_ms: int, now_ms: int, *, new: bool) -> bool:
        """Return whether this is the named session, and not that session started again."""
        known_ms, known_name = self.source.start_ms, self.source.session_key.rpartition("@")[0]
        if known_ms is None or known_name not in (name, ""):
            return False
        if new:
            return abs(start_ms - known_ms) < STRAGGLE_MS or now_ms < known_ms
        # Around a race's start, the server can still move it. An elapsed time of 0 says nothing.
        return (
            start_ms < known_ms + STRAGGLE_MS or now_ms < known_ms + LEAP_MS or start_ms == now_ms
        )

    def seat(self, slot: int, driver: _Driver | None) -> str:
        """Return the key of a driver's car in a slot, or of its last car if None is known."""
        keys = [key for key in self.cars if key.startswith(f"{slot}.")]
        key = self.slots.get(slot) or (keys[-1] if keys else f"{slot}.1")
        car = self.car(key)
        if driver and driver != (car.driver, car.player_id):
            if car.driver or car.player_id:
                own = (k for k in keys if driver == (self.cars[k].driver, self.cars[k].player_id))
                key = next(own, f"{slot}.{len(keys) + 1}")
            self.car(key, driver=driver.name, player_id=driver.guid)
            self.describe(personal=(PLAYER_IDS,) if driver.guid else self.source.personal)
        self.slots[slot] = key
        return key

    def move(self, key: str, time_ms: int, values: tuple[float, ...]) -> None:
        x, _, z, velocity_x, _, velocity_z, gear, rpm = values
        speed_mmps = 1000 * math.hypot(velocity_x, velocity_z)
        last_ms, last_x, last_z = self._positions.get(key, (0, 0, 0))
        onward = (x - last_x) * velocity_x + (z - last_z) * velocity_z
        # A position that is not ahead of the last one is a repeat, or has come late.
        behind = onward <= 0 and speed_mmps > 2000 and time_ms - last_ms < 500
        if behind or not math.isfinite(x + z):
            return
        self._positions[key] = (time_ms, x, z)
        speed_mmps = speed_mmps if speed_mmps < MAX_SPEED_MMPS else math.nan
        # The game's y is up, so seen from above its z is a quarter turn clockwise from its x.
        place = {"x_mm": 1000 * x, "y_mm": -1000 * z}
        self.sample(key, time_ms, **place, speed_mmps=speed_mmps, gear=gear - 1, rpm=rpm)

    def rank(self, board: list[tuple[str, int, int, int]]) -> None:
        """Take a leaderboard's keys, times, laps and finishes, unless it is an old one."""
        if any(laps > (self.car(key).laps or 0) for key, _, laps, _ in board):
            for place, (key, total_ms, laps, finished) in enumerate(board, start=1):
                ending = Ending.FINISHED if finished else self.car(key).ending
                self.car(key, place=place, laps=laps, ending=ending)
                if self.source.session.is_race:
                    self._fill_lost_lap(key, laps, total_ms)

    def _fill_lost_lap(self, key: str, laps: int, total_ms: int) -> None:
        """Time the one lap whose packet was lost, from the car's total."""
        known = [self.laps.get((key, number)) for number in range(1, laps + 1)]
        if known.count(None) == 1:
            number = known.index(None) + 1
            lap_ms = total_ms - sum(lap.lap_ms or 0 for lap in known if lap)
            began_ms = self.end_of_lap_ms(key, number - 1)
            self.lap(key, number, lap_ms=lap_ms, end_ms=began_ms and began_ms + lap_ms)


class AssettoCorsa(Decoder[_AcSession]):
    kind = "Assetto Corsa"

    def __init__(self) -> None:
        super().__init__()
        self._drivers: dict[int, _Driver | None] = {}
        """By slot. None stands for a slot that is known to be empty."""
        self._waiting: list[tuple[bytes, int]] = []
        self._updates = Counter[int]()
        """By slot, since the server was last asked."""
        self._asked_ms = 0

    @staticmethod
    def recognises(datagram: bytes) -> bool:
        return len(datagram) > 1 and (50 <= datagram[0] <= 60 or datagram[0] in (_LAP, _COLLISION))

    @staticmethod
    def is_command(datagram: bytes) -> bool:
        return datagram >= bytes([_SET_INTERVAL])

    def requests(self, now_ms: int) -> list[bytes]:
        """Ask again and again, as any packet can be lost and a manager can slow the updates."""
        unsure = not self._sessions or not all(map(self._drivers.get, self._updates))
        if (waited_ms := now_ms - self._asked_ms) < (_ASK_AGAIN_MS if unsure else _ASK_EVERY_MS):
            return []
        requests = [struct.pack("<Bh", _GET_SESSION_INFO, -1)]
        requests += [bytes([_GET_CAR_INFO, slot]) for slot in self._updates]
        if max(self._updates.values(), default=0) < waited_ms / _INTERVAL_MS * 0.7:
            requests.append(struct.pack("<BH", _SET_INTERVAL, _INTERVAL_MS))
        self._asked_ms, self._updates = now_ms, Counter()
        return requests

    def _resumed(self, earlier: Recording) -> _AcSession:
        return _AcSession.resuming(earlier)

    def _read(self, datagram: bytes, arrival_ms: int) -> None:
        kind, fields = datagram[0], Fields(datagram)
        if kind in (_NEW_SESSION, _SESSION_INFO):
            self._read_session(fields, arrival_ms, new=kind == _NEW_SESSION)
        elif kind in (_JOINED, _LEFT):
            driver, (slot,) = _Driver(_wide(fields), _wide(fields)), fields.read("B")
            self._seat(slot, driver, connected=kind == _JOINED)
        elif kind == _CAR_INFO:
            slot, connected = fields.read("B?")
            _, _, name, _, guid = (_wide(fields) for _ in range(5))
            self._seat(slot, _Driver(name, guid), connected=connected)
        elif kind == _END_SESSION and self._sessions:
            _wide(fields)
            self._sessions[-1].ends_ms = arrival_ms + STRAGGLE_MS
        elif kind in (_CAR_UPDATE, _LAP, _COLLISION):
            if kind == _CAR_UPDATE:
                self._updates[fields.read("B31x")[0]] += 1
            if self._sessions:
                self._read_driving(self._sessions[-1], datagram, arrival_ms)
            else:
                self._waiting.append((datagram, arrival_ms))
                if arrival_ms - self._waiting[0][1] >= _SESSION_WAIT_MS:
                    self._begin(self._unknown_session(arrival_ms), arrival_ms)

    def _read_session(self, fields: Fields, arrival_ms: int, *, new: bool) -> None:
        version, index, current_index, _ = fields.read("4B")
        _, track, layout, _ = _wide(fields), fields.text("B"), fields.text("B"), fields.text("B")
        (kind, laps), _, (elapsed_ms,) = fields.read("B2xH4x"), fields.text("B"), fields.read("i")
        if version != _VERSION:
            self.problem = f"the server speaks protocol version {version}, and not {_VERSION}"
        if version != _VERSION or index != current_index:
            return
        venue, start_ms = f"{track} {layout}".strip()[:100], arrival_ms - elapsed_ms
        name = f"{venue}/{index}"
        known = (*reversed(self._sessions), *self._unfinished)
        told = (one for one in known if one.is_told_by(name, start_ms, arrival_ms, new=new))
        session = next(told, None)
        unnamed = self._sessions and self._sessions[-1].source.start_ms is None
        if session is None and unnamed and not new:
            session = self._sessions[-1]
        session = session or self._new(f"{name}@{start_ms}")
        known_ms, session.heard_ms = session.source.start_ms, arrival_ms
        if known_ms is None or (elapsed_ms < 0 and abs(start_ms - known_ms) > _START_SLACK_MS):
            session.describe(start_ms=start_ms)
        kind = _SESSIONS.get(kind, Session.PRACTICE)
        session.describe(session=kind, venue=venue, laps=(laps or None) if kind.is_race else None)
        if session not in self._sessions:
            self._begin(session, arrival_ms)

    def _new(self, key: str) -> _AcSession:
        return _AcSession(Source(kind=self.kind, accuracy=_ACCURACY, utc=True, session_key=key))

    def _unknown_session(self, now_ms: int) -> _AcSession:
        recent = (
            one for one in self._unfinished if now_ms - (one.latest_ms or 0) < _SHORT_BREAK_MS
        )
        return next(recent, None) or self._new(f"@{now_ms}")

    def _begin(self, session: _AcSession, arrival_ms: int) -> None:
        self._open(session, arrival_ms)
        waiting, self._waiting = self._waiting, []
        for datagram, came_ms in waiting:
            if arrival_ms - came_ms < STRAGGLE_MS:
                self.feed(datagram, came_ms)

    def _seat(self, slot: int, driver: _Driver, *, connected: bool) -> None:
        before, self._drivers[slot] = self._drivers.get(slot), driver if connected else None
        if not self._sessions or not (key := (session := self._sessions[-1]).slots.get(slot)):
            return
        now_key = session.seat(slot, driver if connected else before or driver)
        racing = session.source.session.is_race and session.ends_ms is None
        if racing and (not connected or now_key != key) and not session.car(key).ending:
            session.car(key, ending=Ending.RETIRED)
        if connected and session.car(now_key).ending is Ending.RETIRED:
            session.car(now_key, ending=None)

    def _read_driving(self, session: _AcSession, datagram: bytes, arrival_ms: int) -> None:
        def key(slot: int) -> str:
            return session.slots.get(slot) or session.seat(slot, self._drivers.get(slot))

        fields = Fields(datagram)
        session.heard_ms = max(session.heard_ms, arrival_ms)
        if datagram[0] == _CAR_UPDATE:
            slot, *values = fields.read("B6fBH")
            if self._drivers.get(slot, True):
                session.move(key(slot), arrival_ms, tuple(values))
        elif datagram[0] == _LAP:
            slot, lap_ms, cuts, count = fields.read("BIBB")
            rows = [fields.read("BIHB") for _ in range(count)]
            number = next((row[2] for row in rows if row[0] == slot), 0)
            end_ms = session.end_of_lap_ms(key(slot), number) or arrival_ms
            session.lap(key(slot), number, lap_ms=lap_ms, end_ms=end_ms, valid=not cuts)
            seen = [row for row in rows if row[0] in session.slots]
            session.rank([(key(slot), ms, laps, done) for slot, ms, laps, done in seen])
        elif (against := fields.read("B")[0]) in (_WITH_CAR, _WITH_WALL):
            *slots, speed_kph = fields.read("BBf24x" if against == _WITH_CAR else "Bf24x")
            speed_mmps = round(speed_kph / 0.0036) if 0 <= speed_kph < 1000 else None
            kind = NoteKind.COLLISION if against == _WITH_CAR else NoteKind.WALL_HIT
            cars = map(key, dict.fromkeys(slots))
            session.note(arrival_ms, kind, *cars, speed_mmps=speed_mmps, late_ms=STRAGGLE_MS)


def _wide(fields: Fields) -> str:
    return fields.text("B", "utf-32-le", 4)
