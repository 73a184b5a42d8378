"""The seat of a remote driver, whose inputs may come late or not at all."""

import threading

from racereferee.domain.decisions.race import ReportFault
from racereferee.domain.inputs import FRAMES_PER_SECOND, FULL_BRAKE, Button, Inputs

HOLD_FRAMES = FRAMES_PER_SECOND // 2
"""How long an input is repeated, and how old the frame that it answers may be."""

_FULL_BRAKE = FULL_BRAKE.packed()
_NO_INPUT_YET = -HOLD_FRAMES - 2
_HELD_BUTTONS = Button.HANDBRAKE | Button.CLUTCH


class RemoteSeat:
    """Passes a driver's inputs from the network's thread to the race's, one for each frame."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._connection: object | None = None
        self._record, self._taps = _FULL_BRAKE, 0
        self._answered, self._taken_until, self._fresh_at = -1, 0, _NO_INPUT_YET
        self._faulted = False

    @property
    def connected(self) -> bool:
        return self._connection is not None

    def connect(self) -> object:
        """Return a new connection's key. An earlier connection loses the seat."""
        with self._changed:
            self._connection = object()
            return self._connection

    def held_by(self, connection: object) -> bool:
        return self._connection is connection

    def disconnect(self, connection: object) -> None:
        with self._changed:
            if self.held_by(connection):
                self._connection = None
                self._changed.notify_all()

    def offer(self, inputs: Inputs, answering: int) -> None:
        """Keep the inputs for frame `answering`, unless it is long past or not yet shown."""
        record = inputs.packed()
        with self._changed:
            oldest = max(self._answered, self._taken_until - HOLD_FRAMES)
            if oldest <= answering <= self._taken_until:
                self._record, self._answered, self._fresh_at = record, answering, self._taken_until
                # A tap that is over before the next frame must still reach the car.
                self._taps |= record[3] & ~_HELD_BUTTONS
                self._changed.notify_all()

    def wait_for_answer(self, frame: int, timeout_s: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._answered >= frame or not self.connected, timeout_s)

    def take(self, frame: int, car: int, faults: list[ReportFault]) -> bytes:
        """Return the car's packed inputs for this frame. Each silence adds one fault."""
        with self._changed:
            taps, self._taps, self._taken_until = self._taps, 0, frame + 1
            if frame - self._fresh_at <= HOLD_FRAMES:
                self._faulted = False
                return self._record[:3] + bytes([self._record[3] | taps])
            if not self._faulted and frame > HOLD_FRAMES:
                self._faulted = True
                problem = "sent no input in time" if self.connected else "disconnected"
                faults.append(ReportFault(frame, car, problem))
            return _FULL_BRAKE
