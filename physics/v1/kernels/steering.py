"""Steering: the angle of the front wheels, and the extra yaw that arcade handling adds."""

from racereferee.domain.setup.envelope import KMH_PER_MPS
from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.compiled import kernel
from racereferee.physics.v1.kernels.maths import FRAME_S, TINY, clamp, least, most, ramp, sign
from racereferee.physics.v1.kernels.passes import across_cars
from racereferee.physics.v1.kernels.slipstream import buffet
from racereferee.physics.v1.kernels.world import Race, car_at

_WHEEL_TURNS_PER_FRAME = 8.0 * FRAME_S
_AIR_SPIN_RPS2 = 16.0
_AIR_DAMPING_PER_S = 1.2
_DIRTY_AIR_RPS2 = 1.2


@kernel
def speed_factor(speed_mps: float) -> float:
    return clamp(speed_mps * KMH_PER_MPS / 160.0, 0.15, 1.60)


@kernel
def steering_yaw_torque(
    steer: float,
    counter_steer: float,
    response: float,
    grip: float,
    speed_mps: float,
    assist: float,
    damping: float,
    yaw_rate_rps: float,
) -> float:
    """Return the yaw torque per unit of inertia."""
    factor = speed_factor(speed_mps)
    turning = (steer + counter_steer) * response * most(0.0, grip) * factor * assist
    return turning - damping * factor * 0.10 * yaw_rate_rps


@kernel
def grip_limit_mps2(car: Car) -> float:
    return car.grip * car.load_n * car.per_mass * car.lateral_scale


@kernel
def useful_lock(car: Car) -> float:
    """Return the wheel angle at full steer: a little more than the tyres can use at this speed."""
    tightest_per_m = grip_limit_mps2(car) / most(car.speed_mps * car.speed_mps, 1.0)
    useful = (car.wheelbase_m * tightest_per_m + 0.7 * car.peak_slip) * car.steering_scale
    return least(useful, car.lock)


@kernel
def tightest_turn_rps(car: Car) -> float:
    """Return the fastest steady turn that the lock and the grip allow."""
    by_lock_rps = abs(car.forward_mps) * car.lock / car.wheelbase_m
    return least(by_lock_rps, grip_limit_mps2(car) / most(car.speed_mps, 1.0))


@kernel
def steer(race: Race) -> None:
    _turn_wheel(race)
    if race.has_stabilisers:
        _stabilise(race)
    for index in range(int(race.cars)):
        if car_at(race, index).wake:
            _apply_dirty_air(race, car_at(race, index))


@across_cars
def _turn_wheel(car: Car) -> None:
    wanted = clamp(car.steer + car.steering_pull, -1.0, 1.0)
    car.wheel += clamp(wanted - car.wheel, -_WHEEL_TURNS_PER_FRAME, _WHEEL_TURNS_PER_FRAME)
    travel = sign(car.forward_mps)
    # Steering into a slide unlocks as much angle again as the slide needs.
    catching = abs(car.wheel) if car.wheel * car.slide * travel > 0.0 else 0.0
    caught = most(catching, car.counter_steer) * car.slide * travel
    car.wheel_angle = clamp(car.wheel * useful_lock(car) + caught, -car.lock, car.lock)

    slid = car.rear_slip / (car.slide_limit * (1.0 + car.handbrake))
    response = car.response * (1.0 + car.eagerness) / (1.0 + car.eagerness * abs(car.wheel))
    torque = steering_yaw_torque(
        car.wheel * travel * car.steering_scale,
        clamp(2.0 * car.slide * travel, -1.0, 1.0) * car.counter_steer,
        response * (1.0 + 0.5 * car.handbrake),
        tightest_turn_rps(car) * (1.0 - slid * slid),
        car.speed_mps,
        1.0 - 0.15 * car.stability_control,
        car.damping,
        car.yaw_rate_rps,
    )
    on_ground = (1.0 - car.realism) * torque
    in_air = _AIR_SPIN_RPS2 * car.wheel - _AIR_DAMPING_PER_S * car.yaw_rate_rps
    car.steering_yaw_rps2 = on_ground if car.grounded else in_air


@across_cars
def _stabilise(car: Car) -> None:
    """Apply stability control against any slide, and anti-spin against one that is growing."""
    straightening = car.stability_control * 12.0 * clamp(car.slide, -0.3, 0.3)
    worsening = 1.0 if car.yaw_rate_rps * car.rear_slip < 0.0 else 0.0
    spinning = car.anti_spin * worsening * ramp(abs(car.rear_slip), 0.25, 0.5)
    car.steering_yaw_rps2 += car.grounded * (straightening - 12.0 * spinning * car.yaw_rate_rps)


@kernel
def _apply_dirty_air(race: Race, car: Car) -> None:
    cornering_load = abs(car.yaw_rate_rps) * car.speed_mps / most(grip_limit_mps2(car), TINY)
    twist_rps2 = _DIRTY_AIR_RPS2 * buffet(race, car) * least(cornering_load, 1.0)
    car.steering_yaw_rps2 += car.grounded * twist_rps2
