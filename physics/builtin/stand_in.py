"""A stand-in driver, which follows a given line or speed with a bot's steering and pedals."""

import math

import numpy as np

from racereferee.domain.inputs import PEDAL_STEPS, STEER_STEPS
from racereferee.physics.block import InputArray
from racereferee.physics.bots.controls import pedal, turn
from racereferee.physics.bots.state import Bot
from racereferee.physics.engine import ByDistance
from racereferee.physics.road import Road
from racereferee.physics.v1.kernels.car import Car

_AIM_M, _AIM_S = 4.0, 0.3


class BotStandIn:
    """A `StandIn` for one car of physics 1."""

    def __init__(self, road: Road, car: Car) -> None:
        self._road, self._car = road, car
        self._bot = Bot(np.zeros(len(Bot.FIELDS) * Bot.STRIDE).data, 0)
        self._bot.power = 1.0

    def steer(self, record: InputArray, offset_m: ByDistance) -> None:
        car = self._car
        aim_m = car.distance_m + _AIM_M + _AIM_S * car.speed_mps
        x_m, y_m = self._road.point_at(aim_m, offset_m(aim_m))
        east_m, north_m = x_m - car.x_m, y_m - car.y_m
        # From the way the car is going, which in a corner is not quite the way it points.
        east, north = car.heading_x + car.velocity_x_mps, car.heading_y + car.velocity_y_mps
        left_m = (north_m * east - east_m * north) / max(math.hypot(east, north), 0.1)
        turn(self._bot, car, 2 * left_m / max(east_m**2 + north_m**2, 1.0))
        record[0] = round(-self._bot.steer * STEER_STEPS) % 256

    def keep_speed(self, record: InputArray, speed_mps: ByDistance) -> None:
        car = self._car
        ahead_m = 1.0 + 0.15 * car.speed_mps
        wanted_mps2 = (speed_mps(car.distance_m + ahead_m) ** 2 - car.speed_mps**2) / (2 * ahead_m)
        pedal(self._bot, car, wanted_mps2)
        record[1:3] = round(self._bot.throttle * PEDAL_STEPS), round(self._bot.brake * PEDAL_STEPS)
