"""Gauges: what presentation may read of the simulation, by name. Nothing here writes to it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from racereferee.domain.inputs import PEDAL_STEPS, STEER_STEPS
from racereferee.physics.v1.kernels.car import Car, PitPhase, Status
from racereferee.physics.v1.kernels.games.pursuit import MOST_HEAT
from racereferee.physics.v1.kernels.records import Memory as Column
from racereferee.physics.v1.kernels.world import Race
from racereferee.physics.v1.simulation import Simulation


class _Fields:
    """The step's fields over copies of its state: a row for each copy, a column for each car."""

    def __init__(self, copies: Column, starts: list[int], kind: type[Car | Race]) -> None:
        self._copies, self._starts, self._kind = copies, np.array(starts), kind

    def __getattr__(self, name: str) -> Column:
        return self._copies[:, self._starts + self._kind.FIELDS.index(name) * self._kind.STRIDE]


class Gauge(NamedTuple):
    step: float
    """What a reading is rounded to for a page."""
    read: Callable[[_Fields, Race], object] | None = None
    """Left out, it is the step's field of the same name."""


def _input_byte(car: _Fields, place: int) -> Column:
    return (car.held_axes.astype(np.int64) >> 8 * place & 255).astype(np.float64)


def _steer(car: _Fields, _race: Race) -> Column:
    return np.maximum((_input_byte(car, 0) + 128) % 256 - 128, -STEER_STEPS) / STEER_STEPS


def _share(frames: Column, of_frames: float) -> Column:
    return np.minimum(frames / max(of_frames, 1), 1)


def _progress_m(car: _Fields, race: Race) -> Column:
    """Distance that counts: none from a voided lap."""
    if not race.has_laps:
        return car.distance_m
    return car.laps * race.length_m + np.minimum(car.distance_m - car.lap_base_m, race.length_m)


def _lead_m(car: _Fields, race: Race) -> Column:
    """Over the best rival that has not retired."""
    progress_m = _progress_m(car, race)
    if not race.winning_lead_m:
        return np.zeros_like(progress_m)
    rivals_m = np.where((car.status == Status.RETIRED) | (car.role > 0), 0, progress_m)
    second_m, first_m = np.sort(rivals_m)[:, -2:].T[:, :, None]
    lead_m: Column = progress_m - np.where(rivals_m == first_m, second_m, first_m)
    return lead_m


CAR_GAUGES = {
    "x_m": Gauge(0.02),
    "y_m": Gauge(0.02),
    "heading_rad": Gauge(0.005, lambda car, _: np.arctan2(car.heading_y, car.heading_x)),
    "progress_m": Gauge(0.1, _progress_m),
    "speed_mps": Gauge(0.1, lambda car, _: np.hypot(car.velocity_x_mps, car.velocity_y_mps)),
    "slip_deg": Gauge(
        2, lambda car, _: np.degrees(np.arctan2(car.leftward_mps, abs(car.forward_mps) + 0.5))
    ),
    "air_m": Gauge(0.1, lambda car, _: np.where(car.grounded, 0, car.height_m - car.ground_m)),
    "steer": Gauge(0.02, _steer),
    "throttle": Gauge(0.04, lambda car, _: _input_byte(car, 1) / PEDAL_STEPS),
    "brake": Gauge(0.04, lambda car, _: _input_byte(car, 2) / PEDAL_STEPS),
    "gear": Gauge(1),
    "rpm": Gauge(50),
    "spool": Gauge(0.1),
    "tyre_use": Gauge(0.1),
    "tyre_skid": Gauge(0.2),
    "wake": Gauge(0.1),
    "camera_lead_m": Gauge(1),
    "laps": Gauge(1),
    "lap_start_ms": Gauge(1),
    "damage_points": Gauge(1),
    "tier": Gauge(1),
    "off_pavement": Gauge(1),
    "finished": Gauge(1, lambda car, _: car.status == Status.FINISHED),
    "retired": Gauge(1, lambda car, _: car.status == Status.RETIRED),
    "in_pits": Gauge(1, lambda car, _: car.pit_phase >= PitPhase.IN_LANE),
    "ghosted": Gauge(1, lambda car, _: car.ghost_frames > 0),
    "boosting": Gauge(1, lambda car, _: car.burst_s + car.boost_frames + car.push_mps2 > 0),
    "wrong_way": Gauge(
        1,
        lambda car, race: (
            (car.status == Status.RACING) & (car.wrong_way_frames >= race.wrong_way_frames)
        ),
    ),
    "shielded": Gauge(1, lambda car, _: car.shield_frames > 0),
    "wrecked": Gauge(1, lambda car, _: car.wreck_frames > 0),
    "chain_points": Gauge(
        1, lambda car, race: car.chain_points * np.clip(car.chain_links, 1, race.most_links)
    ),
    "chain_links": Gauge(1),
    "item": Gauge(1),
    "charges": Gauge(1),
    "power": Gauge(0.02),
    "heat": Gauge(
        1,
        lambda car, race: np.minimum(car.heat_frames // max(race.heat_every_frames, 1), MOST_HEAT),
    ),
    "escape": Gauge(0.02, lambda car, race: _share(car.clear_frames, race.escape_frames)),
    "bust": Gauge(0.02, lambda car, race: _share(car.pinned_frames, race.bust_frames)),
    "lead_m": Gauge(1, _lead_m),
}
WORLD_GAUGES = {
    "ball_x_m": Gauge(0.02),
    "ball_y_m": Gauge(0.02),
    "blue_goals": Gauge(1),
    "orange_goals": Gauge(1),
    "live_patch": Gauge(1, lambda world, _: np.where(world.hazard_frames, world.hazard + 1, 0)),
    "target_laps": Gauge(
        1, lambda world, _: np.where(world.target_laps > 1e5, 0, world.target_laps)
    ),
    "weather": Gauge(1),
}


def car_readings(simulation: Simulation, copies: Column, *names: str) -> dict[str, Column]:
    """By default every gauge, for the entries and then any police and traffic."""
    starts = [car.start for car in (*simulation.cars, *simulation.extras)]
    chosen = {name: CAR_GAUGES[name] for name in names or CAR_GAUGES}
    return _readings(chosen, _Fields(copies, starts, Car), simulation.race)


def world_readings(simulation: Simulation, copies: Column) -> dict[str, Column]:
    return _readings(WORLD_GAUGES, _Fields(copies, [0], Race), simulation.race)


def _readings(gauges: dict[str, Gauge], fields: _Fields, race: Race) -> dict[str, Column]:
    return {
        name: np.asarray(gauge.read(fields, race) if gauge.read else getattr(fields, name), float)
        for name, gauge in gauges.items()
    }
