"""Builds a car's view of the games from the state. It only reads."""

import math
from collections.abc import Callable
from typing import Any

from racereferee.domain.setup.games import Games
from racereferee.physics.game_view import GameView, Thing
from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.game_fields import Item
from racereferee.physics.v1.kernels.games.chains import chain_value
from racereferee.physics.v1.kernels.games.pursuit import heat_level
from racereferee.physics.v1.kernels.games.standing import lead_m
from racereferee.physics.v1.kernels.timing import is_red
from racereferee.physics.v1.kernels.world import MarkKind, Race, mark_at, station_at

_AMBER_FRAMES = 30
_MARKS_IN_SIGHT = 4


def game_view_of(
    race: Race, games: Games, car: Car, see: Callable[[float, float], tuple[float, float]]
) -> GameView:
    """Return a car's view of the games. `see` turns x and y into metres ahead and to the right."""
    red_signal_ahead_m = _red_signal_ahead_m(race, car)
    if not race.has_games:
        return GameView(red_signal_ahead_m=red_signal_ahead_m)
    more: dict[str, Any] = {}
    if games.launch and race.frame < car.release_frame:
        more["tree_ambers"] = max(
            4 - math.ceil((car.release_frame - race.frame) / _AMBER_FRAMES), 0
        )
    if games.pursuit:
        more["heat"] = int(heat_level(race, car))
        more["escape_progress"] = min(car.clear_frames / race.escape_frames, 1.0)
        more["bust_progress"] = min(car.pinned_frames / race.bust_frames, 1.0)
    if games.ball:
        goal = station_at(race, 0 if car.side else int(race.stations))
        more["ball"] = Thing(*see(race.ball_x_m, race.ball_y_m))
        more["goal"] = Thing(*see(goal.x_m, goal.y_m))
        more["goals"] = (int(race.blue_goals), int(race.orange_goals))
    return GameView(
        team=games.side_of(int(car.index)),
        red_signal_ahead_m=red_signal_ahead_m,
        chain_points=round(chain_value(race, car)),
        chain_links=int(car.chain_links),
        airborne=bool(games.stunts and car.trick_frames),
        power_up=Item(int(car.item)).name.lower() if car.item else None,
        charges=int(car.charges),
        shielded=bool(car.shield_frames),
        power_play=car.power,
        wrecked=bool(car.wreck_frames),
        lead_m=lead_m(race, car) if games.lead else None,
        **more,
    )


def _red_signal_ahead_m(race: Race, car: Car) -> float | None:
    for index in range(int(car.next_mark), int(min(car.next_mark + _MARKS_IN_SIGHT, race.marks))):
        mark = mark_at(race, index)
        if mark.kind == MarkKind.SIGNAL and is_red(race, mark, race.frame):
            return mark.at_m - (car.distance_m - car.lap_base_m)
    return None
