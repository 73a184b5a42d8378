"""The car's body: its motion, its suspension, and how the forces move it."""

import math

from racereferee.domain.setup.envelope import GRAVITY_MPS2, ROLLING_RESISTANCE
from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.compiled import kernel
from racereferee.physics.v1.kernels.controls import corner_traction_scale
from racereferee.physics.v1.kernels.maths import FRAME_S, TINY, clamp, least, length, lerp, most
from racereferee.physics.v1.kernels.passes import across_cars
from racereferee.physics.v1.kernels.slipstream import drag_scale_in_wake
from racereferee.physics.v1.kernels.tyres import tyre_condition

MAX_SPEED_MPS = 200.0
MAX_YAW_RATE_RPS = 8.0
MAX_DRIVEN_YAW_RATE_RPS = 3.5
"""On the ground, only an impact or a landing brings a faster spin than this."""
MOST_TRANSFER = 0.25
"""Share of the load that can move from one axle to the other."""
MOST_SCRUB_MPS2 = 1.5
MOST_SUPPORT_MPS2 = 2.0 * GRAVITY_MPS2
_MOST_CLIMB_MPS = 40.0


@kernel
def sense_motion(car: Car) -> None:
    """Split the velocity into forward and leftward parts, and apply the pedal assists."""
    car.forward_mps = car.velocity_x_mps * car.heading_x + car.velocity_y_mps * car.heading_y
    car.leftward_mps = car.velocity_y_mps * car.heading_x - car.velocity_x_mps * car.heading_y
    car.speed_mps = length(car.velocity_x_mps, car.velocity_y_mps)
    rear_leftward_mps = car.leftward_mps - car.rear_arm_m * car.yaw_rate_rps
    car.rear_slip = clamp(rear_leftward_mps / most(abs(car.forward_mps), 3.0), -4.0, 4.0)
    car.slide = car.rear_slip - clamp(car.rear_slip, -car.peak_slip, car.peak_slip)

    trim = corner_traction_scale(car, car.forward_mps, car.leftward_mps)
    trim *= 1.0 - car.stability_control * least(4.0 * abs(car.slide), 0.8)
    car.throttle *= trim if car.gear >= 1.0 else 1.0
    car.brake = least(car.brake * (1.0 + 0.6 * car.brake_assist), 1.0)


@across_cars
def ride(car: Car) -> None:
    """Move the body on its damped spring, and set the load and grip of each axle.

    A hovering craft is the same spring with a long rest length.
    """
    rest_m = car.ground_m + car.ride_height_m
    squash_m = rest_m - car.height_m
    car.grounded = 1.0 if squash_m > -car.droop_m else 0.0
    spring_mps2 = GRAVITY_MPS2 + car.spring_per_s2 * squash_m
    damper_mps2 = car.damper_per_s * (car.ground_climb_mps - car.climb_mps)
    support_mps2 = car.grounded * most(spring_mps2 + damper_mps2, 0.0)
    climb_mps = car.climb_mps + (support_mps2 - GRAVITY_MPS2) * FRAME_S
    height_m = car.height_m + climb_mps * FRAME_S
    bottomed_out = height_m < rest_m - car.travel_m
    car.height_m = most(height_m, rest_m - car.travel_m)
    climb_mps = most(climb_mps, car.ground_climb_mps) if bottomed_out else climb_mps
    # Driving into a ramp's side lifts the body onto it, and must not fire it into the sky.
    car.climb_mps = least(
        climb_mps, least(most(car.ground_climb_mps + 2.0, car.climb_mps), _MOST_CLIMB_MPS)
    )

    downforce_n = car.downforce_kg_per_m * car.downforce_scale * car.forward_mps * car.forward_mps
    car.load_n = car.mass_kg * least(support_mps2, MOST_SUPPORT_MPS2) + car.grounded * downforce_n
    most_transfer_n = MOST_TRANSFER * car.load_n
    transfer_n = clamp(car.transfer_kg * car.pitch_mps2, -most_transfer_n, most_transfer_n)
    front_load_n = car.load_n * car.front_weight - transfer_n
    car.grip = car.surface_grip * tyre_condition(car)
    car.front_grip_n = car.grip * front_load_n
    car.rear_grip_n = car.grip * (car.load_n - front_load_n) * car.rear_grip


@kernel
def _spin_j_per_kg(car: Car, yaw_rate_rps: float) -> float:
    return 0.5 * car.front_arm_m * car.rear_arm_m * yaw_rate_rps * yaw_rate_rps


@kernel
def _energy_budget_j_per_kg(car: Car, kept_by_drag: float) -> float:
    """Return the most energy that the car may have: what it had, less drag, plus its drive."""
    coasted_mps = car.speed_mps * kept_by_drag
    drive_mps = abs(car.drive_n) * car.per_mass * FRAME_S
    had = 0.5 * coasted_mps * coasted_mps + _spin_j_per_kg(car, car.yaw_rate_rps)
    work = drive_mps * (abs(car.forward_mps) + 0.5 * drive_mps)
    return least(had + work, 0.5 * MAX_SPEED_MPS * MAX_SPEED_MPS)


@kernel
def _scales_to_fit(car: Car, travel: float, spin: float, budget: float) -> tuple[float, float]:
    """Return the scales for velocity and yaw rate that keep their energies within the budget.

    Steering assists, dirty air and magnets may turn a car, but never add energy. The turn costs
    speed, up to a limit. Past that limit the turn is reduced, or it would act as a brake.
    """
    scrubbed = clamp(travel + spin - budget, 0.0, MOST_SCRUB_MPS2 * car.speed_mps * FRAME_S)
    kept_travel = clamp(travel - scrubbed, 0.0, budget)
    kept_spin = least(spin, budget - kept_travel)
    return math.sqrt(kept_travel / most(travel, TINY)), math.sqrt(kept_spin / most(spin, TINY))


@across_cars
def accelerate(car: Car) -> None:
    rolling_n = ROLLING_RESISTANCE * car.load_n
    stopping_n = car.mass_kg * car.forward_mps / FRAME_S + car.tyre_forward_n
    thrust_n = car.hovers * car.drive_n
    forward_n = car.tyre_forward_n + thrust_n - clamp(stopping_n, -rolling_n, rolling_n)
    forward_mps = forward_n * car.per_mass * FRAME_S
    leftward_mps = car.tyre_leftward_n * car.per_mass * FRAME_S
    pull_mps = car.pull_mps2 * FRAME_S
    drag_kg_per_m = car.drag_kg_per_m * car.drag_scale * drag_scale_in_wake(car)
    kept = 1.0 - drag_kg_per_m * car.per_mass * car.speed_mps * FRAME_S
    east_mps = car.velocity_x_mps * kept - pull_mps * car.road_y
    north_mps = car.velocity_y_mps * kept + pull_mps * car.road_x
    east_mps += forward_mps * car.heading_x - leftward_mps * car.heading_y
    north_mps += forward_mps * car.heading_y + leftward_mps * car.heading_x
    yaw_rps2 = car.realism * car.tyre_moment_nm * car.per_inertia + car.steering_yaw_rps2
    on_ground_rps = clamp(abs(car.yaw_rate_rps), MAX_DRIVEN_YAW_RATE_RPS, MAX_YAW_RATE_RPS)
    most_rps = on_ground_rps if car.grounded else MAX_YAW_RATE_RPS
    yaw_rate_rps = clamp(car.yaw_rate_rps + yaw_rps2 * FRAME_S, -most_rps, most_rps)

    travel = 0.5 * (east_mps * east_mps + north_mps * north_mps)
    scale, yaw_scale = _scales_to_fit(
        car, travel, _spin_j_per_kg(car, yaw_rate_rps), _energy_budget_j_per_kg(car, kept)
    )
    scale *= 1.0 - car.held
    push_mps = car.push_mps2 * car.grounded * (1.0 - car.held) * FRAME_S
    car.velocity_x_mps = east_mps * scale + push_mps * car.road_x
    car.velocity_y_mps = north_mps * scale + push_mps * car.road_y
    car.yaw_rate_rps = yaw_rate_rps * yaw_scale * (1.0 - car.held)
    car.pitch_mps2 = lerp(car.pitch_mps2, car.tyre_forward_n * car.per_mass, car.pitch_rate)


@across_cars
def move(car: Car) -> None:
    car.distance_before_m = car.distance_m
    car.moved_x_m = car.velocity_x_mps * FRAME_S
    car.moved_y_m = car.velocity_y_mps * FRAME_S
    car.x_m += car.moved_x_m
    car.y_m += car.moved_y_m
    turn_rad = car.yaw_rate_rps * FRAME_S
    heading_x = car.heading_x - turn_rad * car.heading_y
    heading_y = car.heading_y + turn_rad * car.heading_x
    per_length = 1.0 / most(length(heading_x, heading_y), TINY)
    car.heading_x = heading_x * per_length
    car.heading_y = heading_y * per_length
