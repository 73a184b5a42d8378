"""Where a car's centre can be during a clean lap. Points are complex numbers, east and north."""

import attrs
import numpy as np
from numpy.typing import NDArray

from racereferee.physics.core.records import Memory as Column
from racereferee.physics.geometry import Geometry

Points = NDArray[np.complex128]


@attrs.frozen(eq=False)
class Corridor:
    """One value per station, from the start line to the finish line."""

    along_m: Column
    tangent: Points
    left: Points
    right: Points

    def widened(self, by_m: float) -> "Corridor":
        outward = 1j * self.tangent * by_m
        return attrs.evolve(self, left=self.left + outward, right=self.right - outward)

    def shortest_steps_m(self) -> Column:
        """The least distance from each cross-section to the next. They fan out from one end."""
        onward = (self.tangent[:-1] + self.tangent[1:]) / 2
        by_edge = [(np.diff(edge) * onward.conj()).real for edge in (self.left, self.right)]
        steps_m: Column = np.maximum(np.minimum(*by_edge), 0.0)
        return steps_m


def corridor_of(road: Geometry, reach_m: float) -> Corridor:
    """A car is on the track while any corner of it is, so its centre may be `reach_m` beyond."""
    along_m = road.along_m
    in_lap = (along_m > -road.spacing_m / 2) & (along_m < road.length_m + road.spacing_m / 2)
    centre, tangent = road.x_m + 1j * road.y_m, road.tangent_x + 1j * road.tangent_y
    left_m = np.minimum(road.left_m + reach_m, road.left_wall_m)
    right_m = np.minimum(road.right_m + reach_m, road.right_wall_m)
    return Corridor(
        along_m[in_lap],
        tangent[in_lap].astype(np.complex128),
        (centre + 1j * tangent * left_m)[in_lap].astype(np.complex128),
        (centre - 1j * tangent * right_m)[in_lap].astype(np.complex128),
    )
