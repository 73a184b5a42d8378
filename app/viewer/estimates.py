"""Where an imported race's cars would be on the map, had each lap been driven at one speed."""

import numpy as np

from racereferee.physics.engine import Body
from racereferee.physics.road import Road
from racereferee.projections.analysis.lap_order import frame_at
from racereferee.replay.frames.frames import Frames
from racereferee.viewer.presentation import Presentation, spaced_frames

_LEAST_EVERY = 20


def estimated_frames(presentation: Presentation, road: Road) -> Frames:
    """Make Frames from lap times. A car is shown only up to its last timed lap."""
    cars = len(presentation.race.cars)
    frames = spaced_frames(presentation.frame_count, cars, _LEAST_EVERY)
    ends: list[list[tuple[int, int]]] = [[(0, 0)] for _ in presentation.race.cars]
    for crossing in presentation.crossings:
        ends[crossing.car].append((frame_at(crossing.elapsed_ms), crossing.lap))
    laps = np.array([np.interp(frames, *np.transpose(own)) for own in ends]).T
    along_m = laps % 1 * road.length_m
    east, north = (np.interp(along_m, road.along_m, t) for t in (road.tangent_x, road.tangent_y))
    channels = {
        "x_m": np.interp(along_m, road.along_m, road.x_m),
        "y_m": np.interp(along_m, road.along_m, road.y_m),
        "heading_rad": np.arctan2(north, east),
        "progress_m": laps * road.length_m,
        "hidden": (frames[:, None] >= [own[-1][0] for own in ends]),
    }
    return Frames(road=road, bodies=[Body()] * cars, frame_numbers=frames, channels=channels)
