"""What a driver can do in one frame, and the four bytes that record it."""

from enum import IntEnum

import attrs

from racereferee.domain.errors import BadInputError

FRAMES_PER_SECOND = 60
STEER_STEPS = 127
PEDAL_STEPS = 255
INPUT_BYTES = 4
"""Steer as a signed byte, then throttle, brake and the button bits."""


class Button(IntEnum):
    """A button's bit in the fourth byte. Lower-cased, its name is its field in `Inputs`."""

    HANDBRAKE = 1
    CLUTCH = 2
    SHIFT_UP = 4
    SHIFT_DOWN = 8
    NITROUS = 16
    ACTION = 32
    PIT_REQUEST = 64
    RECOVERY = 128


@attrs.frozen
class Inputs:
    """One driver's controls for one frame. Steer is -1 (left) to 1 (right); pedals are 0 to 1."""

    steer: float = 0.0
    throttle: float = 0.0
    brake: float = 0.0
    handbrake: bool = attrs.field(default=False, kw_only=True)
    clutch: bool = attrs.field(default=False, kw_only=True)
    shift_up: bool = attrs.field(default=False, kw_only=True)
    shift_down: bool = attrs.field(default=False, kw_only=True)
    nitrous: bool = attrs.field(default=False, kw_only=True)
    action: bool = attrs.field(default=False, kw_only=True)
    pit_request: bool = attrs.field(default=False, kw_only=True)
    recovery: bool = attrs.field(default=False, kw_only=True)

    def packed(self) -> bytes:
        """Return the four recorded bytes. Raises `BadInputError` for a value out of range."""
        steer = _steps("steer", self.steer, -1, STEER_STEPS)
        throttle = _steps("throttle", self.throttle, 0, PEDAL_STEPS)
        brake = _steps("brake", self.brake, 0, PEDAL_STEPS)
        buttons = sum(bit for name, bit in _BUTTON_FIELDS if getattr(self, name))
        return bytes((steer % 256, throttle, brake, buttons))

    @classmethod
    def unpacked(cls, record: bytes) -> "Inputs":
        steer, throttle, brake, buttons = record
        signed_steer = max(steer - 256 if steer > STEER_STEPS else steer, -STEER_STEPS)
        pressed = {name: bool(buttons & bit) for name, bit in _BUTTON_FIELDS}
        return cls(
            signed_steer / STEER_STEPS, throttle / PEDAL_STEPS, brake / PEDAL_STEPS, **pressed
        )


_BUTTON_FIELDS = tuple((button.name.lower(), button.value) for button in Button)
FULL_BRAKE = Inputs(brake=1.0)


def _steps(name: str, value: float, lowest: int, steps: int) -> int:
    if not lowest <= value <= 1:
        raise BadInputError(f"{name} is {value}, and must be a number from {lowest} to 1")
    return round(value * steps)
