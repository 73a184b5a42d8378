"""A user's driver in its car. The race goes on whatever the driver does."""

from typing import TYPE_CHECKING

from racereferee.domain.decisions.race import ReportFault
from racereferee.domain.errors import BadInputError
from racereferee.domain.inputs import FRAMES_PER_SECOND, FULL_BRAKE
from racereferee.recording.drivers import Driver, inputs_from

if TYPE_CHECKING:
    from racereferee.physics.driver_view import DriverView

_FULL_BRAKE = FULL_BRAKE.packed()


class Seat:
    """Calls one car's driver, and applies the full brake whenever that driver fails."""

    def __init__(self, car: int, driver: Driver) -> None:
        self.car = car
        self._driver = driver
        self._last_failed_frame = -FRAMES_PER_SECOND - 1

    def drive(self, view: "DriverView", faults: list[ReportFault]) -> bytes:
        """Return this frame's packed inputs. Failures up to a second apart add one fault."""
        try:
            return inputs_from(self._driver, view)
        except BadInputError as error:
            if view.frame - self._last_failed_frame > FRAMES_PER_SECOND:
                faults.append(ReportFault(view.frame, self.car, str(error)))
            self._last_failed_frame = view.frame
            return _FULL_BRAKE
