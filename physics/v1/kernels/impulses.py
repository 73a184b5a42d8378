"""Rigid-body impulses. Each one opposes the motion that it acts on, so none can add energy."""

from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.maths import clamp

RESTITUTION = 0.2
FRICTION = 0.25
NOTICED_MPS = 0.3
"""A touch that closes more slowly than this is not reported."""

Vector = tuple[float, float]


@kernel
def _lever_m(car: Car, point: Vector, direction: Vector) -> float:
    return (point[0] - car.x_m) * direction[1] - (point[1] - car.y_m) * direction[0]


@kernel
def speed_along_mps(car: Car, point: Vector, direction: Vector) -> float:
    """Return how fast a point of the car is moving in a direction."""
    linear_mps = car.velocity_x_mps * direction[0] + car.velocity_y_mps * direction[1]
    return linear_mps + car.yaw_rate_rps * _lever_m(car, point, direction)


@kernel
def _inverse_mass(car: Car, point: Vector, direction: Vector) -> float:
    lever_m = _lever_m(car, point, direction)
    return car.per_mass + lever_m * lever_m * car.per_inertia


@kernel
def _strike(car: Car, point: Vector, direction: Vector, impulse_ns: float) -> None:
    car.velocity_x_mps += direction[0] * impulse_ns * car.per_mass
    car.velocity_y_mps += direction[1] * impulse_ns * car.per_mass
    car.yaw_rate_rps += _lever_m(car, point, direction) * impulse_ns * car.per_inertia


@kernel
def shove(car: Car, direction: Vector, distance_m: float) -> None:
    # Part of this frame's movement, so that a later pair still sweeps from where the car began.
    car.x_m += direction[0] * distance_m
    car.y_m += direction[1] * distance_m
    car.moved_x_m += direction[0] * distance_m
    car.moved_y_m += direction[1] * distance_m


@subroutine
def bounce_off_wall(car: Car, point: Vector, inward: Vector, closing_mps: float) -> float:
    """Bounce a car off a wall, with friction, and return the impulse."""
    impulse_ns = (1.0 + RESTITUTION) * closing_mps / _inverse_mass(car, point, inward)
    _strike(car, point, inward, impulse_ns)
    along = (-inward[1], inward[0])
    stopping_ns = -speed_along_mps(car, point, along) / _inverse_mass(car, point, along)
    _strike(car, point, along, clamp(stopping_ns, -FRICTION * impulse_ns, FRICTION * impulse_ns))
    return impulse_ns


@subroutine
def bounce_apart(one: Car, other: Car, point: Vector, normal: Vector, closing_mps: float) -> float:
    """Bounce two cars apart, and return the impulse. `normal` points from `one` to `other`."""
    give = _inverse_mass(one, point, normal) + _inverse_mass(other, point, normal)
    impulse_ns = (1.0 + RESTITUTION) * closing_mps / give
    _strike(one, point, normal, -impulse_ns)
    _strike(other, point, normal, impulse_ns)
    along = (-normal[1], normal[0])
    rubbing_mps = speed_along_mps(one, point, along) - speed_along_mps(other, point, along)
    stopping_ns = rubbing_mps / (
        _inverse_mass(one, point, along) + _inverse_mass(other, point, along)
    )
    friction_ns = clamp(stopping_ns, -FRICTION * impulse_ns, FRICTION * impulse_ns)
    _strike(one, point, along, -friction_ns)
    _strike(other, point, along, friction_ns)
    return impulse_ns
