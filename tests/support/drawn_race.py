"""A race drawn by formula, with no engine: Ben runs into the back of Ada on a straight."""

import numpy as np

from racereferee.domain.observations import Observation, Seen
from racereferee.physics.engine import Body
from racereferee.physics.road import road_for
from racereferee.replay.frames.frames import Frames
from racereferee.replay.log.links import START, linked
from racereferee.replay.log.race_log import RaceLog
from racereferee.replay.log.race_topics import RACE_TOPICS
from tests.support.paper_race import racing

CONTACT_FRAME, ADA_MPS, BEN_MPS = 360, 20.0, 25.0
BODY = Body(length_m=4.0, width_m=2.0)


def drawn_race(rate_hz=30, without=()):
    """Return the race, its log and its Frames. Ada is half a metre to the right of Ben."""
    paper = racing(["Ada", "Ben"])
    paper.do(Observation(CONTACT_FRAME, Seen.TOUCH, 0, 1, 3000, 130, 1, 5000, 0))
    road = road_for(paper.race.setup.track)
    to_contact_s = np.arange(0, 8, 1 / rate_hz) - CONTACT_FRAME / 60
    ada_m = 144 + ADA_MPS * to_contact_s
    ben_m = ada_m - BODY.length_m + (BEN_MPS - ADA_MPS) * np.minimum(to_contact_s, 0)
    distance_m = np.column_stack([ada_m, ben_m])
    offset_m = np.broadcast_to([0.5, 0.0], distance_m.shape)
    x_m, y_m = np.vectorize(road.point_at)(distance_m, offset_m)
    channels = {
        "x_m": x_m,
        "y_m": y_m,
        "heading_rad": np.arctan2(np.gradient(y_m, axis=0), np.gradient(x_m, axis=0)),
        "distance_m": distance_m,
        "offset_m": offset_m,
        "brake": np.zeros_like(x_m),
    }
    kept = {name: table for name, table in channels.items() if name not in without}
    log = RaceLog(list(linked(START, map(RACE_TOPICS.encode, paper.events))), lambda: iter(()))
    return paper.race, log, Frames.at_rate(rate_hz, road, [BODY, BODY], **kept)
