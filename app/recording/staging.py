"""Staged contacts: two scripted drivers, the real step, and an answer fixed by the script.

A steward can practise on them, and the tests and the benchmark judge the advice on many.
"""

from typing import NamedTuple

import attrs
import numpy as np

from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.inputs import FRAMES_PER_SECOND, INPUT_BYTES
from racereferee.domain.setup.race_setup import Entry, RaceSetup
from racereferee.domain.setup.shipped_modes import CIRCUIT
from racereferee.domain.suggestions import did_you_mean
from racereferee.physics.block import InputArray
from racereferee.physics.engine import Engine
from racereferee.races.ids import has_race, require_well_formed
from racereferee.recording.staged_scripts import (
    CHASER,
    LEADER,
    SCRIPTS,
    SETTLE_M,
    Part,
    Script,
    Stage,
)
from racereferee.replay.log.location import Location
from racereferee.replay.log.store import Store
from racereferee.replay.playback.recorder import Recorder
from racereferee.replay.progress import Progress, unreported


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
    stage = Stage(f"{kind} {seed}")
    script = SCRIPTS[kind](stage)
    ruleset = attrs.evolve(CIRCUIT.ruleset, laps=2, countdown_s=1, held_until_start=True)
    entries = [
        Entry(name=name, number=number, vehicle=stage.vehicle)
        for number, name in enumerate((LEADER, CHASER), start=1)
    ]
    mode = attrs.evolve(CIRCUIT, ruleset=ruleset)
    setup = RaceSetup(mode=mode, track=stage.track(), entries=tuple(entries))
    recorder = Recorder(setup, f"A staged contact: {kind}", progress=progress)
    drivers = _Drivers(stage, script, recorder.engine)
    with Store(store_path, create=True) as store:
        if has_race(store, race_id):
            raise RefusedError(f"the id {race_id!r} is already taken; choose another with --id")
        recorder.start(store, race_id)
        while not recorder.engine.over and (to_the_flag or not drivers.done):
            recorder.record(recorder.drive(FRAMES_PER_SECOND, drivers.act))
        recorder.finish()
    return script.culprit


class _Car(NamedTuple):
    distance_m: float
    offset_m: float
    speed_mps: float


class _Drivers:
    """The two scripted drivers. They act twenty times a second, and hold their inputs between."""

    def __init__(self, stage: Stage, script: Script, engine: Engine) -> None:
        self._stage, self._script, self._engine = stage, script, engine
        self._drivers = [engine.stand_in(car) for car in (0, 1)]
        self._scale = stage.corners * stage.leg_m / engine.road.length_m
        self._held = np.zeros((2, INPUT_BYTES), np.uint8)

    @property
    def done(self) -> bool:
        return min(self._at_m(car.distance_m) for car in self._look()) > self._stage.arc_m + 60

    def act(self, inputs: InputArray) -> None:
        if self._engine.frame % 3 == 0:
            self._cars = self._look()
            for car, part in enumerate((self._script.leader, self._script.chaser)):
                self._drive(car, part, self._held[car])
        inputs[:] = self._held

    def _look(self) -> list[_Car]:
        now = self._engine.sample(("distance_m", "offset_m", "sensed_speed_mps"))
        return list(map(_Car, *(column.tolist() for column in now.values())))

    def _at_m(self, distance_m: float) -> float:
        return distance_m * self._scale - self._stage.turn_in_m

    def _drive(self, car: int, part: Part, record: InputArray) -> None:
        stage, driver = self._stage, self._drivers[car]
        driver.steer(record, lambda d: stage.hand * stage.lane_m_of(part, self._at_m(d)))
        chasing_mps = self._chasing_mps() if car else self._waiting_mps(part)
        driver.keep_speed(record, lambda d: chasing_mps or stage.speed_mps_of(part, self._at_m(d)))

    def _waiting_mps(self, part: Part) -> float | None:
        """Early on the staged straight, the leader accelerates only once the chaser is close."""
        stage, (leader, chaser) = self._stage, self._cars
        at_m = self._at_m(leader.distance_m)
        far_m = leader.distance_m - chaser.distance_m - max(self._script.gap_m, 7)
        if far_m < 2 or not -stage.straight_m < at_m < -stage.braking_m - SETTLE_M / 2:
            return None
        return min(max(leader.speed_mps, chaser.speed_mps - 4), stage.speed_mps_of(part, at_m))

    def _chasing_mps(self) -> float | None:
        """On the straights the chaser closes to the gap that the scene needs."""
        stage, script = self._stage, self._script
        leader, chaser = self._cars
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
