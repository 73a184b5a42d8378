"""No setting of a vehicle is a field that nothing reads."""

from enum import Enum
from functools import cache

import attrs
import pytest

from racereferee.domain.inputs import Inputs
from racereferee.domain.setup.ruleset import WeatherChange
from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.domain.setup.track import Pickup, Ramp, Surface
from racereferee.domain.validation import faults_in
from racereferee.physics.v1.kernels.damage import take_damage
from tests.support.scenes import BRAKE, FLAT_OUT, FOUR_GATES, Scene, changed, straight

COURSE = straight(
    ramps=(Ramp(from_m=1000, to_m=1015),),
    surfaces=(Surface(from_m=1500, to_m=1700),),
    pickups=(Pickup(from_m=1500, to_m=1510),),
)
STREET = VEHICLES["street"]
SUBJECTS = [
    changed(changed(STREET, "customisation.added_mass_kg", 100.0), "base.brakes.force_g", 1.0),
    changed(VEHICLES["drift"], "tune.automatic", False),
    changed(VEHICLES["bike"], "base.tyres.dry_grip", 2.0),
    VEHICLES["pod"],
    VEHICLES["electric"],
]
UNFELT = {
    "customisation.approved": "decides who may enter",
    "damage.clean": "must be all zeros",
    "damage.totaled.power_loss": "a retired car has no throttle",
    "damage.totaled.gearbox_seizure_chance": "a retired car has no throttle",
    "damage.totaled.repair_cost_s": "a retired car makes no stop",
}


def settings(value, path="", limits=None):
    """Each dotted path to a number, choice or switch, with other values that it might take."""
    if attrs.has(type(value)):
        for field in attrs.fields(type(value)):
            part = getattr(value, field.name)
            yield from settings(part, f"{path}{field.name}.", field.metadata.get("range"))
    elif isinstance(value, tuple):
        for index, part in enumerate(value):
            yield from settings(part, f"{path}{index}.", limits)
    elif isinstance(value, Enum):
        yield path[:-1], [other for other in type(value) if other is not value]
    elif isinstance(value, bool):
        yield path[:-1], [not value]
    elif isinstance(value, int | float):
        near = [type(value)(value * scale) for scale in (0.6, 0.9, 1.1)]
        yield path[:-1], [*near, *map(type(value), limits)]


def _driving(vehicle):
    scene = Scene(
        vehicle, vehicle, track=COURSE, weather_changes=(WeatherChange(at_s=45, wetness=1),)
    )
    yield scene.drive(1, Inputs(throttle=0.1)).drive(3, FLAT_OUT)
    scene.put(100, 10).until(lambda: scene.car.shift_light_frames or scene.frame > 600, FLAT_OUT)
    yield scene.step(1, FLAT_OUT).drive(1, Inputs(throttle=1.0, shift_up=True))
    yield scene.put(100, 10).drive(25, FLAT_OUT)
    yield scene.put(500, 72).drive(4, FLAT_OUT)
    yield scene.put(500, 30).drive(0.2, Inputs(throttle=1.0, clutch=True)).drive(0.5, FLAT_OUT)
    for _ in range(4):
        yield scene.put(500, 40).step().drive(2.1, Inputs(throttle=1.0, nitrous=True))
    yield scene.put(1490, 40).step(30).drive(1, Inputs(throttle=1.0, steer=0.5, nitrous=True))
    yield scene.put(990, 30, offset_m=50).drive(3)
    yield scene.put(500, 40).put(525, 40, car=1).drive(1)
    yield scene.put(500, 40, brake_heat_c=800).drive(1, Inputs(brake=0.6))
    yield scene.put(500, 40).drive(1.5, Inputs(steer=1.0, brake=0.3))
    yield scene.put(500, 35).drive(3, Inputs(steer=1.0, throttle=0.3))
    yield scene.put(500, 3).drive(1, Inputs(steer=1.0))
    yield scene.put(500, 12, offset_m=200, turned_deg=-60).drive(1).drive(1, FLAT_OUT)
    yield scene.put(500, 30, battery_kwh=scene.car.battery_kwh / 1000).drive(2, FLAT_OUT)


def _damaged(vehicle):
    for points in (4, 6, 29, 31, 64, 66, 99, 101):
        for seed in (1, 2):
            scene = Scene(vehicle, vehicle, track=FOUR_GATES, seed=seed)
            take_damage(scene.race, scene.car, points)
            yield scene.put(450, 50, gear=1).drive(0.5, Inputs(steer=0.1, brake=1.0))
            yield scene.put(450, 20, gear=2).drive(1, Inputs(throttle=1.0, pit_request=True))
            yield scene.put(450, 10, gear=4).drive(1, FLAT_OUT)
            box_m = scene.race.length_m + scene.car.pit_box_m
            yield scene.put(box_m, offset_m=9).drive(30, FLAT_OUT, BRAKE)


def motions(scenes):
    """Only where the car gets to counts, so a setting that merely sits in the state is dead."""
    return ((scene.car.x_m, scene.car.y_m, scene.car.height_m) for scene in scenes)


@cache
def stock_motions(vehicle, play):
    return list(motions(play(vehicle)))


def is_felt(vehicle, path, value):
    other = changed(vehicle, path, value)
    if faults_in(other):
        return False
    play = _damaged if path.startswith("damage") else _driving
    pairs = zip(motions(play(other)), stock_motions(vehicle, play), strict=True)
    return any(one != stock for one, stock in pairs)


TRIALS = {}
for subject in SUBJECTS:
    for setting, values in settings(subject):
        if not setting.startswith(tuple(UNFELT)):
            TRIALS.setdefault(setting, []).extend((subject, value) for value in values)


@pytest.mark.parametrize("path", TRIALS)
def test_changing_a_setting_changes_how_some_scene_plays_out(path):
    assert any(is_felt(vehicle, path, value) for vehicle, value in TRIALS[path])


def test_a_setting_that_nothing_reads_would_be_caught():
    assert not is_felt(STREET, "base.suspension.magnet_mps2", 20.0)


def test_no_optional_part_escapes_the_trials():
    def absent(value, path=""):
        for name, part in attrs.asdict(value, recurse=False).items():
            if part is None:
                yield path + name
            elif attrs.has(type(part)):
                yield from absent(part, f"{path}{name}.")

    assert not set.intersection(*(set(absent(subject)) for subject in SUBJECTS))
