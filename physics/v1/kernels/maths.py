"""Arithmetic that rounds alike on every machine, and the step's only random numbers."""

import math
from enum import IntEnum

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.lanes import whole

FRAME_S = 1.0 / FRAMES_PER_SECOND
FRAME_MS = 1000.0 / FRAMES_PER_SECOND
TINY = 1e-9
"""Keeps a divisor away from zero."""


class Purpose(IntEnum):
    """What a random draw is for, so that no two uses share one."""

    DIRTY_AIR = 1
    PIT_WINDOW = 2
    BRAKE_FAILURE = 3
    GEARBOX_SEIZURE = 4
    LOST_PART = 5
    STEERING_PULL = 6
    BOT_MISTAKE = 7
    BOT_REACTION = 8
    BOT_CHARACTER = 9
    BOT_MOOD = 10
    POWER_UP = 11
    TRAFFIC = 12


@kernel
def least(one: float, other: float) -> float:
    """Return `min` in one machine instruction; numba's own also looks for NaN."""
    return one if one < other else other


@kernel
def most(one: float, other: float) -> float:
    return one if one > other else other


@kernel
def clamp(value: float, low: float, high: float) -> float:
    return least(most(value, low), high)


@kernel
def lerp(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


@kernel
def ramp(value: float, zero_at: float, one_at: float) -> float:
    """Return 0 at `zero_at`, rising evenly to 1 at `one_at`, and flat beyond both."""
    return clamp((value - zero_at) / (one_at - zero_at), 0.0, 1.0)


@kernel
def sign(value: float) -> float:
    return -1.0 if value < 0.0 else 1.0


@kernel
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@kernel
def nearest(value: float) -> float:
    return float(math.floor(value + 0.5))


@kernel
def has_bit(bits: float, bit: int) -> bool:
    return whole(bits) & bit != 0


@kernel
def with_bit(bits: float, bit: int) -> float:
    return float(int(bits) | bit)


@kernel
def _mix(bits: int) -> int:
    # 32-bit values and 31-bit multipliers keep every product inside a signed 64-bit integer.
    bits &= 0xFFFFFFFF
    bits = (bits ^ bits >> 16) * 0x21F0AAAD & 0xFFFFFFFF
    bits = (bits ^ bits >> 15) * 0x735A2D97 & 0xFFFFFFFF
    return bits ^ bits >> 15


@subroutine
def chance(seed: float, moment: float, car_index: float, purpose: Purpose) -> float:
    """Return a random number from 0 up to 1. It depends only on the arguments."""
    key = _mix(int(seed) + 0x3C6EF372) + int(car_index) * 256 + purpose.value
    return _mix(_mix(key) + int(moment)) / 4294967296.0


def tan_degrees(degrees: float) -> float:
    """Return the tangent of up to 80 degrees, by Lambert's continued fraction and no C library."""
    radians = degrees * (math.pi / 180)
    tail = 0.0
    for odd in range(25, 1, -2):
        tail = radians * radians / (odd - tail)
    return radians / (1.0 - tail)


def frames_in(seconds: float) -> int:
    return math.floor(seconds * FRAMES_PER_SECOND + 0.5)
