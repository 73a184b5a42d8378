"""A toy engine: slot cars, each held to its own lane. It has the five verbs and nothing more."""

import hashlib
import math

import numpy as np

from racereferee.domain.observations import NO_CAR, Observation, OrderKind, Retirement, Seen
from racereferee.physics.block import Block
from racereferee.physics.engine import Engine

RUNNING, FINISHED, RETIRED = range(3)
MM_PER_FRAME_AT_FULL_THROTTLE = 1020


class SlotCars(Engine):
    def __init__(self, setup):
        super().__init__(setup)
        self.lap_mm, self.start = int(self.road.length_m * 1000), setup.ruleset.countdown_s * 60
        self.clock = np.zeros(3, np.int64)  # The frame, the last hash, and 1 once it is over.
        self.cars = np.zeros((len(setup.entries), 4), np.int64)  # mm, lap start, status, ordered

    frame = property(lambda self: int(self.clock[0]))
    over = property(lambda self: bool(self.clock[2]))

    def advance(self, inputs):
        hashes, seen = [], []
        for row in inputs:
            if self.over:
                break
            seen += self._step(row)
            self.clock[0] += 1
            self.clock[1] = int.from_bytes(hashlib.sha256(self.save() + row.tobytes()).digest()[:7])
            hashes.append(self.clock[1])
        return Block(inputs[: len(hashes)], np.array(hashes, np.uint64), seen)

    def _step(self, row):
        now_ms, laps = (self.frame + 1 - self.start) * 1000 // 60, self.setup.ruleset.laps

        def saw(kind, car=NO_CAR, lap=0, amount=0, detail=0):
            return Observation(self.frame, kind, car, lap, now_ms, 0, 0, amount, detail)

        if self.frame == self.start:
            yield from (saw(Seen.RACE_STARTED), saw(Seen.FINAL_LAP))
        for index, car in enumerate(self.cars if self.frame >= self.start else ()):
            before = int(car[0]) // self.lap_mm
            if car[2] == RUNNING and car[3]:
                car[2] = RETIRED
                yield saw(Seen.CAR_RETIRED, index, before + 1, detail=Retirement.ORDERED)
            if car[2] == RUNNING:
                car[0] += int(row[index, 1]) * MM_PER_FRAME_AT_FULL_THROTTLE // 255
            if (lap := int(car[0]) // self.lap_mm) > before:
                yield saw(Seen.LAP, index, lap, now_ms - int(car[1]))
                car[1] = now_ms
                if lap == laps:
                    car[2] = FINISHED
                    yield saw(Seen.CAR_FINISHED, index, lap)
        if self.cars[:, 2].all():
            self.clock[2] = 1
            yield saw(Seen.RACE_FINISHED)

    def order(self, order):
        if order.kind is OrderKind.RETIRE:
            self.cars[order.car, 3] = 1

    def save(self):
        return self.clock.tobytes() + self.cars.tobytes()

    def restore(self, saved):
        numbers = np.frombuffer(saved, np.int64)
        self.clock[:], self.cars.flat = numbers[:3], numbers[3:]

    def sample(self, channels):
        distances_m = self.cars[:, 0] / 1000
        here, ahead = (
            np.array([self.road.point_at(m + on_m, 2.5 * i) for i, m in enumerate(distances_m)])
            for on_m in (0, 1)
        )
        return {
            "x_m": here[:, 0],
            "y_m": here[:, 1],
            "heading_rad": [math.atan2(north, east) for east, north in ahead - here],
            "distance_m": distances_m,
        }
