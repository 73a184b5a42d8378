"""An engine for Race Referee on Pymunk. Install it, and then: referee run --engine pymunk

Pymunk moves the cars and solves their collisions. This file gives them tyres, a motor and walls.
`RoadEngine` does the rest: laps, hashes, saving, bots, drivers' views and what-ifs.
"""

import math

import pymunk
from pymunk import Vec2d

from racereferee.plugins import Car, RoadEngine, Touch, Vehicle

GRAVITY_MPS2 = 9.81
POWER_W_PER_KG = 250.0
HALF_AIR_DENSITY = 0.6125
WALL_REACH_STATIONS = 4
CARS, GHOSTS, WALLS = 1, 2, 4


class PymunkEngine(RoadEngine):
    def move(self, seconds: float) -> list[Touch]:
        # A space remembers its last contacts, and that cannot be saved. So each frame has a new
        # one, and all that passes from frame to frame is in the cars.
        space, touches = pymunk.Space(), list[Touch]()
        shapes: dict[pymunk.Shape, int] = {}
        bodies = []
        for index, (car, entry) in enumerate(zip(self.cars, self.setup.entries, strict=True)):
            body, shape = body_of(car, entry.vehicle)
            drive(body, car, entry.vehicle, seconds)
            space.add(body, shape)
            if car.off_pavement:
                space.add(*self.walls_beside(car, space))
            shapes[shape] = index
            bodies.append(body)

        def note(arbiter: pymunk.Arbiter, *_: object) -> bool:
            one, other = arbiter.shapes
            closing_mps = (one.body.velocity - other.body.velocity).dot(arbiter.normal)
            first, *second = sorted(shapes[shape] for shape in (one, other) if shape in shapes)
            touches.append(Touch(first, second[0] if second else None, closing_mps))
            return True

        space.on_collision(pre_solve=note)
        space.step(seconds)
        for car, body in zip(self.cars, bodies, strict=True):
            # Pymunk would push overlapping bodies apart in the next step, which this space lacks.
            pymunk.Body.update_position(body, seconds)
            (car.x_m, car.y_m), car.heading_rad = body.position, body.angle
            (car.velocity_x_mps, car.velocity_y_mps) = body.velocity
            car.yaw_rate_rps = body.angular_velocity
        return touches

    def walls_beside(self, car: Car, space: pymunk.Space) -> list[pymunk.Segment]:
        """Return the stretch of wall that a car which has left the road could reach."""
        road, at = self.road, int(car.station)
        aside_m = road.right_wall_m[at] + 1 if car.offset_m > 0 else -road.left_wall_m[at] - 1
        reach_m = WALL_REACH_STATIONS * road.spacing_m
        start, end = (road.point_at(car.distance_m + on, aside_m) for on in (-reach_m, reach_m))
        wall = pymunk.Segment(space.static_body, start, end, radius=1)
        wall.friction, wall.elasticity = 0.5, 0.5
        wall.filter = pymunk.ShapeFilter(categories=WALLS)
        return [wall]


def body_of(car: Car, vehicle: Vehicle) -> tuple[pymunk.Body, pymunk.Shape]:
    """Return a car as Pymunk sees it: a box."""
    built = vehicle.base.body
    size = built.length_m, built.width_m
    body = pymunk.Body(built.mass_kg, pymunk.moment_for_box(built.mass_kg, size))
    body.position, body.angle = (car.x_m, car.y_m), car.heading_rad
    body.velocity = car.velocity_x_mps, car.velocity_y_mps
    body.angular_velocity = car.yaw_rate_rps
    # Pymunk moves a body and then looks for contacts. Here it moves after them, in `move`.
    body.position_func = lambda *_: None
    shape = pymunk.Poly.create_box(body, size)
    shape.friction, shape.elasticity = 0.4, 0.4
    kind, meets = (GHOSTS, WALLS) if car.ghosted else (CARS, CARS | WALLS)
    shape.filter = pymunk.ShapeFilter(categories=kind, mask=meets)
    return body, shape


def drive(body: pymunk.Body, car: Car, vehicle: Vehicle, seconds: float) -> None:
    """Apply the motor, the brakes, the air and each axle's grip, as impulses."""
    base, mass_kg = vehicle.base, body.mass
    grip = base.tyres.dirt_grip if car.off_pavement else base.tyres.dry_grip
    most_ns = grip * mass_kg * GRAVITY_MPS2 * seconds
    forward_mps = body.velocity.dot(body.rotation_vector)

    motor_ns = car.throttle * min(
        mass_kg * POWER_W_PER_KG / max(forward_mps, 1) * seconds, most_ns / 2
    )
    drag_ns = HALF_AIR_DENSITY * base.aero.drag_area_m2 * forward_mps**2 * seconds
    slowing_ns = min(car.brake * most_ns + drag_ns, abs(forward_mps) * mass_kg)
    body.apply_impulse_at_local_point((motor_ns - math.copysign(slowing_ns, forward_mps), 0))

    wheels_rad = -car.steer * math.radians(base.body.steering_lock_deg)
    arm_m = base.body.wheelbase_m / 2
    axle_kg = 1 / (1 / mass_kg + arm_m**2 / body.moment)
    # The rear has the more grip, so that a car at its limit runs wide and does not spin.
    for ahead_m, turned_rad, share in ((arm_m, wheels_rad, 0.5), (-arm_m, 0.0, 0.6)):
        axle = body.local_to_world((ahead_m, 0))
        leftward = Vec2d(0, 1).rotated(body.angle + turned_rad)
        sliding_mps = body.velocity_at_world_point(axle).dot(leftward)
        holding_ns = min(max(-sliding_mps * axle_kg, -share * most_ns), share * most_ns)
        body.apply_impulse_at_world_point(leftward * holding_ns, axle)
