"""The drag start, and shifts on the light."""

from racereferee.domain.inputs import Button
from racereferee.domain.observations import Feat
from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.controls import holding
from racereferee.physics.v1.kernels.games.feats import feat
from racereferee.physics.v1.kernels.reporting import clock_ms
from racereferee.physics.v1.kernels.world import Race


@subroutine
def judge_launch(race: Race, car: Car) -> None:
    """Judge a drag start. It runs before the engine, so `rpm` is what the driver held."""
    if car.launched or holding(car, Button.CLUTCH) or car.gear < 1.0 or not car.throttle:
        return
    car.launched = 1.0
    perfect = abs(car.rpm - car.launch_rpm) <= race.launch_window * car.launch_rpm
    car.bog_frames = 0.0 if perfect else race.bog_time_frames
    feat(
        race, car, Feat.PERFECT_LAUNCH if perfect else Feat.BOGGED_LAUNCH, clock_ms(race, car, 0.0)
    )


@kernel
def judge_shift(race: Race, car: Car) -> None:
    perfect = not car.shift_frames and car.shift_time_frames > 0.0
    if car.gear > car.last_gear >= 1.0 and perfect:
        feat(race, car, Feat.PERFECT_SHIFT, 0.0)
    car.last_gear = car.gear
