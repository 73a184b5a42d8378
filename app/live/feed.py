"""A running race, in the form that the viewer's `Stage` draws. It only reads the simulation."""

from collections import deque
from collections.abc import Sequence
from math import floor, log10
from typing import Any

import numpy as np

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.race.events import Event, SectorCompleted
from racereferee.domain.race.state import Race
from racereferee.live.ghost import Ghost, GhostCar
from racereferee.physics.bots.minds import Line
from racereferee.physics.bots.racing_line import racing_lines
from racereferee.physics.builtin.channels import CAR_GAUGES, car_readings, world_readings
from racereferee.physics.v1.kernels.car import PitPhase
from racereferee.physics.v1.simulation import Simulation
from racereferee.projections.analysis.road_order import RoadOrder
from racereferee.projections.analysis.tower import classified_lines, goes_by_road
from racereferee.viewer.moments import moments_in
from racereferee.viewer.scenery import scene_of

Data = dict[str, Any]

_BOARD_EVERY_FRAMES = FRAMES_PER_SECOND // 2
_LONGEST_GAP_FRAMES = 180 * FRAMES_PER_SECOND
_LAPS_SHOWN = 10
_PER_UNIT = np.array([[10.0 ** -floor(log10(min(one.step, 1)))] for one in CAR_GAUGES.values()])
"""Rounds each gauge to the decimals that its step has."""


class LiveFeed:
    def __init__(self, race: Race, simulation: Simulation, ghost: Ghost | None) -> None:
        self._simulation, self._ghost = simulation, ghost and GhostCar(ghost)
        lines = racing_lines(simulation.road, max(car.half_width_m for car in simulation.cars))
        self.scene = scene_of(race, simulation) | {
            "racing_line_m": lines.offset_m[Line.RACING].round(2).tolist(),
            "pit_steps": [step.name for step in race.mode.ruleset.pit.steps],
            "pit_limit_kmh": race.mode.ruleset.pit.speed_limit_kmh,
        }
        self._progress_m = np.zeros((2 * _LONGEST_GAP_FRAMES, len(race.cars)))
        self._rows = 0
        self._sectors: list[dict[int, dict[int, tuple[int, int]]]] = [{} for _ in race.cars]
        self._moments: deque[Data] = deque(maxlen=4)
        self._board: Data | None = None

    def follow(self) -> None:
        """Call it before every frame, watched or not, since a gap is read from the past."""
        if self._rows == len(self._progress_m):
            self._rows = _LONGEST_GAP_FRAMES
            self._progress_m[: self._rows] = self._progress_m[self._rows :]
        progress_m = car_readings(self._simulation, self._state(), "progress_m")["progress_m"]
        self._progress_m[self._rows] = progress_m[0, : len(self._sectors)]
        self._rows += 1
        if self._ghost:
            self._ghost.advance()
        if self._simulation.frame % _BOARD_EVERY_FRAMES == 0:
            self._board = None

    def note(self, race: Race, recorded: Sequence[Event]) -> None:
        self._moments += moments_in(race, recorded)
        for event in recorded:
            if isinstance(event, SectorCompleted):
                lap = self._sectors[event.car].setdefault(event.lap, {})
                lap[event.sector] = (event.frame, event.sector_ms)

    def picture(self) -> Data:
        """`cars` has a list for each gauge, or one number where all cars read the same."""
        simulation, state = self._simulation, self._state()
        cars, world = car_readings(simulation, state), world_readings(simulation, state)
        table = np.rint(np.concatenate(list(cars.values())) * _PER_UNIT) / _PER_UNIT
        alike = (table == table[:, :1]).all(axis=1).tolist()
        rows = [row[0] if same else row for row, same in zip(table.tolist(), alike, strict=True)]
        return {
            "cars": dict(zip(cars, rows, strict=True)),
            "world": {name: reading.item() for name, reading in world.items()},
            "ghost": self._ghost and self._ghost.pose(),
        }

    def board(self, race: Race) -> Data:
        """What changes slowly. It is the same object until it is next worked out."""
        if self._board is None:
            self._board = {
                "tower": [line._asdict() for line in self._tower(race)],
                "laps": [self._laps(race, car) for car in range(len(race.cars))],
                "moments": list(self._moments),
            }
        return self._board

    def pit_stop(self, car: int) -> Data | None:
        """Where a driver is in a visit to the pits."""
        state = self._simulation.cars[car]
        if not (state.pit_phase or state.penalty_due):
            return None
        return {
            "phase": PitPhase(int(state.pit_phase)).name.lower(),
            "step": int(state.pit_step),
            "judged": state.pit_step_cost_ms > 0,
            "misses": int(state.pit_misses),
            "penalty_due": bool(state.penalty_due),
        }

    def _state(self) -> Any:
        return self._simulation.memory[np.newaxis]

    def _tower(self, race: Race) -> list[Any]:
        if not goes_by_road(race):
            return classified_lines(race)
        simulation = self._simulation
        progress_m = self._progress_m[max(self._rows - _LONGEST_GAP_FRAMES, 0) : self._rows]
        now = [car.pit_phase >= PitPhase.IN_LANE for car in simulation.cars]
        in_pits = np.broadcast_to(now, progress_m.shape)
        first_frame = simulation.frame + 1 - len(progress_m)
        order = RoadOrder(race, progress_m, in_pits, simulation.road.length_m, first_frame)
        return order.latest(race)

    def _laps(self, race: Race, car: int) -> list[Data]:
        """The latest few, the best, and the one under way."""
        done, sectors = {lap.lap: lap for lap in race.cars[car].laps}, self._sectors[car]
        best = min(done, key=lambda number: done[number].lap_ms, default=None)
        return [
            {
                "frame": done[number].frame if number in done else None,
                "lap_ms": done[number].lap_ms if number in done else None,
                "sectors": list(sectors[number].values()),
            }
            for number in sorted(sectors)
            if number == best or number > len(done) - _LAPS_SHOWN
        ]
