"""An entry in Python. It steers at a point ahead, and brakes for the tightest bend in sight."""

import math

from racereferee import DriverView, Inputs


def drive(view: DriverView) -> Inputs:
    aim = view.road_ahead(6 + 0.4 * view.speed_mps)
    in_sight_m = range(0, 20 + int(view.speed_mps**2 / 20), 10)
    tightest = max(abs(view.road_ahead(metres).curvature_per_m) for metres in in_sight_m)
    too_fast = not view.started or view.speed_mps**2 * tightest > 9
    steer = min(max(2 * math.atan2(aim.right_m, aim.ahead_m), -1), 1)
    return Inputs(steer=steer, throttle=0 if too_fast else 0.8, brake=0.8 if too_fast else 0)
