"""What a game did to a car that is no incident: police, traffic, a weapon or a wreck."""

import numpy as np

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.observations import Feat, Seen
from racereferee.domain.race.state import Race
from racereferee.domain.setup.games import Wreck
from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.games.fields import Role
from racereferee.replay.evidence.traces import film
from racereferee.replay.playback.seeking import Replay

_LATELY_FRAMES = 3 * FRAMES_PER_SECOND
_IN_THE_WAY_M = 6.0
"""Centre to centre: touching, or about to."""


def extra_kind(extra: Car) -> str:
    return "police" if extra.role == Role.COP else "traffic"


def interference(replay: Replay, race: Race, cars: tuple[int, ...], frame: int) -> str | None:
    """In words, if one of `cars` met any in the seconds up to `frame`."""
    games = race.mode.ruleset.games
    if frame < 1 or not (games.extras or games.combat or games.wreck is not Wreck.RETIRE):
        return None
    shot = film(replay, max(frame - _LATELY_FRAMES, 1), frame + 1)
    feats = [seen for seen in shot.observations if seen.kind == Seen.FEAT]
    for car in cars:
        driver, own = race.cars[car].driver, shot.cars[car]
        for feat in feats:
            if feat.detail == Feat.HIT and feat.subject == car:
                return f"{driver} had just been hit by {race.cars[feat.car].driver}'s weapon"
            if feat.detail in (Feat.WRECKED, Feat.REJOINED) and feat.car == car:
                return f"{driver} had just been wrecked"
        for extra, body in zip(shot.extras, replay.simulation.extras, strict=True):
            if np.hypot(extra.x_m - own.x_m, extra.y_m - own.y_m).min() < _IN_THE_WAY_M:
                return f"{driver} had just met {extra_kind(body)}"
    return None
