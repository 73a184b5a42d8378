"""The script of each kind of staged contact, and the circuit that it is played on."""

import math
import random
from collections.abc import Callable
from typing import NamedTuple

import attrs
import numpy as np

from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.domain.setup.track import Track
from racereferee.domain.setup.track_pen import Pen

LEADER, CHASER = "Ada", "Ben"
_BRAKING_MPS2 = 6.5
_CORNERING_MPS2 = 6.5
SETTLE_M = 290.0
"""How far before its braking point a car starts to move onto its scripted line."""


@attrs.define
class Part:
    """One driver's script. Distances are from the staged corner's turn-in, on the second lap."""

    lanes: list[tuple[float, float]] | None = None
    """Offsets toward the inside, by distance. None keeps the usual line."""
    late_m: float = 0.0
    corner_scale: float = 1.0
    slow: tuple[float, float, float] | None = None
    """Where a slow stretch starts and ends, and the speed in it."""


class Script(NamedTuple):
    culprit: str | None
    gap_m: float
    """From the chaser's centre to the leader's, on the approach."""
    leader: Part
    chaser: Part
    hold_until_m: float | None = None
    """The chaser keeps the gap up to here. By default, until the leader brakes."""


class Stage:
    """A random circuit of equal corners and straights, and the speeds that its drivers use."""

    def __init__(self, seed: str) -> None:
        self.rng = random.Random(seed)
        pick = self.rng.uniform
        self.corners, self.hand = self.rng.choice((2, 3, 4)), self.rng.choice((-1, 1))
        self.radius_m, self.straight_m = pick(22, 45), pick(460, 500)
        self.half_width_m, self.top_mps = pick(5.5, 7.0), pick(32, 44)
        self.vehicle = VEHICLES[self.rng.choice(("gt", "formula", "street"))]
        self.arc_m = 2 * math.pi * self.radius_m / self.corners
        self.leg_m = self.straight_m + self.arc_m
        self.corner_mps = math.sqrt(_CORNERING_MPS2 * self.radius_m)
        self.braking_m = (self.top_mps**2 - self.corner_mps**2) / (2 * _BRAKING_MPS2)
        self.lane_m = self.half_width_m - 1.6
        self.turn_in_m = (self.corners + self.rng.choice((0, 1))) * self.leg_m + self.straight_m

    def track(self) -> Track:
        pen = Pen(self.half_width_m)
        for _ in range(self.corners):
            pen.straight(self.straight_m).left(-self.hand * 360 / self.corners, self.radius_m)
        return Track(id="staged", name="the Proving Ground", points=tuple(pen.points[:-1]))

    def usual_lane_m(self, at_m: float) -> float:
        """Return the usual line's offset (outside, apex, outside), `at_m` after any turn-in."""
        share = min(at_m % self.leg_m / (self.arc_m + 20), 1)
        return -self.lane_m * math.cos(2 * math.pi * share)

    def lane_m_of(self, part: Part, at_m: float) -> float:
        usual_m, from_m = self.usual_lane_m(at_m), -self.braking_m - SETTLE_M
        if part.lanes is None:
            return usual_m
        places_m, offsets_m = zip(*part.lanes, strict=True)
        scripted_m = float(np.interp(at_m, places_m, offsets_m))
        share = float(
            np.interp(at_m, (from_m, from_m + 50, self.arc_m + 60, self.arc_m + 160), (0, 1, 1, 0))
        )
        return usual_m + share * (scripted_m - usual_m)

    def speed_mps_of(self, part: Part, at_m: float) -> float:
        staged = -self.straight_m < at_m < self.arc_m
        corner_mps = self.corner_mps * (part.corner_scale if staged else 1)
        to_corner_m = -at_m if staged else -at_m % self.leg_m * (at_m % self.leg_m > self.arc_m)
        room_m = max(to_corner_m + part.late_m * staged, 0)
        speed_mps = min(math.sqrt(corner_mps**2 + 2 * _BRAKING_MPS2 * room_m), self.top_mps)
        if part.slow and part.slow[0] <= at_m <= part.slow[1]:
            return min(speed_mps, part.slow[2])
        return speed_mps


def _missed_braking_point(stage: Stage) -> Script:
    pick = stage.rng.uniform
    # Far enough back that, braking as usual, the chaser would not touch.
    gap_m = pick(6.5, 9) * stage.top_mps / stage.corner_mps
    return Script(CHASER, gap_m, Part(), Part(late_m=gap_m + pick(5, 30)))


def _dive(stage: Stage) -> Script:
    """Script a dive: late braking brings the chaser only to the leader's tail by turn-in."""
    pick = stage.rng.uniform
    late_m, behind_m = pick(6, 16), pick(4, 7)
    gained_s = late_m * (1 / stage.corner_mps - 1 / stage.top_mps)
    gap_m = stage.top_mps * (gained_s + behind_m / stage.corner_mps)
    chaser = Part([(0, stage.lane_m * pick(-0.2, 0.6))], late_m=late_m)
    return Script(CHASER, gap_m, Part(), chaser)


def _squeeze(stage: Stage) -> Script:
    pick, side = stage.rng.uniform, stage.rng.choice((-1, 1))
    edge_m = side * (stage.half_width_m - pick(1.0, 1.5))
    # On the straight, or at the apex with the other car on the inside.
    from_m = (
        pick(0, 10) if side > 0 and stage.rng.random() < 0.6 else -stage.braking_m - pick(60, 80)
    )
    lanes = [(from_m, edge_m - side * pick(3.2, 5)), (from_m + pick(25, 50), edge_m)]
    parts = [Part(lanes, corner_scale=0.9), Part([(0, edge_m)], corner_scale=0.9)]
    if from_m < 0 and stage.rng.random() < 0.5:
        return Script(CHASER, pick(-1.5, 1.5), parts[1], parts[0], stage.arc_m)
    return Script(LEADER, pick(-1, 0.3), parts[0], parts[1], stage.arc_m)


def _move_under_braking(stage: Stage) -> Script:
    pick, side = stage.rng.uniform, stage.rng.choice((-1, 1))
    own_m, from_m = -side * stage.lane_m * pick(0.3, 1), -stage.braking_m * pick(0.7, 0.9)
    other_m = own_m + side * pick(3, 4.2)
    leader = Part([(from_m, own_m), (from_m + pick(22, 35), other_m)])
    return Script(LEADER, pick(6, 9), leader, Part([(0, other_m)], late_m=pick(10, 18)))


def _brake_test(stage: Stage) -> Script:
    pick = stage.rng.uniform
    from_m = -stage.braking_m - pick(55, 95)
    leader = Part(slow=(from_m, from_m + 50, stage.top_mps * pick(0.4, 0.7)))
    return Script(LEADER, pick(7, 10), leader, Part(), from_m - 10)


def _unsafe_rejoin(stage: Stage) -> Script:
    pick = stage.rng.uniform
    at_m, off_m = -stage.braking_m - pick(10, 30), -stage.half_width_m - pick(2.5, 4)
    lanes = [
        (at_m - 190, -stage.lane_m),
        (at_m - 130, off_m),
        (at_m - 25, off_m),
        (at_m, -stage.lane_m),
    ]
    leader = Part(lanes, slow=(at_m - 130, at_m + 40, stage.top_mps * pick(0.55, 0.7)))
    return Script(LEADER, pick(1, 6), leader, Part(), at_m + 20)


def _side_by_side(stage: Stage) -> Script:
    pick, side = stage.rng.uniform, stage.rng.choice((-1, 1))
    at_m, middle_m = pick(-10, stage.arc_m / 3), pick(-1, 1)
    parts = [
        Part(
            [(at_m, middle_m + one * pick(1.4, 1.9)), (at_m + 25, middle_m + one * pick(0.2, 0.6))],
            corner_scale=0.9,
        )
        for one in (side, -side)
    ]
    return Script(None, pick(-0.8, 0.3), parts[0], parts[1], stage.arc_m)


SCRIPTS: dict[str, Callable[[Stage], Script]] = {
    "missed braking point": _missed_braking_point,
    "dive from far back": _dive,
    "squeeze": _squeeze,
    "move under braking": _move_under_braking,
    "brake test": _brake_test,
    "unsafe rejoin": _unsafe_rejoin,
    "side by side": _side_by_side,
}
