"""Each way to cheat, as a function that returns the log. Every SHA-256 link in it is repaired."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

import attrs
import numpy as np

from racereferee.anticheat.ghosts import ghost_log
from racereferee.domain.inputs import STEER_STEPS
from racereferee.domain.observations import Seen
from racereferee.domain.race.events import Event, LapCompleted, LapVoided
from racereferee.domain.setup.handling import Assists
from racereferee.domain.setup.race_setup import RaceSetup
from racereferee.physics.block import Block
from racereferee.physics.v1.simulation import Simulation
from racereferee.replay.log.race_log import RaceLog
from racereferee.replay.racefile.tampering import with_events
from scripts.cheats.honest import drive, joined


class Run(NamedTuple):
    setup: RaceSetup
    driven: Block


Cheat = Callable[[RaceSetup, Run, Random], RaceLog]
"""From the cheat's own legal entry, and another driver's accepted run."""


def edited_time(own: RaceSetup, other: Run, chance: Random) -> RaceLog:
    """From a thousandth of a second to most of the lap."""
    seen = list(other.driven.observations)
    at = chance.choice([at for at, one in enumerate(seen) if one.kind is Seen.LAP])
    saved_ms = round((0.8 * seen[at].amount) ** chance.random())
    seen[at] = seen[at]._replace(amount=seen[at].amount - saved_ms)
    return ghost_log(_as(own, other), other.driven._replace(observations=seen))


def edited_inputs(own: RaceSetup, _other: Run, chance: Random) -> RaceLog:
    driven = drive(own, chance)
    first = chance.randrange(len(driven.inputs))
    driven.inputs[first : first + chance.randint(1, 60), 0, chance.randrange(3)] ^= 1
    return ghost_log(own, driven)


def extra_power(own: RaceSetup, _other: Run, chance: Random) -> RaceLog:
    stats = attrs.evolve(own.entries[0].vehicle.customisation, power=chance.randint(251, 500))
    return ghost_log(own, drive(_with_vehicle(own, customisation=stats), chance))


def extra_grip(own: RaceSetup, _other: Run, chance: Random) -> RaceLog:
    base = own.entries[0].vehicle.base
    tyres = attrs.evolve(base.tyres, dry_grip=base.tyres.dry_grip * chance.uniform(1.001, 1.3))
    return _owned_up_or_not(own, _with_vehicle(own, base=attrs.evolve(base, tyres=tyres)), chance)


def altered_track(own: RaceSetup, _other: Run, chance: Random) -> RaceLog:
    scale = chance.uniform(0.97, 0.999)
    points = [attrs.evolve(p, x_m=p.x_m * scale, y_m=p.y_m * scale) for p in own.track.points]
    track = attrs.evolve(own.track, points=tuple(points))
    return _owned_up_or_not(own, attrs.evolve(own, track=track), chance)


def illegal_tune(own: RaceSetup, _other: Run, chance: Random) -> RaceLog:
    tune = attrs.evolve(own.entries[0].vehicle.tune, wing_scale=chance.uniform(1.31, 2.5))
    return _owned_up_or_not(own, _with_vehicle(own, tune=tune), chance)


def illegal_assist(own: RaceSetup, _other: Run, chance: Random) -> RaceLog:
    name = chance.choice(["stability_control", "steering_assist", "auto_brake", "anti_spin"])
    entry = attrs.evolve(own.entries[0], assists=Assists(**{name: chance.uniform(0.55, 1)}))
    return _owned_up_or_not(own, attrs.evolve(own, entries=(entry,)), chance)


def skipped_gate(own: RaceSetup, other: Run, chance: Random) -> RaceLog:
    """The car really passes outside a gate, and the lap that this voids is claimed as clean."""
    gates = [gate for gate in own.track.gates if gate.half_width_m]
    for _ in range(50):
        gate = chance.choice(gates)
        wide_m = chance.choice([-1, 1]) * (gate.half_width_m + chance.uniform(1, 4))
        # A bot would go back for the gate, so the inputs are found on a track without it.
        others = tuple(one for one in own.track.gates if one is not gate)
        ungated = attrs.evolve(own, track=attrs.evolve(own.track, gates=others))
        driven = Simulation(own).advance(drive(ungated, chance, (gate.at_m, wide_m)).inputs)
        if any(seen.kind is Seen.LAP_VOIDED for seen in driven.observations):
            break
    else:
        raise RuntimeError(f"no driver got round a gate of {own.track.id}")
    lap_ms = min(one.amount for one in other.driven.observations if one.kind is Seen.LAP)

    def claimed(event: Event) -> Event:
        if not isinstance(event, LapVoided):
            return event
        return LapCompleted(event.frame, event.car, event.lap, lap_ms, lap_ms)

    return with_events(ghost_log(own, driven), lambda events: map(claimed, events))


def spliced(own: RaceSetup, _other: Run, chance: Random) -> RaceLog:
    """The start of one of the cheat's runs, and the end of another."""
    first, second = drive(own, chance), drive(own, chance)
    cut = chance.randrange(400, min(len(first.inputs), len(second.inputs)) - 60)
    start = [seen for seen in first.observations if seen.kind is Seen.RACE_STARTED]
    end = [seen for seen in second.observations if seen not in start]
    parts = [
        Block(first.inputs[:cut], first.hashes[:cut], start),
        Block(second.inputs[cut:], second.hashes[cut:], end),
    ]
    return ghost_log(own, joined(parts))


def shifted_copy(own: RaceSetup, other: Run, chance: Random) -> RaceLog:
    inputs = other.driven.inputs
    return _replayed(own, other, np.concatenate([inputs[: chance.randint(1, 90)], inputs]))


def noisy_copy(own: RaceSetup, other: Run, chance: Random) -> RaceLog:
    """Noise of up to 0.03 on every frame, and half of the time a shift as well."""
    inputs = other.driven.inputs
    inputs = np.concatenate([inputs[: chance.choice([0, chance.randint(1, 90)])], inputs])
    noise = np.random.default_rng(chance.getrandbits(32)).normal(size=len(inputs))
    steer = inputs[:, 0, 0].view(np.int8) + noise * chance.uniform(0.004, 0.03) * STEER_STEPS
    inputs[:, 0, 0] = np.rint(steer).clip(-STEER_STEPS, STEER_STEPS).astype(np.int8).view(np.uint8)
    return _replayed(own, other, inputs)


def retouched_copy(own: RaceSetup, other: Run, chance: Random) -> RaceLog:
    """Differs only in the last frames, so that it keeps the time and is no duplicate."""
    inputs = other.driven.inputs.copy()
    inputs[-chance.randint(1, 5) :, 0, 0] ^= chance.randint(1, 7)
    return _replayed(own, other, inputs)


RULE_BREAKERS: tuple[Cheat, ...] = (
    edited_time,
    edited_inputs,
    extra_power,
    extra_grip,
    altered_track,
    illegal_tune,
    illegal_assist,
    skipped_gate,
    spliced,
)
COPIES: tuple[Cheat, ...] = (shifted_copy, noisy_copy, retouched_copy)


def _replayed(own: RaceSetup, other: Run, inputs: np.ndarray) -> RaceLog:
    setup = _as(own, other)
    return ghost_log(setup, Simulation(setup).advance(inputs))


def _as(own: RaceSetup, other: Run) -> RaceSetup:
    """The other driver's car, under the cheat's name."""
    entry = attrs.evolve(other.setup.entries[0], name=own.entries[0].name)
    return attrs.evolve(own, entries=(entry,))


def _with_vehicle(setup: RaceSetup, **parts: object) -> RaceSetup:
    entry = setup.entries[0]
    entry = attrs.evolve(entry, vehicle=attrs.evolve(entry.vehicle, **parts))
    return attrs.evolve(setup, entries=(entry,))


def _owned_up_or_not(legal: RaceSetup, used: RaceSetup, chance: Random) -> RaceLog:
    """Half of the files state the set-up that was used, and half state the board's."""
    driven = drive(used, chance)
    log = ghost_log(legal, driven)
    # An assist that never acted leaves a legal run, bit for bit, unless the file owns up to it.
    mattered = not np.array_equal(Simulation(legal).advance(driven.inputs).hashes, driven.hashes)
    if chance.random() < 0.5 and mattered:
        return log
    return with_events(
        log,
        lambda events: [
            attrs.evolve(events[0], track=used.track),
            attrs.evolve(events[1], entry=used.entries[0]),
            *events[2:],
        ],
    )
