"""The UDP telemetry of the EA F1 games, in the layouts of 2023 to 2025.

The overall frame only ever goes up. The session's time goes back at a flashback, and to 0 when
the lights go out. Together they tell a late packet from a clock that has gone back.
"""

from racereferee.domain.race.recorded import Accuracy, NoteKind, Source
from racereferee.files.packets import ea_f1_layouts as f1
from racereferee.files.packets.decoder import LEAP_MS, STRAGGLE_MS, Decoder, clock_ms
from racereferee.files.packets.ea_f1_session import F1Session
from racereferee.replay.telemetry.recording import Recording

_RESTART_MS = 60_000
"""No flashback goes back this far, so the session was started again."""
_CLASSIFICATION_WAIT_MS = 10_000
_MAX_DOUBTED = 50
_FRAME_LEAP = 2000
_SHORTEST_FLASHBACK_MS = 500
_UNTIMED = {
    f1.SESSION: F1Session.read_session,
    f1.PARTICIPANTS: F1Session.read_participants,
    f1.CLASSIFICATION: F1Session.read_classification,
    f1.HISTORY: F1Session.read_history,
}
_TIMED = (f1.MOTION, f1.LAP_DATA, f1.TELEMETRY, f1.EVENT)


class EaF1(Decoder[F1Session]):
    kind = "EA F1"

    @staticmethod
    def recognises(datagram: bytes) -> bool:
        return len(datagram) > f1.HEADER.size and 2018 <= _year(datagram) < 2040

    def _resumed(self, earlier: Recording) -> F1Session:
        session = F1Session.resuming(earlier)
        session.time_ms = session.latest_ms
        return session

    def _read(self, datagram: bytes, arrival_ms: int) -> None:
        year, kind, session_id, time_s, frame = f1.HEADER.unpack_from(datagram)
        if year not in f1.LAYOUTS:
            self.problem = f"the game sends the UDP format of {year}; set it to 2023, 2024 or 2025"
            return
        if not session_id or (kind not in _TIMED and kind not in _UNTIMED):
            return
        time_ms, body = clock_ms(1000 * time_s), datagram[f1.HEADER.size :]
        session = self._session(f"{session_id:016x}", f1.LAYOUTS[year], arrival_ms)
        if 0 < session.frame - frame < _FRAME_LEAP and time_ms > (session.time_ms or 0):
            return  # It was sent before a flashback.
        if kind in _UNTIMED:
            _UNTIMED[kind](session, body)
            if kind == f1.CLASSIFICATION:
                session.ends_ms = arrival_ms + STRAGGLE_MS
        elif kind == f1.EVENT and body.startswith(b"SEND"):
            session.ends_ms = session.ends_ms or arrival_ms + _CLASSIFICATION_WAIT_MS
        elif session.time_ms is None or _follows(session.frame, session.time_ms, frame, time_ms):
            session.doubted.clear()
            _read_timed(session, frame, time_ms, datagram)
        else:
            self._doubt(session, frame, time_ms, datagram)

    def _session(self, key: str, layout: f1.Layout, arrival_ms: int) -> F1Session:
        known = (*reversed(self._sessions), *self._unfinished)
        session = next((one for one in known if one.source.session_key == key), None)
        if session is None or session not in self._sessions:
            session = self._open(session or self._new(key), arrival_ms)
        if session.layout is not layout:
            session.change_layout(layout)
        session.heard_ms = arrival_ms
        return session

    def _new(self, key: str) -> F1Session:
        accuracy = Accuracy(rate_hz=20, error_m=0.02, lateral=True, heading=True)
        return F1Session(Source(kind=self.kind, accuracy=accuracy, session_key=key))

    def _doubt(self, session: F1Session, frame: int, time_ms: int, datagram: bytes) -> None:
        """Hold a packet whose clock has jumped, until a packet of another frame agrees with it."""
        doubted = [one for one in session.doubted if _follows(*one[:2], frame, time_ms)]
        session.doubted = doubted = [*doubted[-_MAX_DOUBTED:], (frame, time_ms, datagram)]
        if doubted[0][:2] == (frame, time_ms):
            return
        to_ms, from_ms = min(one[1] for one in doubted), session.time_ms or 0
        source, session.doubted = session.source, []
        under_way = source.start_ms is not None or not source.session.is_race
        if to_ms < from_ms and (session.over or (under_way and from_ms - to_ms > _RESTART_MS)):
            again = self._open(self._new(source.session_key), session.heard_ms)
            again.layout, session.ends_ms = session.layout, session.heard_ms
            session = again
        elif to_ms < from_ms:
            session.rewind(to_ms)
            session.ends_ms = None
            if STRAGGLE_MS < to_ms < from_ms - _SHORTEST_FLASHBACK_MS:
                session.note(to_ms, NoteKind.FLASHBACK)
        session.frame, session.time_ms = -1, to_ms
        for one in doubted:
            _read_timed(session, *one)


def _year(datagram: bytes) -> int:
    return int.from_bytes(datagram[:2], "little")


def _follows(last_frame: int, last_ms: int, frame: int, time_ms: int) -> bool:
    """Return whether a packet is on the same run of the clock as the last, if perhaps late."""
    near = last_frame < 0 or abs(frame - last_frame) < _FRAME_LEAP
    return near and (0 if frame > last_frame else -STRAGGLE_MS) <= time_ms - last_ms <= LEAP_MS


def _read_timed(session: F1Session, frame: int, time_ms: int, datagram: bytes) -> None:
    if frame >= session.frame:
        session.frame, session.time_ms = frame, time_ms
    kind, body = datagram[6], datagram[f1.HEADER.size :]
    if kind == f1.EVENT:
        session.read_event(time_ms, body)
    else:
        session.keep(kind, time_ms, body)
