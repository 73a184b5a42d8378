"""Staged contacts: two scripted drivers, the real step, and an answer fixed by the script.

A steward can practise on them, and the tests and the benchmark judge the advice on many.
"""

import math
import random
from collections.abc import Callable
from typing import NamedTuple

import attrs
import numpy as np

from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.inputs import FRAMES_PER_SECOND, INPUT_BYTES
from racereferee.domain.setup import Entry, RaceSetup
from racereferee.domain.shipped_modes import CIRCUIT
from racereferee.domain.shipped_vehicles import VEHICLES
from racereferee.domain.suggestions import did_you_mean
from racereferee.domain.track import Track
from racereferee.domain.track_pen import Pen
from racereferee.physics.core.step import InputArray
from racereferee.physics.simulation import Stretch
from racereferee.race_ids import has_race, require_well_formed
from racereferee.replay.location import Location
from racereferee.replay.progress import Progress, unreported
from racereferee.replay.recorder import Recorder
from racereferee.replay.stand_in import StandIn
from racereferee.replay.store import Store

LEADER, CHASER = "Ada", "Ben"
_BRAKING_MPS2 = 6.5
_CORNERING_MPS2 = 6.5
_SETTLE_M = 290.0
"""Before its braking point, a car takes up its place for the scene."""


@attrs.define
class _Part:
    """One driver's script. Distances are from the staged corner's turn-in, on the second lap."""

    lanes: list[tuple[float, float]] | None = None
    """Offsets toward the inside, by distance. None keeps the usual line."""
    late_m: float = 0.0
    corner_scale: float = 1.0
    slow: tuple[float, float, float] | None = None
    """From, to, and the speed to slow to."""


class _Script(NamedTuple):
    culprit: str | None
    gap_m: float
    """From the chaser's centre to the leader's, on the approach."""
    leader: _Part
    chaser: _Part
    hold_until_m: float | None = None
    """The chaser keeps the gap up to here. By default, until the leader brakes."""


class _Stage:
    """A polygon of equal corners, and how fast its drivers take it."""

    def __init__(self, seed: str) -> None:
        self.dice = random.Random(seed)
        pick = self.dice.uniform
        self.corners, self.hand = self.dice.choice((2, 3, 4)), self.dice.choice((-1, 1))
        self.radius_m, self.straight_m = pick(22, 45), pick(460, 500)
        self.half_width_m, self.top_mps = pick(5.5, 7.0), pick(32, 44)
        self.vehicle = VEHICLES[self.dice.choice(("gt", "formula", "street"))]
        self.arc_m = 2 * math.pi * self.radius_m / self.corners
        self.leg_m = self.straight_m + self.arc_m
        self.corner_mps = math.sqrt(_CORNERING_MPS2 * self.radius_m)
        self.braking_m = (self.top_mps**2 - self.corner_mps**2) / (2 * _BRAKING_MPS2)
        self.lane_m = self.half_width_m - 1.6
        self.turn_in_m = (self.corners + self.dice.choice((0, 1))) * self.leg_m + self.straight_m

    def track(self) -> Track:
        pen = Pen(self.half_width_m)
        for _ in range(self.corners):
            pen.straight(self.straight_m).left(-self.hand * 360 / self.corners, self.radius_m)
        return Track(id="staged", name="the Proving Ground", points=tuple(pen.points[:-1]))

    def usual_lane_m(self, at_m: float) -> float:
        """Outside, apex, outside. `at_m` counts from any corner's turn-in."""
        share = min(at_m % self.leg_m / (self.arc_m + 20), 1)
        return -self.lane_m * math.cos(2 * math.pi * share)

    def lane_m_of(self, part: _Part, at_m: float) -> float:
        usual_m, from_m = self.usual_lane_m(at_m), -self.braking_m - _SETTLE_M
        if part.lanes is None:
            return usual_m
        places_m, offsets_m = zip(*part.lanes, strict=True)
        scripted_m = float(np.interp(at_m, places_m, offsets_m))
        share = float(
            np.interp(at_m, (from_m, from_m + 50, self.arc_m + 60, self.arc_m + 160), (0, 1, 1, 0))
        )
        return usual_m + share * (scripted_m - usual_m)

    def speed_mps_of(self, part: _Part, at_m: float) -> float:
        staged = -self.straight_m < at_m < self.arc_m
        corner_mps = self.corner_mps * (part.corner_scale if staged else 1)
        to_corner_m = -at_m if staged else -at_m % self.leg_m * (at_m % self.leg_m > self.arc_m)
        room_m = max(to_corner_m + part.late_m * staged, 0)
        speed_mps = min(math.sqrt(corner_mps**2 + 2 * _BRAKING_MPS2 * room_m), self.top_mps)
        if part.slow and part.slow[0] <= at_m <= part.slow[1]:
            return min(speed_mps, part.slow[2])
        return speed_mps


def _missed_braking_point(stage: _Stage) -> _Script:
    pick = stage.dice.uniform
    # Far enough back that, braking as usual, the chaser would not touch.
    gap_m = pick(6.5, 9) * stage.top_mps / stage.corner_mps
    return _Script(CHASER, gap_m, _Part(), _Part(late_m=gap_m + pick(5, 30)))


def _dive(stage: _Stage) -> _Script:
    """Late braking brings the chaser to the leader's tail, and no further, by turn-in."""
    pick = stage.dice.uniform
    late_m, behind_m = pick(6, 16), pick(4, 7)
    gained_s = late_m * (1 / stage.corner_mps - 1 / stage.top_mps)
    gap_m = stage.top_mps * (gained_s + behind_m / stage.corner_mps)
    chaser = _Part([(0, stage.lane_m * pick(-0.2, 0.6))], late_m=late_m)
    return _Script(CHASER, gap_m, _Part(), chaser)


def _squeeze(stage: _Stage) -> _Script:
    pick, side = stage.dice.uniform, stage.dice.choice((-1, 1))
    edge_m = side * (stage.half_width_m - pick(1.0, 1.5))
    # On the straight, or at the apex with the other car on the inside.
    from_m = (
        pick(0, 10) if side > 0 and stage.dice.random() < 0.6 else -stage.braking_m - pick(60, 80)
    )
    lanes = [(from_m, edge_m - side * pick(3.2, 5)), (from_m + pick(25, 50), edge_m)]
    parts = [_Part(lanes, corner_scale=0.9), _Part([(0, edge_m)], corner_scale=0.9)]
    if from_m < 0 and stage.dice.random() < 0.5:
        return _Script(CHASER, pick(-1.5, 1.5), parts[1], parts[0], stage.arc_m)
    return _Script(LEADER, pick(-1, 0.3), parts[0], parts[1], stage.arc_m)


def _move_under_braking(stage: _Stage) -> _Script:
    pick, side = stage.dice.uniform, stage.dice.choice((-1, 1))
    own_m, from_m = -side * stage.lane_m * pick(0.3, 1), -stage.braking_m * pick(0.7, 0.9)
    other_m = own_m + side * pick(3, 4.2)
    leader = _Part([(from_m, own_m), (from_m + pick(22, 35), other_m)])
    return _Script(LEADER, pick(6, 9), leader, _Part([(0, other_m)], late_m=pick(10, 18)))


def _brake_test(stage: _Stage) -> _Script:
    pick = stage.dice.uniform
    from_m = -stage.braking_m - pick(55, 95)
    leader = _Part(slow=(from_m, from_m + 50, stage.top_mps * pick(0.4, 0.7)))
    return _Script(LEADER, pick(7, 10), leader, _Part(), from_m - 10)


def _unsafe_rejoin(stage: _Stage) -> _Script:
    pick = stage.dice.uniform
    at_m, off_m = -stage.braking_m - pick(10, 30), -stage.half_width_m - pick(2.5, 4)
    lanes = [
        (at_m - 190, -stage.lane_m),
        (at_m - 130, off_m),
        (at_m - 25, off_m),
        (at_m, -stage.lane_m),
    ]
    leader = _Part(lanes, slow=(at_m - 130, at_m + 40, stage.top_mps * pick(0.55, 0.7)))
    return _Script(LEADER, pick(1, 6), leader, _Part(), at_m + 20)


def _side_by_side(stage: _Stage) -> _Script:
    pick, side = stage.dice.uniform, stage.dice.choice((-1, 1))
    at_m, middle_m = pick(-10, stage.arc_m / 3), pick(-1, 1)
    parts = [
        _Part(
            [(at_m, middle_m + one * pick(1.4, 1.9)), (at_m + 25, middle_m + one * pick(0.2, 0.6))],
            corner_scale=0.9,
        )
        for one in (side, -side)
    ]
    return _Script(None, pick(-0.8, 0.3), parts[0], parts[1], stage.arc_m)


SCRIPTS: dict[str, Callable[[_Stage], _Script]] = {
    "missed braking point": _missed_braking_point,
    "dive from far back": _dive,
    "squeeze": _squeeze,
    "move under braking": _move_under_braking,
    "brake test": _brake_test,
    "unsafe rejoin": _unsafe_rejoin,
    "side by side": _side_by_side,
}


def stage_contact(
    store_path: Location,
    race_id: str,
    kind: str,
    seed: int,
    *,
    to_the_flag: bool = False,
    progress: Progress = unreported,
) -> str | None:
    """Record a clean lap and then the scene, and return the culprit. A script can miss."""
    require_well_formed(race_id)
    if kind not in SCRIPTS:
        raise BadInputError(f"there is no staged {kind!r}; {did_you_mean(kind, SCRIPTS)}")
    stage = _Stage(f"{kind} {seed}")
    script = SCRIPTS[kind](stage)
    ruleset = attrs.evolve(CIRCUIT.ruleset, laps=2, countdown_s=1, held_until_start=True)
    entries = [
        Entry(name=name, number=number, vehicle=stage.vehicle)
        for number, name in enumerate((LEADER, CHASER), start=1)
    ]
    mode = attrs.evolve(CIRCUIT, ruleset=ruleset)
    setup = RaceSetup(mode=mode, track=stage.track(), entries=tuple(entries))
    recorder = Recorder(setup, f"A staged contact: {kind}", progress=progress)
    cast = _Cast(stage, script, recorder)
    with Store(store_path, create=True) as store:
        if has_race(store, race_id):
            raise RefusedError(f"the id {race_id!r} is already taken; choose another with --id")
        recorder.start(store, race_id)
        while not recorder.simulation.over and (to_the_flag or not cast.done):
            recorder.record(cast.second())
        recorder.finish()
    return script.culprit


class _Cast:
    def __init__(self, stage: _Stage, script: _Script, recorder: Recorder) -> None:
        self._stage, self._script, self._simulation = stage, script, recorder.simulation
        self._drivers = [StandIn(self._simulation, car) for car in (0, 1)]
        self._scale = stage.corners * stage.leg_m / self._simulation.geometry.length_m

    @property
    def done(self) -> bool:
        past_m = min(self._at_m(car.distance_m) for car in self._simulation.cars)
        return past_m > self._stage.arc_m + 60

    def second(self) -> Stretch:
        """The drivers act twenty times a second, and hold their inputs between."""
        stretches = []
        for _ in range(FRAMES_PER_SECOND // 3):
            inputs = np.zeros((3, 2, INPUT_BYTES), np.uint8)
            for car, part in enumerate((self._script.leader, self._script.chaser)):
                self._drive(car, part, inputs[0, car])
            inputs[1:] = inputs[0]
            stretches.append(self._simulation.advance(inputs))
        return Stretch.joined(stretches)

    def _at_m(self, distance_m: float) -> float:
        return distance_m * self._scale - self._stage.turn_in_m

    def _drive(self, car: int, part: _Part, record: InputArray) -> None:
        stage, driver = self._stage, self._drivers[car]
        driver.steer(record, lambda d: stage.hand * stage.lane_m_of(part, self._at_m(d)))
        chasing_mps = self._chasing_mps() if car else self._waiting_mps(part)
        driver.keep_speed(record, lambda d: chasing_mps or stage.speed_mps_of(part, self._at_m(d)))

    def _waiting_mps(self, part: _Part) -> float | None:
        """Early on the staged straight, the leader accelerates only once the chaser is close."""
        stage, (leader, chaser) = self._stage, self._simulation.cars
        at_m = self._at_m(leader.distance_m)
        far_m = leader.distance_m - chaser.distance_m - max(self._script.gap_m, 7)
        if far_m < 2 or not -stage.straight_m < at_m < -stage.braking_m - _SETTLE_M / 2:
            return None
        return min(max(leader.speed_mps, chaser.speed_mps - 4), stage.speed_mps_of(part, at_m))

    def _chasing_mps(self) -> float | None:
        """On the straights the chaser closes to the gap that the scene needs."""
        stage, script = self._stage, self._script
        leader, chaser = self._simulation.cars
        at_m = self._at_m(leader.distance_m)
        until_m = -stage.braking_m - 10 if script.hold_until_m is None else script.hold_until_m
        if -stage.straight_m < at_m < until_m:
            apart = abs(leader.offset_m - chaser.offset_m) > 2.2 or at_m > -stage.braking_m - 100
            wanted_m = script.gap_m if apart else max(script.gap_m, 7)
        elif (
            at_m < -stage.straight_m
            and stage.arc_m < at_m % stage.leg_m < stage.leg_m - stage.braking_m - 10
        ):
            wanted_m = 25
        else:
            return None
        spare_m = leader.distance_m - chaser.distance_m - wanted_m
        return max(leader.speed_mps + min(max(0.8 * spare_m, -4), 6), 1.0)
