"""Nitrous: bursts from a bottle, and the three ways that the bottle fills."""

from enum import IntEnum

from racereferee.domain.inputs import Button
from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.compiled import kernel
from racereferee.physics.v1.kernels.maths import FRAME_S, has_bit, least, most

_BAR_TRICKLE = 0.02
_BAR_EARNED = 0.25
"""Seconds of nitrous per second spent in a slipstream or a slide."""


class Refill(IntEnum):
    VICTORY = 1
    PICKUP = 2
    CHARGE_BAR = 3


@kernel
def refill_nitrous(car: Car, occasion: Refill) -> None:
    if car.recharge == occasion:
        car.nitrous_s = car.nitrous_capacity_s


@kernel
def burn_nitrous(car: Car) -> float:
    """Run this frame's share of a burst, and return what it multiplies the drive by."""
    if car.burst_s <= 0.0 and has_bit(car.pressed, Button.NITROUS.value):
        car.burst_s = least(car.nitrous_burst_s, car.nitrous_s)
        car.nitrous_s -= car.burst_s
    if car.burst_s > 0.0:
        # The last frame of a burst is paid for in part, so tapping the button gains nothing.
        paid_share = least(car.burst_s / FRAME_S, 1.0)
        car.burst_s = most(car.burst_s - FRAME_S, 0.0)
        return 1.0 + (car.nitrous_multiplier - 1.0) * paid_share
    if car.recharge == Refill.CHARGE_BAR and car.speed_mps > 10.0:
        earned = most(car.wake, 1.0 if car.slide else 0.0)
        charge_s = (_BAR_TRICKLE + _BAR_EARNED * earned) * FRAME_S
        car.nitrous_s = least(car.nitrous_s + charge_s, car.nitrous_capacity_s)
    return 1.0
