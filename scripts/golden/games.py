"""A short golden race for each scoring model that the plain races do not cover."""

import attrs

from racereferee.domain.setup import games
from racereferee.domain.setup import track as features
from racereferee.domain.setup.race_setup import Difficulty, Entry, RaceSetup
from racereferee.domain.setup.shipped_modes import MODES
from racereferee.domain.setup.shipped_tracks import shipped_track
from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.domain.setup.track import Point, Track, TrackKind
from racereferee.recording.grid import Grid


def drag_race() -> Grid:
    return _grid("Drag.QuarterMile", 1, _strip(100, 8))


def drift_score() -> Grid:
    return _grid("Drift", 1, time_limit_s=16)


def eliminator_survival() -> Grid:
    return _grid("Eliminator", 3, changed={"elimination": games.Elimination(every_s=2)})


def speed_trap_aggregate() -> Grid:
    return _grid("SpeedTrap", 1, _strip(100, 8, speed_traps_m=(40.0, 90.0)))


def canyon_lead_distance() -> Grid:
    return _grid("CanyonDuel", 2, _strip(60, 5))


def tournament_points() -> Grid:
    return _grid("RaceDayTournament", 2, _strip(60, 6), {"tournament": games.Tournament(races=2)})


def pursuit_escape() -> Grid:
    chase = games.Pursuit(police=1, sight_m=30.0, heat_every_s=1.0, escape_s=1.0)
    return _grid("Pursuit.Evade", 1, changed={"pursuit": chase}, duration_s=12)


def combat_takedown() -> Grid:
    guns = games.Combat(power_ups=(games.PowerUp.BOLT,), charges=3, reload_s=0.3)
    road = _strip(120, 2, pickups=(features.Pickup(from_m=1.0, to_m=6.0),))
    return _grid("Combat.Blur", 2, road, {"combat": guns, "wreck_s": 0.5})


def power_play() -> Grid:
    road = _strip(170, 2, hazards=(features.Hazard(from_m=130.0, to_m=150.0),))
    return _grid(
        "PowerPlay",
        2,
        road,
        {"power_plays": games.PowerPlays(charge_s=0.5), "wreck": games.Wreck.FIGHT, "wreck_s": 0.5},
    )


def goal_score() -> Grid:
    ball = games.Ball(goal_width_m=40.0, winning_goals=1)
    return _grid(
        "VehicleSoccer", 2, _strip(60, 14, kind=TrackKind.ARENA), {"ball": ball}, duration_s=25
    )


def stunt_combo_score() -> Grid:
    ramp = features.Ramp(from_m=130.0, to_m=142.0, height_m=2.6)
    return _grid("VehicleStunt", 1, _strip(260, 14, ramps=(ramp,)))


def crash_damage_score() -> Grid:
    traffic = games.Traffic(cars=2, speed_kmh=5.0)
    return _grid("CrashBreaker", 1, _strip(140, 2), {"traffic": traffic}, time_limit_s=9)


GAME_SCENES = (
    drag_race,
    drift_score,
    eliminator_survival,
    speed_trap_aggregate,
    canyon_lead_distance,
    tournament_points,
    pursuit_escape,
    combat_takedown,
    power_play,
    goal_score,
    stunt_combo_score,
    crash_damage_score,
)


def _strip(length_m: float, half_width_m: float, **more: object) -> Track:
    ends = tuple(Point(x_m, 0.0, half_width_m, half_width_m) for x_m in (0.0, length_m))
    return Track(id="strip", points=ends, **{"kind": TrackKind.STAGE} | more)


def _grid(
    name: str, cars: int, track: Track | None = None, changed: dict | None = None, **rules: object
) -> Grid:
    mode = MODES[f"Race.{name}"]
    played = attrs.evolve(mode.ruleset.games, **changed or {})
    ruleset = attrs.evolve(mode.ruleset, countdown_s=1, games=played, **rules)
    vehicle = VEHICLES[mode.default_vehicle]
    setup = RaceSetup(
        mode=attrs.evolve(mode, ruleset=ruleset),
        track=track or shipped_track(mode.default_track),
        entries=tuple(
            Entry(name=f"Car {n}", number=n, vehicle=vehicle) for n in range(1, cars + 1)
        ),
    )
    return Grid(setup, (Difficulty.EXPERT, *[Difficulty.NOVICE] * (cars - 1)))
