"""Where an imported race's cars would be on the map, had each lap been driven at one speed."""

import numpy as np

from racereferee.physics.road import Road
from racereferee.physics.v1.kernels.records import Memory as Column
from racereferee.projections.analysis.lap_order import frame_at
from racereferee.replay.frames.sampling import sampled_frames
from racereferee.viewer.presentation import Presentation


def estimated_poses(presentation: Presentation, road: Road, every: int) -> dict[str, Column]:
    """Readings as in footage. A car is shown only up to its last timed lap."""
    frames = sampled_frames(presentation.frames, every)
    ends: list[list[tuple[int, int]]] = [[(0, 0)] for _ in presentation.race.cars]
    for crossing in presentation.crossings:
        ends[crossing.car].append((frame_at(crossing.elapsed_ms), crossing.lap))
    laps = np.array([np.interp(frames, *np.transpose(own)) for own in ends]).T
    along_m = laps % 1 * road.length_m
    east, north = (np.interp(along_m, road.along_m, t) for t in (road.tangent_x, road.tangent_y))
    return {
        "x_m": np.interp(along_m, road.along_m, road.x_m),
        "y_m": np.interp(along_m, road.along_m, road.y_m),
        "heading_rad": np.arctan2(north, east),
        "progress_m": laps * road.length_m,
        "hidden": (frames[:, None] >= [own[-1][0] for own in ends]).astype(np.float64),
    }
