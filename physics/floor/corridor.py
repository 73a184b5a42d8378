"""Where a car's centre can be during a clean lap. Points are complex numbers, east and north."""

import attrs
import numpy as np
from numpy.typing import NDArray

from racereferee.physics.road import Column, Road

Points = NDArray[np.complex128]


@attrs.frozen(eq=False)
class Corridor:
    """The edges between which a car's centre stays, at each station from start to finish."""

    along_m: Column
    tangent: Points
    left: Points
    right: Points

    def widened(self, by_m: float) -> "Corridor":
        outward = 1j * self.tangent * by_m
        return attrs.evolve(self, left=self.left + outward, right=self.right - outward)

    def between(self, first: int, last: int) -> "Corridor":
        return Corridor(*(one[first : last + 1] for one in attrs.astuple(self, recurse=False)))


def corridor_of(road: Road, reach_m: float) -> Corridor:
    """Return the road widened by `reach_m`, as a car is on the track while any corner is."""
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
