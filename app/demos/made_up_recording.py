"""Makes up the positions table that a game might have recorded. It needs no engine."""

import csv
import math
import random
from collections.abc import Iterator
from pathlib import Path

import attrs
import numpy as np

from racereferee.domain.setup.shipped_tracks import shipped_track
from racereferee.physics.road import Road, road_for

VICTIM, CULPRIT = "Ada Brandt", "Ben Okafor"
LAPS = 3
_DRIVERS = (VICTIM, CULPRIT, "Cleo Marsh", "Dev Anand", "Eva Lindqvist", "Finn Doyle")
_HZ, _NOISE_M = 30, 0.01
_LENGTH_M, _WIDTH_M = 4.6, 2.0
_TOP_MPS, _CORNERING_MPS2, _BRAKING_MPS2, _POWER_MPS2 = 45.0, 9.0, 8.0, 5.0
_LATE_M = 35.0


@attrs.define
class _Car:
    driver: str
    distance_m: float
    offset_m: float
    pace: float
    speed_mps: float = 0.0
    change_mps2: float = 0.0
    slow_until_s: float = 0.0
    """After the contact, it takes a while to get going again."""


def write_recording(file: Path) -> None:
    """Write three laps of six cars. On the last, the second car brakes late and hits the leader."""
    road, noise = road_for(shipped_track("four-gates")), random.Random(1)
    with file.open("w", encoding="utf-8", newline="") as out:
        table = csv.writer(out)
        table.writerow(["time", "driver", "x", "y", "heading", "brake", "length", "width"])
        for time_s, car in _race(road):
            x_m, y_m = road.point_at(car.distance_m, car.offset_m)
            behind, ahead = (road.point_at(car.distance_m + on_m, car.offset_m) for on_m in (-2, 2))
            heading = math.degrees(math.atan2(ahead[1] - behind[1], ahead[0] - behind[0]))
            place = (f"{one + noise.gauss(0, _NOISE_M):.3f}" for one in (x_m, y_m))
            brake = f"{min(max(-car.change_mps2 / _BRAKING_MPS2, 0), 1):.2f}"
            sizes = _LENGTH_M, _WIDTH_M
            table.writerow([f"{time_s:.3f}", car.driver, *place, f"{heading:.1f}", brake, *sizes])


def _race(road: Road) -> Iterator[tuple[float, _Car]]:
    # The first two share a lane. The others start further back, and are a little slower.
    cars = [
        _Car(name, -8.0 - 9 * place, (0, 0, -2.5, 2.5)[place % 4], 1 - 0.03 * max(place - 1, 0))
        for place, name in enumerate(_DRIVERS)
    ]
    victim, culprit = cars[:2]
    usual_mps, touched = _speed_plan(road), False
    for step in range(-3 * _HZ, 10 * 60 * _HZ):
        time_s = step / _HZ
        for car in cars:
            yield time_s, car
        if min(car.distance_m for car in cars) > LAPS * road.length_m + 100:
            return
        late = not touched and culprit.distance_m > (LAPS - 0.75) * road.length_m
        for place, car in enumerate(cars):
            at_m = (car.distance_m - _LATE_M * (late and car is culprit)) % road.length_m
            wanted_mps = car.pace * float(np.interp(at_m, road.along_m, usual_mps))
            moving = time_s >= 0.4 * place
            _drive(car, (6.0 if time_s < car.slow_until_s else wanted_mps) * moving)
            if touched and car is victim:
                car.offset_m = min(car.offset_m + 3 / _HZ, 5.0)
        if not touched and victim.distance_m - culprit.distance_m <= _LENGTH_M:
            touched, victim.slow_until_s, culprit.slow_until_s = True, time_s + 4, time_s + 1.5
            culprit.distance_m = victim.distance_m - _LENGTH_M
            victim.speed_mps, culprit.speed_mps = culprit.speed_mps, victim.speed_mps


def _drive(car: _Car, wanted_mps: float) -> None:
    car.change_mps2 = min(max((wanted_mps - car.speed_mps) * 8, -_BRAKING_MPS2 * 1.1), _POWER_MPS2)
    car.speed_mps += car.change_mps2 / _HZ
    car.distance_m += car.speed_mps / _HZ


def _speed_plan(road: Road) -> list[float]:
    """Return the speed at each station: as fast as the bends allow, with room to brake for them."""
    bends = np.maximum(abs(road.curvature_per_m), 1e-6)
    speeds_mps: list[float] = np.minimum(np.sqrt(_CORNERING_MPS2 / bends), _TOP_MPS).tolist()
    for at in [*reversed(range(len(speeds_mps)))] * 2:
        ahead_mps = speeds_mps[(at + 1) % len(speeds_mps)]
        stop_mps = math.sqrt(ahead_mps**2 + 2 * _BRAKING_MPS2 * road.spacing_m)
        speeds_mps[at] = min(speeds_mps[at], stop_mps)
    return speeds_mps
