"""A made-up race with known incidents, and no engine. A seed gives the same samples everywhere.

On lap 2 Dev passes Cleo with 10 cm to spare. On lap 3 Ben runs into the back of Ada, who spins.
On lap 4 Eva stops for good, and Finn slows to pass her.
"""

from functools import cache

import attrs
import numpy as np

from racereferee.domain.race.recorded import Accuracy, RecordedCar, Source
from racereferee.domain.setup.track import Point, Track
from racereferee.physics.road import road_for
from racereferee.races.recordings import LiveRecording
from racereferee.replay.log.store import Store
from racereferee.replay.telemetry.detector.series import between, unit, whole
from racereferee.replay.telemetry.recording import UNIT, Recording, Samples

FINE = Accuracy(rate_hz=30, error_m=0.02, lateral=True, heading=True)
COARSE = Accuracy(rate_hz=2, error_m=0.02, lateral=True, heading=True)
LINE = Accuracy(rate_hz=3.75, error_m=5, lateral=False, heading=False)
NAMES = ADA, BEN, CLEO, DEV, EVA, FINN = ("Ada", "Ben", "Cleo", "Dev", "Eva", "Finn")
LAPS, CONTACT_MS = 5, 72_000
START_MS = 1_719_752_400_000
"""13:00 UTC."""
_HZ, _GRID_S, _RACE_S = 30, 12, 195
_LENGTH_M, _WIDTH_M = 4.6, 2.0
_SPEEDS_MPS = {
    ADA: [(72, 30), (72.001, 35), (73, 30), (76, 6), (78, 6), (82, 30)],
    BEN: [(68, 30), (70, 36), (72, 36), (72.001, 31), (73, 22), (76, 30)],
    DEV: [(36, 30), (38, 34), (58, 34), (60, 30)],
    EVA: [(112, 30), (117, 0)],
    FINN: [(114, 30), (116, 18), (120, 18), (122, 30)],
}
_OFFSETS_M = {BEN: [(73, 0), (74.5, 3.5), (85, 3.5), (88, 0)], CLEO: [(0, -2.1)], FINN: [(0, 3)]}
_SPIN = [(73, 1, 0), (74, 0, 1), (75, -1, 0), (77, -1, 0), (78, 0, -1), (79, 1, 0)]
"""Ada's heading, as its parts along the road and to the left of it."""


def _oval():
    """Return two straights of 300 m, joined by half circles that are drawn without trigonometry."""
    share = np.arange(-20, 20) / 20
    bend = zip(60 * (1 - share**2) / (1 + share**2), 120 * share / (1 + share**2), strict=True)
    half = [(x, -60.0) for x in range(-150, 150, 5)] + [(150 + x, y) for x, y in bend]
    places = [(side * x, side * y) for side in (1, -1) for x, y in half]
    points = (Point(round(x + 150.0, 3), round(y + 60.0, 3), 6.0, 6.0) for x, y in places)
    return Track(id="oval", name="the Oval", points=tuple(points))


TRACK = _oval()


def _scripted(time_s, script):
    times_s, *columns = np.array(script, float).T
    return [between(time_s, times_s, column) for column in columns]


@cache
def _distances_m():
    time_s = np.arange(-_GRID_S * _HZ, _RACE_S * _HZ) / _HZ
    found = {}
    for place, name in enumerate(NAMES):
        away_s = 0.72 * place + 2 * (place > 1)
        script = [(away_s, 0), (away_s + 5, 30), *_SPEEDS_MPS.get(name, [])]
        (speed_mps,) = _scripted(time_s, script)
        found[name] = np.cumsum(whole(1000 * speed_mps / _HZ)) / 1000 - 8 * (place + 1)
    row = (_GRID_S + CONTACT_MS // 1000) * _HZ
    found[BEN] += found[ADA][row] - found[BEN][row] - _LENGTH_M
    return time_s, found


def recording(accuracy=FINE, seed=1, notes=()):
    """Return the race as a source with this accuracy would record it. Cars are numbered from 1."""
    road, random = road_for(TRACK), np.random.RandomState(seed)
    all_s, distances_m = _distances_m()
    rows = slice(None, None, round(_HZ / accuracy.rate_hz))
    time_s, samples = all_s[rows], {}
    for number, name in enumerate(NAMES, start=1):
        x_m, y_m, east, north = (
            between(distances_m[name][rows] % road.length_m, road.along_m, one)
            for one in (road.x_m, road.y_m, road.tangent_x, road.tangent_y)
        )
        right_m = _scripted(time_s, _OFFSETS_M.get(name, [(0, 0)]))[0] * accuracy.lateral
        noise_mm = random.randint(-35, 36, (2, len(time_s)))
        channels = {
            "x_mm": whole(1000 * (x_m + north * right_m)) + noise_mm[0],
            "y_mm": whole(1000 * (y_m - east * right_m)) + noise_mm[1],
        }
        if accuracy.heading:
            ahead, left = unit(*_scripted(time_s, _SPIN if name == ADA else _SPIN[:1]))
            channels["heading_x"] = whole(UNIT * (east * ahead - north * left))
            channels["heading_y"] = whole(UNIT * (north * ahead + east * left))
        samples[str(number)] = Samples(START_MS + whole(1000 * time_s), channels)
    size = {"length_mm": round(1000 * _LENGTH_M), "width_mm": round(1000 * _WIDTH_M)}
    return Recording(
        source=Source(kind="made up", accuracy=accuracy, utc=True, start_ms=START_MS, laps=LAPS),
        cars=tuple(
            RecordedCar(key=key, driver=name, number=int(key), **size)
            for key, name in zip(samples, NAMES, strict=True)
        ),
        samples=samples,
        notes=tuple(notes),
    )


def without(whole_recording, name, from_ms, to_ms):
    """Return a recording that lacks one car between two times since the start."""
    own = whole_recording.samples[key := str(NAMES.index(name) + 1)]
    kept = own.where((own.time_ms < START_MS + from_ms) | (own.time_ms > START_MS + to_ms))
    return attrs.evolve(whole_recording, samples={**whole_recording.samples, key: kept})


def store(referee, race, whole_recording):
    """Put a recording into a store as a race, as the recorder does."""
    with Store(referee.store, create=True) as opened:
        live = LiveRecording.begin(opened, race, whole_recording.source)
        live.add(attrs.evolve(whole_recording, source=None))
        live.close()
