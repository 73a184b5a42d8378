"""What does not move: the road and what is on it, the cars' looks, and the HUD's panels."""

import re
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from racereferee.domain.modes.hud import panels_of
from racereferee.domain.race.state import Car, Race
from racereferee.domain.race.timesheet import Session
from racereferee.domain.setup.damage import Tier
from racereferee.domain.setup.handling import Profile
from racereferee.domain.setup.mode import Scoring
from racereferee.domain.setup.track import Track, TrackKind
from racereferee.projections.analysis.tower import goes_by_road

if TYPE_CHECKING:
    from racereferee.physics.road import Road
    from racereferee.physics.v1.simulation import Simulation

Data = dict[str, Any]

_ROAD_DIGITS = {
    **dict.fromkeys(("x_m", "y_m", "left_m", "right_m", "left_wall_m", "right_wall_m"), 2),
    "tangent_x": 4,
    "tangent_y": 4,
    "curvature_per_m": 4,
    "pit_width_m": 1,
    "dirt": 1,
}
_PLAIN_CAR = {"role": "racer", "shape": "car", "length_m": 4.8, "width_m": 2.0}
_SHAPES = {Profile.BIKE: "bike", Profile.ANTI_GRAV: "craft", Profile.POD_RACER: "craft"}
_OPEN_WHEEL_KG = 900


def shown_title(race: Race) -> str:
    """A title that someone chose stands as it is. One that was made up is put in better words."""
    if race.title.startswith(f"{race.mode.id} at "):
        mode = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", race.mode.id.removeprefix("Race."))
        return mode + race.title.removeprefix(race.mode.id)
    if race.title in list(Session):
        return f"{race.venue} {race.title}" if race.venue else race.title.capitalize()
    return race.title


def scene_of(race: Race, simulation: "Simulation | None") -> Data:
    """All that the page's `Stage` needs before its first frame. An import has no simulation."""
    ruleset = race.mode.ruleset
    scored = not goes_by_road(race) and race.mode.scoring is not Scoring.BEST_ELAPSED_TIME
    scene: Data = {
        "title": shown_title(race),
        "scored": scored,
        "venue": race.venue,
        "mode": race.mode.id.removeprefix("Race."),
        "objective": race.mode.summary,
        "panels": [attrs.asdict(panel) for panel in panels_of(race.mode)],
        "cars": [_PLAIN_CAR | _identity(car) for car in race.cars],
        "road": None,
        "start_frame": 0,
        "duration_s": 0,
        "estimated": simulation is None,
    }
    if simulation is None:
        return scene | {"panels": scene["panels"][:2]}
    from racereferee.physics.driver_view import WRONG_WAY_SHORT_TEXT, WRONG_WAY_TEXT
    from racereferee.physics.v1.kernels.games.fields import Item

    games = ruleset.games
    return scene | {
        "venue": race.setup.track.name or race.venue,
        "cars": [
            who | build
            for who, build in zip(
                _identities(race, simulation), _builds(race, simulation), strict=True
            )
        ],
        "road": road_of(race.setup.track, simulation.road) | _furniture(simulation),
        "start_frame": int(simulation.race.start_frame),
        "duration_s": ruleset.duration_s,
        "ball": games.ball and attrs.asdict(games.ball),
        "winning_lead_m": games.lead and games.lead.winning_m,
        "wrong_way": [WRONG_WAY_TEXT, WRONG_WAY_SHORT_TEXT],
        "items": [item.name.lower() for item in Item],
        "tiers": [tier.name.title() for tier in Tier],
    }


def road_of(track: Track, road: "Road") -> Data:
    lane = road.pit_lane
    return {
        **{name: np.round(getattr(road, name), n).tolist() for name, n in _ROAD_DIGITS.items()},
        "closed": road.closed,
        "arena": track.kind is TrackKind.ARENA,
        "length_m": road.length_m,
        "spacing_m": road.spacing_m,
        "first_station_m": road.first_station_m,
        "pit_lane": lane and attrs.asdict(lane),
        "patches": [],
        "marks": [],
        "weathers": [],
    }


def _furniture(simulation: "Simulation") -> Data:
    """From the step's own tables, so that each thing is drawn where it acts."""
    from racereferee.physics.v1.kernels import world

    race = simulation.race

    def rows(count: float, row_at: Any, kind_field: str, kinds: Any) -> list[Data]:
        return [
            {name: getattr(row, name) for name in row.FIELDS}
            | {kind_field: kinds(int(getattr(row, kind_field))).name.lower()}
            for row in (row_at(race, index) for index in range(int(count)))
        ]

    return {
        "patches": rows(race.patches, world.patch_at, "kind", world.PatchKind),
        "marks": rows(race.marks, world.mark_at, "kind", world.MarkKind),
        "weathers": rows(race.weathers, world.conditions_at, "falling", world.Falling),
    }


def _identity(car: Car) -> Data:
    team = car.timing.team if car.timing else ""
    return {"name": car.driver, "number": car.number, "team": team, "side": car.side}


def _identities(race: Race, simulation: "Simulation") -> list[Data]:
    entered = zip(race.cars, race.entries, strict=True)
    extras = [{"name": "", "number": None, "team": "", "side": ""} for _ in simulation.extras]
    return [*(_identity(car) | {"team": entry.team} for car, entry in entered), *extras]


def _builds(race: Race, simulation: "Simulation") -> list[Data]:
    from racereferee.physics.v1.kernels.games.fields import Role

    shapes = [
        _SHAPES.get(
            entry.vehicle.base.profile, "formula" if car.mass_kg < _OPEN_WHEEL_KG else "car"
        )
        for entry, car in zip(race.entries, simulation.cars, strict=True)
    ] + ["car"] * len(simulation.extras)
    return [
        {
            "role": Role(int(car.role)).name.lower(),
            "shape": shape,
            "length_m": 2 * car.half_length_m,
            "width_m": 2 * car.half_width_m,
            **{name: getattr(car, name) for name in ("idle_rpm", "redline_rpm", "release_frame")},
            **{
                name: getattr(car, name) for name in ("pit_box_m", "home_distance_m", "home_across")
            },
        }
        for car, shape in zip((*simulation.cars, *simulation.extras), shapes, strict=True)
    ]
