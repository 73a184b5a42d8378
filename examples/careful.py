"""A driver that follows the centre line and brakes in time for each corner.

referee run --driver examples/careful.py:drive --bots 3
"""

import math

from racereferee import DriverView, Inputs

CORNERING_MPS2 = 9.0
BRAKING_MPS2 = 7.0


def safe_speed_mps(view: DriverView) -> float:
    """The fastest that still lets the car slow down for every bend within its stopping distance."""
    speeds = []
    for distance_m in range(0, 30 + int(view.speed_mps**2 / (2 * BRAKING_MPS2)), 8):
        curvature = max(abs(view.road_ahead(distance_m).curvature_per_m), 1e-4)
        speeds.append(math.sqrt(CORNERING_MPS2 / curvature + 2 * BRAKING_MPS2 * distance_m))
    return min(speeds)


def drive(view: DriverView) -> Inputs:
    if not view.started:
        return Inputs(brake=1.0)
    aim = view.road_ahead(6.0 + 0.4 * view.speed_mps)
    spare_mps = safe_speed_mps(view) - view.speed_mps
    return Inputs(
        steer=min(max(2.0 * math.atan2(aim.right_m, aim.ahead_m), -1.0), 1.0),
        throttle=min(max(spare_mps / 3, 0.0), 1.0),
        brake=min(max(-spare_mps / 3, 0.0), 1.0),
    )
