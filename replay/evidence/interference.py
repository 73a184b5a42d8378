"""What a game did to a car that is no incident: police, traffic, a weapon or a wreck."""

import numpy as np

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.observations import Feat, Seen
from racereferee.domain.race.state import Race
from racereferee.domain.setup.games import Wreck
from racereferee.physics.engine import Body
from racereferee.replay.frames.frames import FrameSource

_LATELY_FRAMES = 3 * FRAMES_PER_SECOND
_IN_THE_WAY_M = 6.0
"""Centre to centre: touching, or about to."""


def extra_kind(body: Body) -> str:
    """Name a body that is no entry."""
    return "police" if body.role == "cop" else "traffic"


def interference(source: FrameSource, race: Race, cars: tuple[int, ...], frame: int) -> str | None:
    """Say in words what a game did to one of `cars` in the seconds up to `frame`, if anything."""
    games = race.mode.ruleset.games
    if frame < 1 or not (games.extras or games.combat or games.wreck is not Wreck.RETIRE):
        return None
    frames = source.sample(range(max(frame - _LATELY_FRAMES, 1), frame + 1), ("x_m", "y_m"))
    feats = [seen for seen in frames.observations if seen.kind == Seen.FEAT]
    for car in cars:
        driver = race.cars[car].driver
        for feat in feats:
            if feat.detail == Feat.HIT and feat.subject == car:
                return f"{driver} had just been hit by {race.cars[feat.car].driver}'s weapon"
            if feat.detail in (Feat.WRECKED, Feat.REJOINED) and feat.car == car:
                return f"{driver} had just been wrecked"
        for extra in range(len(race.cars), len(frames.bodies)) if frames.channels else ():
            apart_m = np.hypot(*(one[:, extra] - one[:, car] for one in frames.channels.values()))
            if apart_m.min() < _IN_THE_WAY_M:
                return f"{driver} had just met {extra_kind(frames.bodies[extra])}"
    return None
