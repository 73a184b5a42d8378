"""The modes that come with the product, and the signature of the whole catalogue."""

import json
import zlib
from collections.abc import Iterable
from typing import Any

import attrs

from racereferee.domain.setup import games as game
from racereferee.domain.setup.games import Games, PowerUp, Wreck
from racereferee.domain.setup.mode import Mode, Scoring
from racereferee.domain.setup.ruleset import Network, Ruleset, Start
from racereferee.domain.validation import is_added

_MODE_FIELDS = attrs.fields_dict(Mode)
_GAME_FIELDS = attrs.fields_dict(Games)
_HALF_HOUR_S = 1800


def _mode(name: str, family: str, summary: str, track: str, vehicle: str, **settings: Any) -> Mode:
    """Make a mode. Each setting goes to the mode, its games or its ruleset, by its name."""
    own = {key: settings.pop(key) for key in list(settings) if key in _MODE_FIELDS}
    games = {key: settings.pop(key) for key in list(settings) if key in _GAME_FIELDS}
    return Mode(
        id=f"Race.{name}",
        family=family,
        summary=summary,
        default_track=track,
        default_vehicle=vehicle,
        ruleset=Ruleset(games=Games(**games), **settings),
        **own,
    )


_AGAINST_THE_CLOCK: dict[str, Any] = {
    "scoring": Scoring.BEST_ELAPSED_TIME,
    "start": Start.SAME_SPOT,
    "held_until_start": True,
    "flag_ends_race": False,
    "finish_window_s": _HALF_HOUR_S,
}
_GHOST: dict[str, Any] = _AGAINST_THE_CLOCK | {
    "network": Network.ASYNC_GHOST,
    "contact": False,
    "default_drivers": 1,
}
_ROUGH: dict[str, Any] = {"bump_drafting": True, "held_until_start": True}
_LAST_ONE_LEFT: dict[str, Any] = {
    "scoring": Scoring.ELIMINATOR_SURVIVAL,
    "min_drivers": 2,
    "laps": 64,
}
_HEAD_TO_HEAD: dict[str, Any] = {
    "scoring": Scoring.CANYON_LEAD_DISTANCE,
    "min_drivers": 2,
    "default_drivers": 2,
}
_CHASE: dict[str, Any] = _ROUGH | {
    "scoring": Scoring.PURSUIT_ESCAPE,
    "laps": 0,
    "duration_s": 180,
    "cosmetic_damage": True,
}

CIRCUIT = _mode(
    "Circuit", "Circuit", "First to finish the laps, or most laps in the time.", "four-gates", "gt"
)
TIME_TRIAL = _mode(
    "TimeTrial", "TimeAttack", "The best valid lap, with no contact.", "four-gates", "gt", **_GHOST
)
_CATALOGUE = (
    CIRCUIT,
    _mode(
        "Sprint", "Circuit", "Point to point. Running a red signal costs a penalty.",
        "old-town", "street", laps=1, dial=55,
    ),
    _mode(
        "Drag.QuarterMile", "Drag", "Launch, shift on the light, and do not beat the green.",
        "drag-strip", "street", scoring=Scoring.BEST_ELAPSED_TIME, max_drivers=8,
        default_drivers=2, laps=1, start=Start.ABREAST, finish_window_s=60, launch=game.Launch(),
    ),
    _mode(
        "Drift", "Drift", "Angle times speed times time, in chains that a touch loses.",
        "drift-park", "drift", scoring=Scoring.DRIFT_SCORE, default_drivers=4, laps=2, dial=35,
        flag_ends_race=False, drifting=game.Drifting(),
    ),
    TIME_TRIAL,
    _mode(
        "Eliminator", "Elimination", "The last car goes out every 20 seconds.",
        "four-gates", "gt", elimination=game.Elimination(every_s=20), **_LAST_ONE_LEFT,
    ),
    _mode(
        "SpeedTrap", "TimeAttack", "The greatest sum of speeds through the traps.",
        "speed-ring", "street", scoring=Scoring.SPEED_TRAP_AGGREGATE, default_drivers=6, laps=2,
        dial=55, flag_ends_race=False,
    ),
    _mode(
        "Knockout", "Elimination", "The last car goes out on each lap.",
        "four-gates", "gt", default_drivers=6, elimination=game.Elimination(), **_LAST_ONE_LEFT,
    ),
    _mode(
        "Outrun", "Duel", "Open a lead of 120 m, or be ahead at the flag.",
        "ring-road", "street", max_drivers=8, dial=25, lead=game.Lead(), **_HEAD_TO_HEAD,
    ),
    _mode(
        "RaceDayTournament", "Tournament", "Points over two heats and a final.",
        "four-gates", "gt", scoring=Scoring.TOURNAMENT_POINTS, tournament=game.Tournament(),
    ),
    _mode(
        "CustomRoom", "Custom", "The host's own rules and scoring, online only.",
        "four-gates", "gt", requires_online=True, dial=25,
    ),
    _mode(
        "Pursuit.Evade", "Pursuit", "Get clear of the police, and never be held still.",
        "ring-road", "street", max_drivers=8, default_drivers=3, dial=20,
        pursuit=game.Pursuit(police=3), **_CHASE,
    ),
    _mode(
        "CopsVsRacers", "Pursuit", "Racers score by escaping, and cops by busting them.",
        "ring-road", "street", min_drivers=2, max_drivers=16, default_drivers=6, dial=78,
        pursuit=game.Pursuit(), **_CHASE,
    ),
    _mode(
        "Combat.Blur", "Combat", "Pick up power-ups, and incapacitate rivals with them.",
        "foundry", "street", scoring=Scoring.COMBAT_TAKEDOWN, max_drivers=20, dial=20,
        combat=game.Combat(power_ups=(PowerUp.BOLT, PowerUp.BOLT, *PowerUp)), wreck=Wreck.RESPAWN,
        **_ROUGH,
    ),
    _mode(
        "DeathRace", "Combat", "Guns and full damage. A car that is killed stays out.",
        "foundry", "truck", scoring=Scoring.COMBAT_TAKEDOWN, max_drivers=20, dial=20,
        combat=game.Combat(
            power_ups=(PowerUp.BOLT, PowerUp.BOLT, PowerUp.SHIELD), charges=3, hit_damage=22.0
        ),
        **_ROUGH,
    ),
    _mode(
        "PowerPlay", "Combat", "Draft and drift to charge the hazards, then set one off.",
        "foundry", "street", max_drivers=20, dial=30, power_plays=game.PowerPlays(),
        wreck=Wreck.RESPAWN, **_ROUGH,
    ),
    _mode(
        "CanyonDuel", "Duel", "Lead one run and chase the next. The bigger lead wins.",
        "canyon", "drift", max_drivers=2, laps=1, dial=45, time_limit_s=_HALF_HOUR_S,
        lead=game.Lead(swap_roles=True), **_HEAD_TO_HEAD,
    ),
    _mode(
        "Rally.Stage", "Rally", "One at a time against the clock, on tarmac and dirt.",
        "forest-stage", "rally", default_drivers=6, laps=1, start_interval_s=10,
        any_lap_counts=True, **_AGAINST_THE_CLOCK,
    ),
    _mode("Bike.Street", "Bike", "Superbikes, which lean before they turn.", "ring-road", "bike"),
    _mode(
        "PodRacer.AntiGrav", "AntiGrav", "Hovering pods, centring magnets and speed bands.",
        "skyway", "pod", dial=40,
    ),
    _mode(
        "Crossover.GetOutAndFight", "Crossover",
        "A totaled car's driver fights in another game, to rejoin or retire.",
        "foundry", "street", max_drivers=20, dial=30, wreck=Wreck.FIGHT, wreck_s=20.0,
        damage_scale=12.0, **_ROUGH,
    ),
    _mode(
        "VehicleSoccer", "Arena", "Two sides of up to four, one ball, and first to five goals.",
        "pitch", "rally", scoring=Scoring.GOAL_SCORE, min_drivers=2, max_drivers=8,
        default_drivers=4, laps=0, duration_s=180, dial=10, cosmetic_damage=True, ball=game.Ball(),
        **_ROUGH,
    ),
    _mode(
        "VehicleStunt", "Arena", "Air time and spins off ramps, in combos. Land straight.",
        "stunt-park", "rally", scoring=Scoring.STUNT_COMBO_SCORE, default_drivers=4, laps=2,
        dial=20, contact=False, flag_ends_race=False, cosmetic_damage=True, stunts=game.Stunts(),
    ),
    _mode(
        "CrashBreaker", "Arena", "The most damage done to traffic in one lap.",
        "ring-road", "truck", scoring=Scoring.CRASH_DAMAGE_SCORE, max_drivers=8, default_drivers=3,
        laps=1, dial=20, flag_ends_race=False, cosmetic_damage=True, traffic=game.Traffic(),
        **_ROUGH,
    ),
    _mode(
        "TrackmaniaTimeTrial", "TimeAttack", "Through every checkpoint, with respawn at the last.",
        "checkpoint-run", "formula", laps=1, dial=15, cosmetic_damage=True, checkpoints=True,
        any_lap_counts=True, **_GHOST,
    ),
)  # fmt: skip

MODES = {mode.id: mode for mode in _CATALOGUE}


def signature(modes: Iterable[Mode] = _CATALOGUE) -> str:
    """Return a CRC-32 of every setting of every mode, to tell whether two catalogues agree."""

    def counts(field: "attrs.Attribute[Any]", value: object) -> bool:
        # A setting that came later changes nothing at its default, so it moves no signature.
        return not is_added(field) or value != field.default

    settings = json.dumps([attrs.asdict(mode, filter=counts) for mode in modes], sort_keys=True)
    return f"{zlib.crc32(settings.encode()):08x}"
