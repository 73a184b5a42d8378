"""A simple driver for any engine's car: a bot, or a stand-in for a what-if."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from racereferee.domain.inputs import PEDAL_STEPS, STEER_STEPS
from racereferee.domain.setup.vehicle import Vehicle
from racereferee.physics.block import InputArray
from racereferee.physics.engine import ByDistance
from racereferee.physics.marshals import Car
from racereferee.physics.road import Road

_AIM_M, _AIM_S, _PEDAL_PER_MPS, _FASTEST_MPS = 5.0, 0.35, 0.5, 150.0


class Chauffeur:
    """Steers at a point ahead, and works the pedals toward a speed."""

    def __init__(self, road: Road, vehicle: Vehicle, car: Callable[[], Car]) -> None:
        self._road, self._body, self._car = road, vehicle.base.body, car

    def steer(self, record: InputArray, offset_m: ByDistance) -> None:
        car, body = self._car(), self._body
        aim_m = car.distance_m + _AIM_M + _AIM_S * car.speed_mps
        x_m, y_m = self._road.point_at(aim_m, offset_m(aim_m))
        east_m, north_m = x_m - car.x_m, y_m - car.y_m
        right_rad = math.remainder(car.heading_rad - math.atan2(north_m, east_m), math.tau)
        wheels_rad = math.atan2(
            2 * body.wheelbase_m * math.sin(right_rad), math.hypot(east_m, north_m)
        )
        steer = min(max(wheels_rad / math.radians(body.steering_lock_deg), -1), 1)
        record[0] = round(steer * STEER_STEPS) % 256

    def keep_speed(self, record: InputArray, speed_mps: ByDistance) -> None:
        car = self._car()
        pedal = _PEDAL_PER_MPS * (speed_mps(car.distance_m + 0.2 * car.speed_mps) - car.speed_mps)
        record[1:3] = [round(min(max(one, 0), 1) * PEDAL_STEPS) for one in (pedal, -pedal)]


@lru_cache(maxsize=64)
def speed_plan(road: Road, grip_mps2: float) -> ByDistance:
    """Return the speed at each distance from which a car can still brake for every bend."""
    squares = (
        grip_mps2 / np.maximum(abs(road.curvature_per_m), grip_mps2 / _FASTEST_MPS**2)
    ).tolist()
    for _ in range(2):
        squares[-1] = squares[0] if road.closed else squares[-1]
        for at in reversed(range(road.stations)):
            squares[at] = min(squares[at], squares[at + 1] + 2 * grip_mps2 * road.spacing_m)
    along_m, speeds_mps = road.along_m, np.sqrt(squares)
    return lambda distance_m: float(np.interp(road.on_lap_m(distance_m), along_m, speeds_mps))
