"""A small made-up recording: three cars that race three laps of an oval, from a standing start."""

import attrs
import numpy as np

from racereferee.domain.race.recorded import Accuracy, Note, NoteKind, RecordedCar, Source
from racereferee.races.recordings import LiveRecording
from racereferee.replay.log.store import Store
from racereferee.replay.telemetry.recording import UNIT, Recording, Samples

ACCURACIES = {
    "line": Accuracy(rate_hz=4, error_m=2, lateral=False, heading=False),
    "coarse": Accuracy(rate_hz=4, error_m=0.5, lateral=True, heading=True),
    "fine": Accuracy(rate_hz=10, error_m=0.02, lateral=True, heading=True),
}
KEYS = {"Ann": "76561198000000001", "Bob": "76561198000000002", "Cy": "76561198000000003"}
"""A game may know a car by its player's id."""
GAP_S = (30, 38)
"""Cy has no samples in this time."""


def circling(grade):
    """Ann leads. Bob passes Cy early on, and the game reports a collision between them."""
    accuracy, samples = ACCURACIES[grade], {}
    time_s = np.arange(-5, 75, 1 / accuracy.rate_hz)
    moving_s = np.maximum(time_s, 0)
    run_s = moving_s - 2 * (1 - np.exp(-moving_s / 2))
    for name, grid_m, mps, lane_m in (("Ann", 8, 32, 0), ("Bob", 32, 31, 3), ("Cy", 16, 29, -3)):
        turn = (mps * run_s - grid_m) / 100
        wide_m = lane_m * accuracy.lateral
        east, north = (120 + wide_m) * np.cos(turn), (80 + wide_m) * np.sin(turn)
        channels = {"x_mm": 1000 * east, "y_mm": 1000 * north}
        if accuracy.heading:
            heading = np.arctan2(80 * np.cos(turn), -120 * np.sin(turn))
            channels |= {"heading_x": UNIT * np.cos(heading), "heading_y": UNIT * np.sin(heading)}
        whole = {channel: np.rint(one).astype(np.int64) for channel, one in channels.items()}
        lost = (name == "Cy") & (time_s > GAP_S[0]) & (time_s < GAP_S[1])
        samples[KEYS[name]] = Samples(np.rint(time_s * 1000).astype(np.int64), whole).where(~lost)
    return Recording(
        source=Source(kind="Oval Racer", accuracy=accuracy, start_ms=0, laps=3),
        cars=tuple(RecordedCar(key=key, driver=name, player_id=key) for name, key in KEYS.items()),
        samples=samples,
        notes=(Note(time_ms=10_000, kind=NoteKind.COLLISION, cars=(KEYS["Bob"], KEYS["Cy"])),),
    )


def between(recording, from_s, to_s):
    """Return the part of a recording that arrives in a span of time."""
    samples = {
        key: own.where((own.time_ms >= from_s * 1000) & (own.time_ms < to_s * 1000))
        for key, own in recording.samples.items()
    }
    notes = tuple(one for one in recording.notes if from_s <= one.time_ms / 1000 < to_s)
    return attrs.evolve(recording, samples=samples, notes=notes)


def record(referee, race, recording):
    with Store(referee.store, create=True) as store:
        live = LiveRecording.begin(store, race, recording.source)
        live.add(recording)
        live.close()
