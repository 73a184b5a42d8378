"""What each golden race is. To add one, write a function here and list it in `SCENES`.

Keep them short: the tests also replay every one in the interpreter.
"""

import random
from collections.abc import Callable

import attrs

from racereferee.domain.inputs import Button, Inputs
from racereferee.domain.setup import track as features
from racereferee.domain.setup.handling import NO_ASSISTS, Assists
from racereferee.domain.setup.mode import Mode
from racereferee.domain.setup.race_setup import Difficulty, Entry, RaceSetup, Specialist
from racereferee.domain.setup.ruleset import PitRules, Sky, Weather, WeatherChange
from racereferee.domain.setup.shipped_modes import CIRCUIT, TIME_TRIAL
from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.domain.setup.track import Point, Track, TrackKind
from racereferee.domain.setup.vehicle import Tune
from racereferee.physics.driver_view import DriverView
from racereferee.recording.drivers import Driver
from racereferee.recording.grid import Grid
from scripts.golden.games import GAME_SCENES

_CORNERS = ((0.0, 0.0), (90.0, 0.0), (90.0, 50.0), (-90.0, 50.0), (-90.0, 0.0))
_YARD = Track(id="yard", points=tuple(Point(x, y, 7.0, 7.0) for x, y in _CORNERS), run_off_m=3.0)
_EVERY_ASSIST = Assists(**dict.fromkeys(attrs.fields_dict(Assists), 0.8))


def every_vehicle() -> Grid:
    """All vehicles, and so all profiles, over every kind of patch."""
    track = Track(
        id="sampler",
        kind=TrackKind.STAGE,
        points=tuple(Point(x, y, 8.0, 8.0) for x, y in ((0.0, 0.0), (130.0, 0.0), (190.0, 40.0))),
        speed_bands=(features.SpeedBand(from_m=0.0, to_m=10.0),),
        pickups=(features.Pickup(from_m=10.0, to_m=15.0),),
        ramps=(features.Ramp(from_m=20.0, to_m=30.0, height_m=0.6),),
        puddles=(features.Puddle(from_m=60.0, to_m=80.0),),
        surfaces=(features.Surface(from_m=150.0, to_m=200.0, dirt_coverage=0.7),),
        speed_traps_m=(90.0,),
        signals=(features.Signal(at_m=100.0, green_s=6.0, red_s=1.0),),
    )
    entries = [_entry(number, name) for number, name in enumerate(VEHICLES, start=1)]
    return _grid(CIRCUIT, track, entries, [Difficulty.PRO] * len(entries), laps=1)


def pit_stop_in_rain() -> Grid:
    entries = [_entry(1, "gt", specialist=Specialist.MECHANIC)]
    rain = WeatherChange(at_s=8, sky=Sky.RAIN, intensity=0.8)
    rules = {"laps": 2, "weather_changes": (rain,), "pit": PitRules(mandatory_stops=1)}
    return _grid(CIRCUIT, _YARD, entries, [Difficulty.AMATEUR], **rules)


def mayhem() -> Grid:
    """Random inputs on every button: contacts, walls, damage, gears and each assist."""
    manual = attrs.evolve(VEHICLES["drift"], tune=Tune(automatic=False))
    entries = [
        Entry(name="Manual", number=1, vehicle=manual, assists=NO_ASSISTS, dial=100),
        _entry(2, "street", assists=_EVERY_ASSIST, dial=0),
        _entry(3, "truck"),
        _entry(4, "formula", assists=_EVERY_ASSIST),
    ]
    drivers = [_flailing(seed) for seed in range(len(entries))]
    return _grid(CIRCUIT, _YARD, entries, drivers, time_limit_s=14)


def time_trial_on_snow() -> Grid:
    rules = {"laps": 1, "weather": Weather(sky=Sky.SNOW)}
    return _grid(TIME_TRIAL, _YARD, [_entry(1, "rally")], [Difficulty.EXPERT], **rules)


SCENES: tuple[Callable[[], Grid], ...] = (
    every_vehicle,
    pit_stop_in_rain,
    mayhem,
    time_trial_on_snow,
    *GAME_SCENES,
)


def _entry(number: int, vehicle: str, **more: object) -> Entry:
    return Entry(name=f"Car {number}", number=number, vehicle=VEHICLES[vehicle], **more)


def _grid(
    mode: Mode,
    track: Track,
    entries: list[Entry],
    controls: list[Driver | Difficulty],
    **rules: object,
) -> Grid:
    mode = attrs.evolve(mode, ruleset=attrs.evolve(mode.ruleset, countdown_s=1, **rules))
    return Grid(RaceSetup(mode=mode, track=track, entries=tuple(entries)), tuple(controls))


def _flailing(seed: int) -> Driver:
    def drive(view: DriverView) -> Inputs:
        draw = random.Random(seed * 1000 + view.frame // 20).random
        buttons = {button.name.lower(): draw() < 0.06 for button in Button}
        buttons["recovery"] = view.frame == 600 + 40 * seed
        return Inputs(draw() - 0.5, min(2 * draw() + 0.3, 1), float(draw() < 0.1), **buttons)

    return drive
