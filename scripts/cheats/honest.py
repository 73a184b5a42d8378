"""Honest drivers: a bot's judgement, with a pace, a line and a pair of hands of their own."""

from collections.abc import Iterator
from random import Random

import attrs
import numpy as np

from racereferee.domain.inputs import FRAMES_PER_SECOND, STEER_STEPS, Inputs
from racereferee.domain.setup.race_setup import Device, Difficulty, RaceSetup
from racereferee.physics.block import Block
from racereferee.physics.bots.field import Bots
from racereferee.physics.bots.state import Line, bot_at, bot_table_in, line_point
from racereferee.physics.builtin.engine import BuiltinEngine

_MOST_FRAMES = 70 * FRAMES_PER_SECOND
_FRAMES_PER_GLANCE = {Device.WHEEL: 5, Device.GAMEPAD: 5, Device.KEYBOARD: 5, Device.BOT: 1}
_FRAMES_PER_MOOD = 30
_DETOUR_M = 95.0


def entered(board: RaceSetup, name: str, chance: Random) -> RaceSetup:
    """The board's set-up, with this driver's device and a legal tune."""
    entry = board.entries[0]
    tune = attrs.evolve(
        entry.vehicle.tune,
        wing_scale=chance.choice([0.9, 1.0, 1.2]),
        final_drive_scale=chance.choice([0.95, 1.0]),
    )
    device = chance.choice(list(_FRAMES_PER_GLANCE))
    vehicle = attrs.evolve(entry.vehicle, tune=tune)
    entry = attrs.evolve(entry, name=name, device=device, vehicle=vehicle)
    return attrs.evolve(board, entries=(entry,))


def drive(
    setup: RaceSetup,
    chance: Random,
    detour: tuple[float, float] | None = None,
    most_frames: int = _MOST_FRAMES,
) -> Block:
    """`detour` is a place along the track, and how far from the centre line to pass it."""
    simulation = BuiltinEngine(setup)
    bots = Bots(simulation, [chance.choice(list(Difficulty))])
    bot_state = bot_at(bot_table_in(bots.bot_memory), 0)
    bot_state.reaction_frames *= chance.uniform(0.7, 1.6)
    _choose_line(simulation, bots, chance)
    device, pace = setup.entries[0].device, chance.uniform(0.6, 0.9)
    hands = _Hands(device, chance)
    parts: list[Block] = []
    while not simulation.over and simulation.frame < most_frames:
        if detour:
            parts += _go_round(simulation, *detour)
        bot_state.pace = pace * chance.uniform(0.93, 1.07)
        if device is Device.BOT:
            parts.append(bots.race(_FRAMES_PER_MOOD))
            continue
        for _ in range(_FRAMES_PER_MOOD // _FRAMES_PER_GLANCE[device]):
            saved = simulation.save()
            wished = bots.race(_FRAMES_PER_GLANCE[device]).inputs
            simulation.restore(saved)
            if len(wished):
                parts.append(simulation.advance(hands.follow(wished)))
    return joined(parts)


def joined(parts: list[Block]) -> Block:
    return Block(
        np.concatenate([part.inputs for part in parts]),
        np.concatenate([part.hashes for part in parts]),
        [seen for part in parts for seen in part.observations],
    )


class _Hands:
    """A wheel is swept, a stick jumps and has a dead zone, and a key is tapped."""

    def __init__(self, device: Device, chance: Random) -> None:
        self._device, self._chance = device, chance
        self._tremor = chance.uniform(0.005, 0.04)
        self._steer = self._owed = 0.0

    def follow(self, wished: np.ndarray) -> np.ndarray:
        wanted = float(wished[:, 0, 0].view(np.int8).mean()) / STEER_STEPS
        wanted = min(max(wanted + self._chance.gauss(0, self._tremor), -1.0), 1.0)
        if self._device is Device.KEYBOARD:
            self._owed += wanted
            steer = np.full(len(wished), min(max(round(self._owed), -1), 1))
            self._owed -= steer[0]
        elif self._device is Device.GAMEPAD:
            steer = np.full(len(wished), wanted if abs(wanted) > 0.05 else 0.0)
        else:
            steer = np.linspace(self._steer, wanted, len(wished) + 1)[1:]
        self._steer = wanted
        inputs = wished.copy()
        inputs[:, 0, 0] = np.rint(steer * STEER_STEPS).astype(np.int8).view(np.uint8)
        return inputs


def _choose_line(simulation: BuiltinEngine, bots: Bots, chance: Random) -> None:
    road, bot_state = simulation.road, bot_at(bot_table_in(bots.bot_memory), 0)
    along_m = road.first_station_m + road.spacing_m * np.arange(road.stations)
    wander_m = sum(
        chance.uniform(0.1, 0.4) * np.sin(along_m / chance.uniform(15, 60) + chance.uniform(0, 7))
        for _ in range(3)
    )
    boldness = chance.uniform(0.6, 0.9)
    for station in range(road.stations):
        point = line_point(simulation.race, bot_state, Line.RACING.value, station)
        point.offset_m = point.offset_m * boldness + wander_m[station]


def _go_round(simulation: BuiltinEngine, at_m: float, offset_m: float) -> Iterator[Block]:
    """Bots will not leave the road, so this steers there itself, slowly."""
    while not simulation.over and 0 < at_m + 5 - (view := simulation.view(0)).along_m < _DETOUR_M:
        heading_rad = min(max(0.08 * (offset_m - view.offset_m), -0.4), 0.4)
        steer = min(max(3 * (heading_rad - view.heading_error_rad), -1.0), 1.0)
        packed = Inputs(steer, throttle=0.5 * (view.speed_mps < 14)).packed()
        yield simulation.advance(np.frombuffer(packed * 3, np.uint8).reshape(3, 1, -1))
