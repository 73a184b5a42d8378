"""Writes the observations that the step reports to the referee."""

from racereferee.domain.observations import NO_CAR, Seen
from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.maths import FRAME_MS, nearest
from racereferee.physics.v1.kernels.world import Race, Report, report_at


@kernel
def clock_ms(race: Race, car: Car, frame_share: float) -> float:
    """Return the car's own race time, `frame_share` of the way through this frame."""
    return nearest((race.frame + frame_share - car.release_frame) * FRAME_MS)


@subroutine
def announce(race: Race, kind: Seen) -> Report:
    """Report something about the race as a whole. The caller may fill in more of the row."""
    row = report_at(race, int(race.reports))
    race.reports += 1.0
    row.frame = race.frame
    row.kind = kind
    row.car = NO_CAR
    row.time_ms = nearest((race.frame - race.start_frame) * FRAME_MS)
    row.lap = row.along_m = row.subject = row.amount = row.detail = 0.0
    return row


@subroutine
def report(race: Race, car: Car, kind: Seen) -> Report:
    """Report something about one car. The caller may fill in more of the row."""
    row = announce(race, kind)
    if car.index >= race.entries:
        race.reports -= 1.0  # Drop the row: police and traffic are not reported.
    row.car = car.index
    row.lap = car.laps + 1.0
    row.time_ms = clock_ms(race, car, 0.0)
    row.along_m = nearest(car.along_m)
    return row
