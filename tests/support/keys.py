"""A driver with four on-off keys and a person's delay."""

import math
from collections import deque

from racereferee import Inputs

REACTION_FRAMES = 12
"""200 ms."""
_REACTION_S = REACTION_FRAMES / 60
_CORNERING_MPS2, _BRAKING_MPS2 = 11.0, 9.0
_DEAD_ZONE_RAD = 0.05


def keys_for(view):
    """The arrow keys to hold. Like a person, it allows for the turn that the car is already in."""
    if not view.started:
        return set()
    speed_mps = max(view.speed_mps, 0.0)
    aim = view.road_ahead(8.0 + 0.6 * speed_mps)
    error_rad = math.atan2(aim.right_m, aim.ahead_m) - view.yaw_rate_rps * (_REACTION_S + 0.1)
    safe_mps = min(
        math.sqrt(
            _CORNERING_MPS2 / max(abs(view.road_ahead(ahead_m).curvature_per_m), 1e-4)
            + 2 * _BRAKING_MPS2 * max(ahead_m - speed_mps * _REACTION_S, 0.0)
        )
        for ahead_m in range(0, 30 + int(speed_mps**2 / (2 * _BRAKING_MPS2)), 5)
    )
    held = {
        "ArrowLeft": error_rad < -_DEAD_ZONE_RAD,
        "ArrowRight": error_rad > _DEAD_ZONE_RAD,
        "ArrowUp": speed_mps < safe_mps,
        "ArrowDown": speed_mps > safe_mps + 2.0,
    }
    return {key for key, down in held.items() if down}


def late_keyboard_driver():
    """Each choice reaches the car 200 ms after the view that it was made on."""
    on_the_way = deque([set()] * REACTION_FRAMES)

    def drive(view):
        on_the_way.append(keys_for(view))
        keys = on_the_way.popleft()
        return Inputs(
            steer=("ArrowRight" in keys) - ("ArrowLeft" in keys),
            throttle=int("ArrowUp" in keys),
            brake=int("ArrowDown" in keys),
        )

    return drive
