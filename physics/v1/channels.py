"""How each channel is read from the state of physics 1. Nothing here writes to the state."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from racereferee.domain.inputs import PEDAL_STEPS, STEER_STEPS
from racereferee.physics.v1.kernels.car import Car, PitPhase, Status
from racereferee.physics.v1.kernels.games.pursuit import MOST_HEAT
from racereferee.physics.v1.kernels.world import Race

Column = Any
"""An array with a row for each sample and a column for each body."""


class _Fields:
    """The step's fields by name."""

    def __init__(self, read: Callable[[str], Column]) -> None:
        self._read = read

    def __getattr__(self, name: str) -> Column:
        return self._read(name)


_Reader = Callable[[_Fields, Race], Column]


def _field(name: str) -> _Reader:
    return lambda fields, _: getattr(fields, name)


def _input_byte(car: _Fields, place: int) -> Column:
    return car.held_axes.astype(np.int64) >> 8 * place & 255


def _steer(car: _Fields, _race: Race) -> Column:
    return np.maximum((_input_byte(car, 0) + 128) % 256 - 128, -STEER_STEPS) / STEER_STEPS


def _share(frames: Column, of_frames: float) -> Column:
    return np.minimum(frames / max(of_frames, 1), 1)


def _progress_m(car: _Fields, race: Race) -> Column:
    if not race.has_laps:
        return car.distance_m
    return car.laps * race.length_m + np.minimum(car.distance_m - car.lap_base_m, race.length_m)


def _lead_m(car: _Fields, race: Race) -> Column:
    progress_m = _progress_m(car, race)
    if not race.winning_lead_m:
        return np.zeros_like(progress_m)
    rivals_m = np.where((car.status == Status.RETIRED) | (car.role > 0), 0, progress_m)
    second_m, first_m = np.sort(rivals_m)[:, -2:].T[:, :, None]
    return progress_m - np.where(rivals_m == first_m, second_m, first_m)


_SAME_NAME = """
    x_m y_m heading_x heading_y distance_m along_m offset_m forward_mps leftward_mps beyond_limits
    gear rpm spool tyre_use tyre_skid tyre_wear_percent wake camera_lead_m laps lap_start_ms
    damage_points tier off_pavement chain_links item charges power
"""
_OF_CARS: dict[str, _Reader] = {
    **{name: _field(name) for name in _SAME_NAME.split()},
    "heading_rad": lambda car, _: np.arctan2(car.heading_y, car.heading_x),
    "progress_m": _progress_m,
    "speed_mps": lambda car, _: np.hypot(car.velocity_x_mps, car.velocity_y_mps),
    "sensed_speed_mps": _field("speed_mps"),
    "slip_deg": lambda car, _: np.degrees(np.arctan2(car.leftward_mps, abs(car.forward_mps) + 0.5)),
    "air_m": lambda car, _: np.where(car.grounded, 0, car.height_m - car.ground_m),
    "steer": _steer,
    "throttle": lambda car, _: _input_byte(car, 1) / PEDAL_STEPS,
    "brake": lambda car, _: _input_byte(car, 2) / PEDAL_STEPS,
    "applied_brake": _field("brake"),
    "waiting": lambda car, _: car.status == Status.WAITING,
    "finished": lambda car, _: car.status == Status.FINISHED,
    "retired": lambda car, _: car.status == Status.RETIRED,
    "pitting": lambda car, _: car.pit_phase != PitPhase.NONE,
    "in_pits": lambda car, _: car.pit_phase >= PitPhase.IN_LANE,
    "ghosted": lambda car, _: car.ghost_frames > 0,
    "boosting": lambda car, _: car.burst_s + car.boost_frames + car.push_mps2 > 0,
    "wrong_way": lambda car, race: (
        (car.status == Status.RACING) & (car.wrong_way_frames >= race.wrong_way_frames)
    ),
    "shielded": lambda car, _: car.shield_frames > 0,
    "wrecked": lambda car, _: car.wreck_frames > 0,
    "chain_points": lambda car, race: (
        car.chain_points * np.clip(car.chain_links, 1, race.most_links)
    ),
    "heat": lambda car, race: np.minimum(
        car.heat_frames // max(race.heat_every_frames, 1), MOST_HEAT
    ),
    "escape": lambda car, race: _share(car.clear_frames, race.escape_frames),
    "bust": lambda car, race: _share(car.pinned_frames, race.bust_frames),
    "lead_m": _lead_m,
}
_OF_THE_WORLD: dict[str, _Reader] = {
    **{n: _field(n) for n in ("ball_x_m", "ball_y_m", "blue_goals", "orange_goals", "weather")},
    "live_patch": lambda world, _: np.where(world.hazard_frames, world.hazard + 1, 0),
    "target_laps": lambda world, _: np.where(world.target_laps > 1e5, 0, world.target_laps),
}


class Sampler:
    """Reads some channels. A sample is a copy of only those `cells` of memory that they need."""

    def __init__(self, race: Race, cars: Iterable[Car], channels: Iterable[str]) -> None:
        self._race = race
        self._channels = [name for name in channels if name in _OF_CARS or name in _OF_THE_WORLD]
        self._starts = {Car: [car.start for car in cars], Race: [0]}
        self._places: dict[tuple[type, str], slice] = {}
        cells: list[int] = []

        def note(kind: type[Car | Race], field: str) -> Column:
            starts, offset = self._starts[kind], kind.FIELDS.index(field) * kind.STRIDE
            if (kind, field) not in self._places:
                self._places[kind, field] = slice(len(cells), len(cells) + len(starts))
                cells.extend(start + offset for start in starts)
            return np.zeros((1, len(starts)))

        self._read(note)  # A dry run shows which fields are needed.
        self.cells = np.array(cells, np.intp)

    def channels_in(self, samples: Column) -> dict[str, Column]:
        """Turn samples, one to a row, into channels."""
        return self._read(lambda kind, field: samples[:, self._places[kind, field]])

    def _read(self, read: Callable[[type[Car | Race], str], Column]) -> dict[str, Column]:
        car, world = _Fields(lambda name: read(Car, name)), _Fields(lambda name: read(Race, name))
        return {
            name: _OF_CARS[name](car, self._race)
            if name in _OF_CARS
            else _OF_THE_WORLD[name](world, self._race)
            for name in self._channels
        }
