"""A base for an engine that only moves cars. It adds timing, hashes, bots, views and what-ifs."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import attrs
import numpy as np
from xxhash import xxh3_64_intdigest

from racereferee.domain.errors import BadInputError
from racereferee.domain.inputs import FRAMES_PER_SECOND, FULL_BRAKE, Inputs
from racereferee.domain.observations import LapMark, Observation, Order, OrderKind, Seen
from racereferee.domain.setup.damage import Tier
from racereferee.domain.setup.games import Games
from racereferee.domain.setup.race_setup import Difficulty, RaceSetup
from racereferee.physics.block import Block, InputArray
from racereferee.physics.chauffeur import Chauffeur, speed_plan
from racereferee.physics.driver_view import DriverView, Rival, Viewpoint
from racereferee.physics.engine import Engine, Progress, StandIn
from racereferee.physics.game_view import GameView
from racereferee.physics.marshals import Car, Clock, Marshals, Status

_PACE = {
    Difficulty.NOVICE: 0.5,
    Difficulty.AMATEUR: 0.6,
    Difficulty.PRO: 0.7,
    Difficulty.EXPERT: 0.8,
}
"""The share of its grip that a bot plans with."""
_LEAST_TOUCH_MPS, _RIVALS_WITHIN_M, _ALONGSIDE_M = 0.1, 150, 8
_CAR, _CLOCK = (attrgetter(*attrs.fields_dict(kind)) for kind in (Car, Clock))
_SAMPLED = (
    *("x_m", "y_m", "heading_rad", "distance_m", "offset_m", "speed_mps", "steer", "throttle"),
    *("brake", "laps", "lap_start_ms", "off_pavement", "ghosted"),
)


class Touch(NamedTuple):
    """Two cars met in this frame. With no `other`, a car met a wall."""

    car: int
    other: int | None
    closing_mps: float


class RoadEngine(Engine):
    """Races on a circuit or a stage. A subclass writes `move`, and keeps no state but the cars'."""

    has_what_ifs = True

    def __init__(self, setup: RaceSetup) -> None:
        super().__init__(setup)
        if self.road.arena or setup.ruleset.games != Games():
            raise self._lacks(f"games or arenas, so it cannot play {setup.mode.id} here")
        self._marshals, self._clock, self._hash = Marshals(setup, self.road), Clock(), 0
        self.cars = [self._marshals.on_the_grid(place) for place in range(len(setup.entries))]
        self._bots: dict[int, Difficulty] = {}
        self._passing_through: set[int] = set()

    @abstractmethod
    def move(self, seconds: float) -> Iterable[Touch]:
        """Move each of `cars` on by its inputs, and return what touched."""

    @property
    def frame(self) -> int:
        return int(self._clock.frame)

    @property
    def over(self) -> bool:
        return bool(self._clock.over)

    def advance(self, inputs: InputArray) -> Block:
        inputs, hashes, seen = inputs.copy(), list[int](), list[Observation]()
        for row in inputs:
            if self.over:
                break
            seen += self._step(row)
            self._hash = xxh3_64_intdigest(self._state().tobytes() + row.tobytes(), self._hash)
            hashes.append(self._hash)
        return Block(inputs[: len(hashes)], np.array(hashes, np.uint64), seen)

    def _step(self, row: InputArray) -> list[Observation]:
        clock, marshals, seen = self._clock, self._marshals, []
        started = clock.frame >= marshals.start_frame
        for index, car in enumerate(self.cars):
            if index in self._bots:
                self._drive_bot(index, row[index])
            driven = started and car.status == Status.RUNNING
            given = Inputs.unpacked(row[index].tobytes()) if driven else FULL_BRAKE
            car.steer, car.throttle, car.brake = given.steer, given.throttle, given.brake
            car.ghosted = (
                not (driven and self.setup.ruleset.contact) or index in self._passing_through
            )
        self._passing_through.clear()
        for index, other, closing_mps in sorted(
            (self.move(1 / FRAMES_PER_SECOND) or ()) if started else (),
            key=lambda one: (one.car, one.other or 0),
        ):
            if closing_mps >= _LEAST_TOUCH_MPS and self.cars[index].status == Status.RUNNING:
                kind, mark = (
                    (Seen.WALL_TOUCH, LapMark.WALL_HIT)
                    if other is None
                    else (Seen.TOUCH, LapMark.CONTACT)
                )
                for car in (self.cars[one] for one in (index, other) if one is not None):
                    car.lap_marks = int(car.lap_marks) | mark
                touch = marshals.seen(clock, kind, index, self.cars[index])
                seen.append(touch._replace(subject=other or 0, amount=round(closing_mps * 1000)))
        seen += marshals.watch(clock, self.cars)
        clock.frame += 1
        return seen

    def order(self, order: Order) -> None:
        """It has no pit lane, so a drive-through or a stop-go becomes time after the race."""
        if order.kind is OrderKind.RED_FLAG:
            self._clock.red_flag = 1
        elif order.kind is OrderKind.RETIRE:
            self.cars[order.car].ordered_out = 1

    def save(self) -> bytes:
        return self._hash.to_bytes(8, "little") + self._state().tobytes()

    def restore(self, saved: bytes) -> None:
        if len(saved) != len(self.save()):
            raise BadInputError("this saved state is from another race or another version")
        numbers, clock_cells = np.frombuffer(saved, "<f8", offset=8), len(attrs.fields(Clock))
        self._hash, self._clock = (
            int.from_bytes(saved[:8], "little"),
            Clock(*numbers[:clock_cells].tolist()),
        )
        self.cars = [
            Car(*row) for row in numbers[clock_cells:].reshape(len(self.cars), -1).tolist()
        ]
        self._passing_through.clear()

    def _state(self) -> np.typing.NDArray[np.float64]:
        return np.array(
            [*_CLOCK(self._clock), *(one for car in self.cars for one in _CAR(car))], "<f8"
        )

    def sample(self, channels: Sequence[str]) -> Mapping[str, Any]:
        found = {
            name: [getattr(car, name) for car in self.cars] for name in _SAMPLED if name in channels
        }
        for status in (Status.FINISHED, Status.RETIRED):
            found[status.name.lower()] = [car.status == status for car in self.cars]
        return {name: np.array(own, float) for name, own in found.items() if name in channels}

    def seat_bots(self, levels: Sequence[Difficulty | None], progress: Progress) -> None:  # noqa: ARG002
        self._bots = {car: level for car, level in enumerate(levels) if level}

    def _drive_bot(self, index: int, record: InputArray) -> None:
        """Each bot has a pace of its own, and leaves its side of the road only to pass."""
        own = xxh3_64_intdigest(bytes([index]), self.setup.seed) / 2**64
        grip = self.setup.entries[index].vehicle.base.tyres.dry_grip * _PACE[self._bots[index]]
        chauffeur = self.stand_in(index)
        car, side_m = self.cars[index], 2 if index % 2 else -2
        blocked = any(
            -_ALONGSIDE_M < other.distance_m - car.distance_m < _ALONGSIDE_M + 2 * car.speed_mps
            and abs(other.offset_m - side_m) < 2
            and other.speed_mps < car.speed_mps / 2
            for other in self.cars
            if not other.ghosted
        )
        chauffeur.steer(record, lambda _: -side_m if blocked else side_m)
        chauffeur.keep_speed(record, speed_plan(self.road, 9.81 * grip * (0.9 + 0.1 * own)))

    def stand_in(self, car: int) -> StandIn:
        return Chauffeur(self.road, self.setup.entries[car].vehicle, lambda: self.cars[car])

    def pass_through(self, car: int) -> None:
        self._passing_through.add(car)

    def view(self, car: int) -> DriverView:
        own, road = self.cars[car], self.road
        place = {"x_m": own.x_m, "y_m": own.y_m, "along_m": road.on_lap_m(own.distance_m)}
        heading = {"heading_x": math.cos(own.heading_rad), "heading_y": math.sin(own.heading_rad)}
        eyes, at = Viewpoint(road, place | heading), int(own.station)
        speed_mps, sideways_mps = eyes.ahead_and_right(own.velocity_x_mps, own.velocity_y_mps)
        ahead, right = eyes.ahead_and_right(road.tangent_x.item(at), road.tangent_y.item(at))
        rivals = (
            Rival(entry.name, *eyes.see(other.x_m, other.y_m), other.speed_mps)
            for entry, other in zip(self.setup.entries, self.cars, strict=True)
            if other is not own and other.status == Status.RUNNING
        )
        near = ((math.hypot(one.ahead_m, one.right_m), one.name, one) for one in rivals)
        time_s = (self.frame - self._marshals.start_frame) / FRAMES_PER_SECOND
        common: dict[str, Any] = _ABSENT | place | heading
        return DriverView(
            **common,
            frame=self.frame,
            time_s=time_s,
            started=time_s >= 0,
            finished=own.status != Status.RUNNING,
            lap=int(own.laps) + 1,
            position=1 + sum(other.distance_m > own.distance_m for other in self.cars),
            speed_mps=speed_mps,
            sideways_mps=sideways_mps,
            yaw_rate_rps=-own.yaw_rate_rps,
            offset_m=own.offset_m,
            heading_error_rad=-math.atan2(right, ahead),
            off_pavement=bool(own.off_pavement),
            rivals=tuple(one for apart_m, _, one in sorted(near) if apart_m <= _RIVALS_WITHIN_M),
            road_ahead=eyes.road_ahead,
        )


_ABSENT: dict[str, Any] = {
    **dict.fromkeys(("rpm", "nitrous_s", "tyre_wear"), 0.0),
    **dict.fromkeys(("shift_light", "in_pit_lane", "pit_window_open", "wrong_way"), False),
    **dict.fromkeys(("pit_box_ahead_m", "racing_line_offset_m", "suggested_brake")),
    "gear": 1,
    "damage": Tier.CLEAN,
    "game": GameView(),
}
"""What a driver is shown of the parts that such an engine lacks."""
