"""One session of an EA F1 game: what each kind of packet adds to its recording."""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from racereferee.domain.race.recorded import NoteKind, Source
from racereferee.domain.race.timesheet import Ending
from racereferee.files.packets import ea_f1_layouts as f1
from racereferee.files.packets.capture import MAX_SPEED_MMPS, Capture, Floats
from racereferee.files.packets.decoder import clock_ms, text_of
from racereferee.replay.telemetry.recording import UNIT

_ONLINE_ERROR_M = 0.3
"""Online, the game predicts where the other cars are between their updates."""
_SIZES_MM = {False: (5600, 2000), True: (5200, 1900)}
"""By whether the cars are Formula 2's. The game does not send their size."""
_FRESH_MS = 150
"""How old the pedals or the lap may be that go with a position."""
_FLAGS = (NoteKind.GREEN_FLAG, NoteKind.SAFETY_CAR, NoteKind.RED_FLAG)


class F1Session(Capture):
    """Each `read_` method takes a packet without its header. A car's key is its index."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.layout = f1.LAYOUTS[2025]
        self.frame = -1
        self.time_ms: int | None = None
        """The game's clock in `frame`, which is the latest frame."""
        self.doubted: list[tuple[int, int, bytes]] = []
        """Packets whose clock has jumped: the frame, the time and the datagram of each."""
        self._packets: dict[int, dict[int, bytes]] = {
            kind: {} for kind in (f1.MOTION, f1.LAP_DATA, f1.TELEMETRY)
        }
        self._standing = b""
        self._histories: dict[str, bytes] = {}
        self._in_pits: set[tuple[str, int]] = set()
        self._invalid: set[tuple[str, int]] = set()
        self._classified = self._forming_up = False
        self._size_cars(formula_2=False)

    def change_layout(self, layout: f1.Layout) -> None:
        self.layout = layout
        self._packets[f1.LAP_DATA].clear()

    def keep(self, kind: int, time_ms: int, body: bytes) -> None:
        """Keep a packet of motion, lap data or telemetry, to make samples of many at once."""
        size = f1.CARS * self._record(kind).itemsize
        if len(body) < size:
            raise ValueError("cut off")
        self._packets[kind].setdefault(time_ms, body[:size])
        if kind == f1.LAP_DATA and time_ms == self.time_ms and not self._classified:
            self._read_lap_data(time_ms, np.frombuffer(body, self.layout.lap_car, f1.CARS))

    def unsaved_ms(self) -> int:
        times = self._packets[f1.MOTION]
        return max(times, default=0) - min(times, default=0)

    def gather(self) -> None:
        if times := sorted(self._packets[f1.MOTION]):
            time_ms = np.array(times, np.int64)
            with np.errstate(all="ignore"):
                channels = self._channels(time_ms)
            for index in range(f1.CARS):
                self.samples(str(index), time_ms, {n: of[:, index] for n, of in channels.items()})
        self._packets[f1.MOTION] = {}
        for kind, kept in self._packets.items():
            self._packets[kind] = dict(sorted(kept.items())[-2:])

    def rewind(self, to_ms: int) -> None:
        super().rewind(to_ms)
        self._packets = {kind: {} for kind in self._packets}
        self._standing, self._histories = b"", {}
        if (self.source.start_ms or 0) >= to_ms:
            self.describe(start_ms=None)

    def read_session(self, body: bytes) -> None:
        laps, kind, track, formula, safety_car, online = f1.SESSION_FIELDS.unpack_from(body)
        session = self.layout.session(kind)
        self.describe(
            session=session,
            venue=f1.TRACKS.get(track, ""),
            laps=(laps or None) if session.is_race else None,
            start_ms=self.source.start_ms if session.is_race else None,
        )
        self._size_cars(formula_2=formula == f1.FORMULA_2)
        self._forming_up = safety_car == f1.FORMATION_LAP
        if online:
            self.rate(error_m=_ONLINE_ERROR_M)
        if self.time_ms is not None:
            self._safety_car(self.time_ms, out=safety_car in (1, 2))

    def read_participants(self, body: bytes) -> None:
        for key, (team, number, name) in _each_car(self.layout.participant, body):
            # The first name stays, because the game renames a car whose driver has left.
            if not self.car(key).driver and (driver := text_of(name)):
                team_name = self.layout.teams[team] if team < len(self.layout.teams) else ""
                self.car(key, driver=driver, number=number, team=team_name)

    def read_classification(self, body: bytes) -> None:
        for key, (place, laps, grid, status) in _each_car(self.layout.classified, body):
            if place:
                ending = f1.ENDINGS.get(status, self.car(key).ending)
                self.car(key, place=place, laps=laps, grid=grid or None, ending=ending)
        self._classified = True

    def read_history(self, body: bytes) -> None:
        """Read one car's laps, which include any that ended while nobody listened."""
        index, count = struct.unpack_from("BB", body)
        (laps,) = struct.unpack_from(f"7x{min(count, 100) * f1.HISTORY_LAP.size}s", body)
        if index >= f1.CARS or self._histories.get(key := str(index)) == laps:
            return
        self._histories[key] = laps
        for number, (lap_ms, *parts, flags) in enumerate(f1.HISTORY_LAP.iter_unpack(laps), start=1):
            sectors_ms = tuple(parts[at] + 60_000 * parts[at + 1] for at in (0, 2, 4))
            end_ms = self.end_of_lap_ms(key, number)
            if end_ms is None and (began_ms := self.end_of_lap_ms(key, number - 1)) is not None:
                end_ms = began_ms + lap_ms
            sectors_ms = sectors_ms if all(sectors_ms) else ()
            self._lap(key, number, lap_ms, end_ms, valid=bool(flags & 1), sectors_ms=sectors_ms)

    def read_event(self, time_ms: int, body: bytes) -> None:
        code, first, second, third, fourth, seconds = struct.unpack_from("4s5B", body)
        if code == b"COLL":
            self.note(time_ms, NoteKind.COLLISION, *_keys(first, second))
        elif code == b"PENA" and first in f1.PENALTIES and third < f1.CARS:
            self._penalty(time_ms, first, second, _keys(third, fourth), seconds)
        elif code == b"FLBK":
            to_ms = clock_ms(1000 * struct.unpack_from("<8xf", body)[0])
            self.note(to_ms, NoteKind.FLASHBACK)
        elif code == b"LGOT" and self._flag() is NoteKind.RED_FLAG:
            self.note(time_ms, NoteKind.GREEN_FLAG)
        elif code == b"LGOT" and not self.laps:
            self.describe(start_ms=time_ms)
        elif code == b"SCAR" and first in (1, 2) and second in (0, 3):
            self._safety_car(time_ms, out=second == 0)
        elif code == b"RDFL":
            self.note(time_ms, NoteKind.RED_FLAG)
        elif code == b"CHQF":
            self.note(time_ms, NoteKind.CHEQUERED_FLAG)
        elif code == b"RTMT" and first < f1.CARS and not self._classified:
            self.car(str(first), ending=Ending.RETIRED)

    def _penalty(self, time_ms: int, kind: int, offence: int, cars: list[str], time_s: int) -> None:
        text = f1.PENALTIES[kind]
        text = f"{time_s} s {text}" if 0 < time_s < 255 and kind in (1, 4) else text
        text += f" for {f1.OFFENCES[offence]}" if offence in f1.OFFENCES else ""
        self.note(time_ms, NoteKind.PENALTY, *cars, text=text)
        # F1 23 has no event for a collision, and a later game's can be lost.
        if offence in f1.COLLISION_OFFENCES:
            self.note(time_ms, NoteKind.COLLISION, *cars, late_ms=3000)

    def _flag(self) -> NoteKind:
        flags = (note.kind for note in reversed(self.notes) if note.kind in _FLAGS)
        return next(flags, NoteKind.GREEN_FLAG)

    def _safety_car(self, time_ms: int, *, out: bool) -> None:
        if self._flag() is (NoteKind.GREEN_FLAG if out else NoteKind.SAFETY_CAR):
            self.note(time_ms, NoteKind.SAFETY_CAR if out else NoteKind.GREEN_FLAG)

    def _size_cars(self, *, formula_2: bool) -> None:
        length_mm, width_mm = _SIZES_MM[formula_2]
        if self.car("0").length_mm != length_mm:
            for index in range(f1.CARS):
                self.car(str(index), length_mm=length_mm, width_mm=width_mm)

    def _read_lap_data(self, time_ms: int, cars: NDArray[np.void]) -> None:
        if self.source.start_ms is None and self.source.session.is_race and not self._forming_up:
            racing = (cars["lap"] == 1) & (cars["place"] == 1) & (cars["current_ms"] > 0)
            if racing.any():
                self.describe(start_ms=clock_ms(time_ms - int(cars["current_ms"][racing][0])))
        changing = ("last_ms", "place", "lap", "pit", "invalid", "status")
        standing = b"".join(cars[name].tobytes() for name in changing)
        if standing == self._standing:
            return
        self._standing = standing
        for index, values in enumerate(cars.tolist()):
            last_ms, current_ms, place, lap, pit, invalid, grid, status = values
            if not place or status == f1.INACTIVE:
                continue
            key, done = str(index), max(lap - 1, 0)
            if pit:
                self._in_pits.add((key, lap))
            if invalid:
                self._invalid.add((key, lap))
            if self.car(key).ending is Ending.FINISHED and status == f1.FINISHED:
                self.car(key, place=place)
                continue
            if self.end_of_lap_ms(key, done) is None and current_ms <= time_ms:
                self._lap(key, done, last_ms, time_ms - current_ms)
            began_ms = self.end_of_lap_ms(key, done)
            # At the flag, the lap's number need not go up.
            if status == f1.FINISHED and began_ms is not None and time_ms - began_ms > last_ms / 2:
                done = lap
                self._lap(key, done, last_ms, min(began_ms + last_ms, time_ms))
            self.car(key, place=place, laps=done, grid=grid or None, ending=f1.ENDINGS.get(status))

    def _lap(self, key: str, number: int, lap_ms: int, end_ms: int | None, **more: object) -> None:
        lap = (key, number)
        seen = {"valid": lap not in self._invalid} if lap not in self.laps else {}
        seen |= {"pit_lane": True} if lap in self._in_pits else {}
        self.lap(key, number, lap_ms=lap_ms, end_ms=end_ms, **(seen | more))

    def _record(self, kind: int) -> np.dtype[np.void]:
        fixed = {f1.MOTION: f1.MOTION_CAR, f1.TELEMETRY: f1.TELEMETRY_CAR}
        return fixed.get(kind, self.layout.lap_car)

    def _fields(self, kind: int, time_ms: NDArray[np.int64]) -> dict[str, Floats]:
        """Return each field by time and car, from the latest fresh packet, or else NaN."""
        record = self._record(kind)
        kept = {-(2**40): bytes(f1.CARS * record.itemsize)} | self._packets[kind]
        times = np.array(sorted(kept))
        rows = np.searchsorted(times, time_ms, "right") - 1
        cars = np.frombuffer(b"".join(kept[at] for at in times[rows].tolist()), record)
        fresh = (time_ms - times[rows] <= _FRESH_MS)[:, None]
        return {
            name: np.where(fresh, cars[name].reshape(-1, f1.CARS).astype(float), np.nan)
            for name in record.names or ()
        }

    def _channels(self, time_ms: NDArray[np.int64]) -> dict[str, Floats]:
        motion, lap, car = (self._fields(kind, time_ms) for kind in self._packets)
        unused = (lap["place"] == 0) | (lap["status"] == f1.INACTIVE)
        level = np.hypot(motion["forward_x"], motion["forward_z"])
        speed_mmps = 1000 * np.hypot(motion["velocity_x"], motion["velocity_z"])
        # The game's y is up, so seen from above its z is a quarter turn clockwise from its x.
        return {
            "x_mm": np.where(unused, np.nan, 1000 * motion["x"]),
            "y_mm": -1000 * motion["z"],
            "heading_x": UNIT * motion["forward_x"] / level,
            "heading_y": -UNIT * motion["forward_z"] / level,
            "speed_mmps": np.where(speed_mmps < MAX_SPEED_MMPS, speed_mmps, np.nan),
            "throttle": UNIT * car["throttle"].clip(0, 1),
            "brake": UNIT * car["brake"].clip(0, 1),
            "steer": UNIT * car["steer"].clip(-1, 1),
            "gear": car["gear"],
            "rpm": car["rpm"],
            "lap": lap["lap"],
            "place": lap["place"],
            "in_pits": np.sign(lap["pit"]),
        }


def _keys(*indexes: int) -> list[str]:
    return [str(index) for index in dict.fromkeys(indexes) if index < f1.CARS]


def _each_car(record: struct.Struct, body: bytes) -> list[tuple[str, tuple[Any, ...]]]:
    """Read the records that follow a count. A car in use can lie beyond that count."""
    (records,) = struct.unpack_from(f"x{f1.CARS * record.size}s", body)
    return [(str(index), values) for index, values in enumerate(record.iter_unpack(records))]
