"""The air behind a car: less drag for the one following, and a shakier ride in corners."""

import math

from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.compiled import kernel
from racereferee.physics.v1.kernels.maths import Purpose, chance, most, ramp
from racereferee.physics.v1.kernels.world import Race

WAKE_REACH_M = 90.0
"""Between centres: the longest slipstream that a vehicle may have, plus a car's length."""
_SLOWEST_WAKE_MPS = 10.0
_FRAMES_PER_GUST = 8.0


@kernel
def wake_strength(car: Car, gap_m: float) -> float:
    """Return the slipstream, from 0 to 1, for a nose that is `gap_m` straight behind a tail."""
    even = ramp(gap_m, car.draft_start_m, car.draft_peak_m)
    return even + car.draft_curve * even * (1.0 - even)


@kernel
def drag_scale_in_wake(car: Car) -> float:
    """Return the share of its normal drag that the car has in its slipstream."""
    return 1.0 - car.draft_reduction * car.wake * car.drive_scale


@kernel
def follow_in_wake(follower: Car, leader: Car) -> None:
    east_m, north_m = leader.x_m - follower.x_m, leader.y_m - follower.y_m
    aside_m = abs(east_m * leader.heading_y - north_m * leader.heading_x)
    if aside_m > leader.half_width_m + 2.0 or leader.forward_mps < _SLOWEST_WAKE_MPS:
        return
    behind_m = east_m * leader.heading_x + north_m * leader.heading_y
    aligned = follower.heading_x * leader.heading_x + follower.heading_y * leader.heading_y
    if behind_m > leader.half_length_m and aligned > 0.8:
        centred = ramp(aside_m, leader.half_width_m + 2.0, leader.half_width_m)
        gap_m = behind_m - leader.half_length_m - follower.half_length_m
        follower.wake = most(follower.wake, centred * wake_strength(follower, gap_m))


@kernel
def buffet(race: Race, car: Car) -> float:
    """Return how dirty air is twisting the car, from -1 to 1."""
    gust = float(math.floor(race.frame / _FRAMES_PER_GUST))
    return car.wake * (2.0 * chance(race.seed, gust, car.index, Purpose.DIRTY_AIR) - 1.0)
