"""One session of Competizione: what the updates of its cars add to its recording."""

import cmath
import math
import statistics
from collections import deque
from typing import NamedTuple

from racereferee.domain.race.recorded import Source
from racereferee.domain.race.timesheet import Ending
from racereferee.files.packets.capture import Capture
from racereferee.files.packets.decoder import STRAGGLE_MS, Fields
from racereferee.replay.telemetry.recording import MAX_SPAN_MS, UNIT

INTERVAL_MS = 50
"""Between the updates that are asked for."""
_PIT_LANE = 2
_YAWS = [(sign, turn) for sign in (-1, 1) for turn in (-1j, 1, 1j, -1)]
"""Where a yaw of 0 may point and which way it may turn, which the protocol leaves unsaid."""


class _Lap(NamedTuple):
    time_ms: int | None
    valid: bool
    pit_lane: bool
    sectors_ms: tuple[int, ...]


class _CarClock:
    """Times a car's updates by its own lap timer, where a tick is lost or out of order."""

    def __init__(self) -> None:
        self.position = 0j
        self.laps = self._lap_ms = -1
        self._lap_starts_ms = deque[int](maxlen=5)

    def time_of(self, tick_ms: int, laps: int, lap_ms: int, last_ms: int) -> int | None:
        """Return None for an update that is older than the last."""
        starts = self._lap_starts_ms
        same_lap, since_ms = laps == self.laps, lap_ms - self._lap_ms
        if laps == self.laps - 1 or (same_lap and -STRAGGLE_MS < since_ms < 0):
            return None
        if laps == self.laps + 1:
            starts.extend([starts.popleft() + last_ms for _ in range(len(starts))])
        if (same_lap and not since_ms) or (starts and abs(starts[-1] + lap_ms - tick_ms) > 1000):
            starts.clear()
        self.laps, self._lap_ms = laps, lap_ms
        starts.append(tick_ms - lap_ms)
        own_ms = statistics.median_high(starts) + lap_ms
        return own_ms if abs(own_ms - tick_ms) > INTERVAL_MS / 2 else tick_ms


class AccSession(Capture):
    """A car's key is its index."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._clocks: dict[str, _CarClock] = {}
        self._latest: dict[str, bytes] = {}
        self._agreement = dict.fromkeys(_YAWS, 0.0)

    def read_car(self, datagram: bytes, tick_ms: int) -> bool:
        """Read an update. Return False if it holds angles where the position should be."""
        fields = Fields(datagram)
        index, gear, x, y, yaw, where, kph, place, laps = fields.read("H3xB3fBHH8xH4x")
        _, last, current = (_lap(fields) for _ in range(3))
        if max(abs(x), abs(y)) <= math.pi:
            return bool(kph < 100)
        if not math.isfinite(x + y + yaw) or (kph and self._latest.get(str(index)) == datagram):
            return True
        car = self.car(str(index))
        clock, self._latest[car.key] = self._clocks.setdefault(car.key, _CarClock()), datagram
        time_ms = clock.time_of(tick_ms, laps, current.time_ms or 0, last.time_ms or 0)
        if time_ms is None:
            return True
        # The game's axes are left-handed as seen from above.
        position = complex(x, -y)
        heading = UNIT * self._heading(yaw, position - clock.position)
        clock.position = position
        self.sample(
            car.key,
            time_ms,
            x_mm=1000 * position.real,
            y_mm=1000 * position.imag,
            heading_x=heading.real,
            heading_y=heading.imag,
            speed_mmps=kph / 0.0036,
            gear=gear - 2,
            lap=laps + 1,
            place=place or math.nan,
            in_pits=where == _PIT_LANE,
        )
        ending = car.ending if self.ends_ms else None
        if (car.place, car.laps, car.ending) != (place or None, laps, ending):
            start_ms = self.source.start_ms
            on_grid = car.place is None and start_ms is not None and tick_ms < start_ms + 1000
            grid = (place or None) if on_grid else car.grid
            self.car(car.key, place=place or None, laps=laps, grid=grid, ending=ending)
        known = self.laps.get((car.key, laps))
        if last.time_ms and (known is None or known.lap_ms != last.time_ms):
            # After the flag, the lap timer can stand at the last lap's time.
            running_ms = 0 if current.time_ms == last.time_ms else current.time_ms or 0
            end_ms = known.end_ms if known else time_ms - running_ms
            facts = {"valid": last.valid, "pit_lane": last.pit_lane, "sectors_ms": last.sectors_ms}
            self.lap(car.key, laps, lap_ms=last.time_ms, end_ms=end_ms, **facts)
        return True

    def finish(self) -> None:
        """Say how long the race was, and who took the flag behind its winner."""
        winner = next((car for car in self.cars.values() if car.place == 1), None)
        flag_ms = winner and self.end_of_lap_ms(winner.key, winner.laps or 0)
        if winner and flag_ms and self.source.session.is_race:
            self.describe(laps=winner.laps)
            for car in list(self.cars.values()):
                flagged = (self.end_of_lap_ms(car.key, car.laps or 0) or 0) >= flag_ms
                self.car(car.key, ending=Ending.FINISHED if flagged else Ending.RETIRED)

    def _heading(self, yaw: float, travel: complex) -> complex:
        """Read a yaw in the way that has agreed best with where the cars went."""
        ways = {(sign, turn): turn * cmath.rect(1, sign * yaw) for sign, turn in _YAWS}
        if abs(travel) < 30:
            for way, heading in ways.items():
                self._agreement[way] += (travel * heading.conjugate()).real
        return ways[max(_YAWS, key=self._agreement.__getitem__)]


def _lap(fields: Fields) -> _Lap:
    """Read a lap. The largest number stands for a time that there is not."""
    time_ms, count = fields.read("i4xB")
    *sectors_ms, invalid, out_lap, in_lap = fields.read(f"{count}i?x??")
    timed = all(0 < one < MAX_SPAN_MS for one in sectors_ms) and count <= 3
    known_ms = time_ms if 0 <= time_ms < MAX_SPAN_MS else None
    return _Lap(known_ms, not invalid, out_lap or in_lap, tuple(sectors_ms) if timed else ())
