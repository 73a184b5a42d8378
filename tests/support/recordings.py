"""Recordings with a known truth: our own races, as a game or a logger might have sampled them."""

import numpy as np

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.race.recorded import Accuracy, RecordedCar, Source
from racereferee.races.archive import Archive
from racereferee.races.replays import frames_in
from racereferee.replay.progress import unreported
from racereferee.replay.telemetry.recording import UNIT, Recording, Samples

_PEDALS = ("throttle", "brake", "steer")


def reduced(referee, race, hz, noise_m, seed=0, heading=True, pedals=False, lap=False):
    """Sample a physics race `hz` times a second, with noise. Its clock has 0 at the start.

    The cars are in the race's own order, and each one's key is its driver's name.
    """
    with Archive(referee.store).log_of(race) as log:
        replay = frames_in(log, unreported)
        frames = replay.sample_all(("x_m", "y_m", "heading_x", "heading_y", "laps", *_PEDALS))
    rows = np.unique(np.arange(0, frames.frame_count - 0.5, FRAMES_PER_SECOND / hz).round())
    rows, random = rows.astype(int), np.random.default_rng(seed)
    time_ms = _whole((rows + 1 - frames.bodies[0].release_frame) * 1000 / FRAMES_PER_SECOND)
    units = ("heading_x", "heading_y") * heading + _PEDALS * pedals
    cars, samples = [], {}
    for car, entry in enumerate(replay.engine.setup.entries):
        channels = {name: _whole(frames[name][rows, car] * UNIT) for name in units}
        for axis in "xy":
            noisy_m = frames[f"{axis}_m"][rows, car] + random.normal(0, noise_m, len(rows))
            channels[f"{axis}_mm"] = _whole(noisy_m * 1000)
        if lap:
            channels["lap"] = _whole(frames["laps"][rows, car] + 1)
        body = frames.bodies[car]
        size = {"length_mm": round(body.length_m * 1000), "width_mm": round(body.width_m * 1000)}
        cars.append(RecordedCar(key=entry.name, driver=entry.name, **size))
        samples[entry.name] = Samples(time_ms, channels)
    accuracy = Accuracy(rate_hz=hz, error_m=noise_m, lateral=True, heading=heading)
    source = Source(kind="positions table", accuracy=accuracy)
    return Recording(source=source, cars=tuple(cars), samples=samples)


def _whole(values):
    return np.rint(values).astype(np.int64)
