"""Other ways to step cars from Python, each given its best case: no file, no hash, no log."""

from collections.abc import Callable
from typing import NamedTuple

import Box2D
import gymnasium
from vehiclemodels.init_st import init_st
from vehiclemodels.parameters_vehicle2 import parameters_vehicle2
from vehiclemodels.vehicle_dynamics_st import vehicle_dynamics_st

from racereferee.domain.inputs import FRAMES_PER_SECOND
from scripts.benchmark.bench import CARS

_STEP_S = 1 / FRAMES_PER_SECOND
_SPEED_MPS = 30.0
_WHEELS_M = ((-0.9, 1.4), (0.9, 1.4), (-0.9, -1.4), (0.9, -1.4))


class Drive(NamedTuple):
    run: Callable[[], object]
    car_frames: int


def commonroad(frames: int = 10_000) -> Drive:
    parameters = parameters_vehicle2()

    def run() -> None:
        for _ in range(CARS):
            state = init_st([0.0, 0.0, 0.02, _SPEED_MPS, 0.0, 0.0, 0.0])
            for _ in range(frames):
                rates = vehicle_dynamics_st(state, (0.0, 0.0), parameters)
                state = [now + rate * _STEP_S for now, rate in zip(state, rates)]  # noqa: B905

    return Drive(run, frames * CARS)


def box2d(frames: int = 10_000) -> Drive:
    """The world step alone, with no tyre forces. Cars keep moving, as a sleeping body is free."""
    world = Box2D.b2World(gravity=(0, 0), doSleep=False)
    for car in range(CARS):
        hull = world.CreateDynamicBody(position=(10 * car, 0), linearVelocity=(0, 1))
        hull.CreatePolygonFixture(box=(0.7, 2.3), density=200)
        for x_m, y_m in _WHEELS_M:
            wheel = world.CreateDynamicBody(position=(10 * car + x_m, y_m), linearVelocity=(0, 1))
            wheel.CreatePolygonFixture(box=(0.15, 0.34), density=100)
            world.CreateRevoluteJoint(bodyA=hull, bodyB=wheel, anchor=wheel.position)

    def run() -> None:
        for _ in range(frames):
            world.Step(_STEP_S, 8, 3)

    return Drive(run, frames * CARS)


def car_racing(frames: int = 5000) -> Drive:
    """Its car and world alone. The environment also draws a picture each step, which is slow."""
    environment = gymnasium.make("CarRacing-v3").unwrapped
    environment.reset(seed=1337)
    car, world = environment.car, environment.world

    def run() -> None:
        for _ in range(frames):
            car.steer(0.3)
            car.gas(0.05)
            car.step(_STEP_S)
            world.Step(_STEP_S, 6 * 30, 2 * 30)  # The iterations that the environment uses.

    return Drive(run, frames)


PEERS: dict[str, Callable[[], Drive]] = {
    "commonroad single-track model, by Euler": commonroad,
    "box2d world step, 8 cars with jointed wheels": box2d,
    "gymnasium CarRacing, without its picture": car_racing,
}
