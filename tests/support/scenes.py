"""Staged scenes: stand cars anywhere at any speed, and drive them through the real step."""

import math

import attrs
import numpy as np

from racereferee.domain.inputs import FRAMES_PER_SECOND, INPUT_BYTES, Inputs
from racereferee.domain.setup.envelope import RPM_PER_RAD_PER_S
from racereferee.domain.setup.handling import NO_ASSISTS
from racereferee.domain.setup.race_setup import DEFAULT_SEED, Difficulty, Entry, RaceSetup
from racereferee.domain.setup.shipped_modes import CIRCUIT
from racereferee.domain.setup.shipped_tracks import shipped_track
from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.domain.setup.track import Point, Track, TrackKind
from racereferee.domain.validation import require_valid
from racereferee.physics.bots.field import Bots
from racereferee.physics.builtin.engine import BuiltinEngine
from racereferee.physics.v1.kernels.powertrain import gearing_per_m
from racereferee.physics.v1.kernels.road import locate
from racereferee.physics.v1.kernels.world import mark_at, station_at
from racereferee.physics.v1.setup.grid import place

COAST = Inputs()
FLAT_OUT = Inputs(throttle=1.0)
BRAKE = Inputs(brake=1.0)
FOUR_GATES = shipped_track("four-gates")


def straight(half_width_m=200.0, length_m=6000.0, **features):
    """A road heading east. At its default width it is an airfield."""
    points = tuple(Point(x_m, 0.0, half_width_m, half_width_m) for x_m in (0.0, length_m))
    return Track(id="straight", kind=TrackKind.STAGE, points=points, **features)


def ring(radius_m, half_width_m=6.0, **features):
    """One endless left-hand bend."""
    turns = [math.tau * step / 180 for step in range(180)]
    points = tuple(
        Point(radius_m * math.sin(t), radius_m * (1 - math.cos(t)), half_width_m, half_width_m)
        for t in turns
    )
    return Track(id="ring", points=points, **features)


AIRFIELD = straight()


def changed(value, path, new):
    """A copy with the field at a dotted path replaced. A number in the path indexes a tuple."""
    name, _, rest = path.partition(".")
    if isinstance(value, tuple):
        index = int(name)
        part = changed(value[index], rest, new) if rest else new
        return (*value[:index], part, *value[index + 1 :])
    return attrs.evolve(value, **{name: changed(getattr(value, name), rest, new) if rest else new})


def only(**assists):
    return attrs.evolve(NO_ASSISTS, **assists)


def setup_of(vehicles, track, entry=None, seed=DEFAULT_SEED, **rules):
    ruleset = attrs.evolve(CIRCUIT.ruleset, **{"countdown_s": 1, **rules})
    entries = tuple(
        Entry(name=f"Car {n}", number=n, vehicle=VEHICLES.get(vehicle, vehicle), **entry or {})
        for n, vehicle in enumerate(vehicles)
    )
    mode = attrs.evolve(CIRCUIT, ruleset=ruleset)
    setup = RaceSetup(mode=mode, track=track, entries=entries, seed=seed)
    require_valid(setup, "the scene")
    return setup


class Scene(BuiltinEngine):
    """A race just after its start, that keeps what it has seen. Keywords change the ruleset."""

    def __init__(self, *vehicles, track=AIRFIELD, started=True, **rules):
        super().__init__(setup_of(vehicles or ["gt"], track, **rules))
        self.car = self.cars[0]
        self.observations = []
        if started:
            self.step(int(self.race.start_frame) + 1, *[BRAKE] * len(self.cars))

    def put(self, at_m=500.0, speed_mps=0.0, *, car=0, offset_m=0.0, turned_deg=0.0, **state):
        """As if it had driven there. `turned_deg` is to the left, as is `sideways_mps`."""
        race, one = self.race, self.cars[car]
        place(race, one, at_m, 0.5)
        aside_m = offset_m - one.offset_m
        one.x_m, one.y_m = one.x_m + one.heading_y * aside_m, one.y_m - one.heading_x * aside_m
        locate(race, one)
        facing = complex(one.heading_x, one.heading_y) * np.exp(1j * math.radians(turned_deg))
        velocity = facing * complex(speed_mps, state.pop("sideways_mps", 0.0))
        one.fill(heading_x=facing.real, heading_y=facing.imag, yaw_rate_rps=0.0)
        one.fill(velocity_x_mps=velocity.real, velocity_y_mps=velocity.imag)
        one.fill(speed_mps=abs(velocity), gear=1, next_mark=0, furthest_m=at_m)
        rpm_per_gearing = speed_mps * RPM_PER_RAD_PER_S
        while (
            one.gear < one.top_gear
            and rpm_per_gearing * gearing_per_m(race, one, one.gear) > 0.9 * one.shift_rpm
        ):
            one.gear += 1
        while one.next_mark < race.marks - 1 and self._due_m(one) < at_m:
            one.next_mark += 1
        one.fill(**state)
        return self

    def _due_m(self, car):
        return car.lap_base_m + mark_at(self.race, int(car.next_mark)).at_m

    def step(self, frames=1, *inputs):
        """Hold one set of inputs for each car. Cars that are given none coast."""
        row = b"".join(one.packed() for one in inputs).ljust(len(self.cars) * INPUT_BYTES, b"\0")
        rows = np.frombuffer(row * frames, np.uint8).reshape(frames, len(self.cars), INPUT_BYTES)
        self.observations += self.advance(rows).observations
        return self

    def drive(self, seconds, *inputs):
        return self.step(round(seconds * FRAMES_PER_SECOND), *inputs)

    def until(self, done, *inputs, within_s=60):
        for _ in range(within_s * FRAMES_PER_SECOND):
            if done():
                return self
            self.step(1, *inputs)
        raise AssertionError(f"it did not happen within {within_s} s")

    def trace(self, seconds, read, *inputs):
        """What `read` gives for the first car after each frame."""
        return [read(self.step(1, *inputs).car) for _ in range(round(seconds * FRAMES_PER_SECOND))]

    def seen(self, kind, car=None):
        return [one for one in self.observations if one.kind is kind and car in (None, one.car)]

    def station(self, car):
        return station_at(self.race, int(car.station))


class BotRace(Scene):
    """A scene in which each car that has a level is a bot. One level serves for all."""

    def __init__(self, *vehicles, track=FOUR_GATES, levels=Difficulty.EXPERT, **rules):
        super().__init__(*vehicles, track=track, **{"started": False, **rules})
        self.bots = Bots(self, levels if isinstance(levels, list) else [levels] * len(self.cars))

    def go(self, seconds):
        """Returns the inputs that were given."""
        stretch = self.bots.race(round(seconds * FRAMES_PER_SECOND))
        self.observations += stretch.observations
        return stretch.inputs

    def to_the_end(self):
        while not self.over:
            self.go(60)
        return self


def speed(car):
    return math.hypot(car.velocity_x_mps, car.velocity_y_mps)


def slip_deg(car):
    """The angle between where the car points and where it is going."""
    motion = complex(car.velocity_x_mps, car.velocity_y_mps)
    return abs(math.degrees(np.angle(motion / complex(car.heading_x, car.heading_y))))


def kinetic_energy_j(car):
    return 0.5 * (car.mass_kg * speed(car) ** 2 + car.yaw_rate_rps**2 / car.per_inertia)


def stopping_distance_m(scene, from_mps=40.0, inputs=BRAKE, **state):
    scene.put(500, from_mps, **state).until(lambda: speed(scene.car) < 0.5, inputs)
    return scene.car.along_m - 500
