"""A recorded race's replay: the state at a frame, and the evidence for an incident."""

from itertools import islice
from typing import TYPE_CHECKING, Any

from racereferee.domain.errors import RefusedError
from racereferee.domain.setup.mode import MAX_CARS
from racereferee.domain.stewarding.sanctions import require_incident
from racereferee.replay.log.blocks import block_in
from racereferee.replay.log.links import START
from racereferee.replay.log.race_topics import race_in, race_stream, tape_stream
from racereferee.replay.log.store import Store
from racereferee.replay.playback.keyframe_cache import KeyframeCache
from racereferee.replay.progress import Progress, unreported

if TYPE_CHECKING:
    from racereferee.replay.log.race_log import RaceLog
    from racereferee.replay.playback.seeking import Replay

Data = dict[str, Any]

_OPENING_EVENTS = MAX_CARS + 4
"""The registration, the entries, and the moves to Lobby, Staging and Countdown."""
_MOTION = ("x_m", "y_m", "heading_x", "heading_y", "speed_mps", "along_m", "offset_m")
_SHOWN = (*_MOTION, "distance_m", "rpm", "tyre_wear_percent")


def replay_of(store: Store, race_id: str, progress: Progress) -> "Replay":
    """It reads the store when keyframes are missing, so use it while that is open."""
    last_block = store.last(tape_stream(race_id))
    if last_block == START:
        raise RefusedError(f"{race_id} has no frames: it was imported, or never started")
    from racereferee.replay.log.race_log import stored_log
    from racereferee.replay.playback.seeking import Replay

    opening = list(islice(store.records(race_stream(race_id)), _OPENING_EVENTS))
    setup, block = race_in(opening).setup, block_in(last_block)
    driving = opening[len(setup.entries)].link + last_block.link
    frames = block.first_frame + block.frames
    return Replay(
        setup,
        frames,
        lambda: stored_log(store, race_id),
        KeyframeCache(store.path),
        driving,
        progress,
    )


def replay_in(log: "RaceLog", progress: Progress) -> "Replay":
    """For a race that is in no store, so its keyframes stay in memory."""
    from racereferee.replay.log.race_log import intact_race
    from racereferee.replay.playback.seeking import Replay

    race, frames = intact_race(log), sum(len(batch.hashes) for batch in log.batches())
    if not frames:
        raise RefusedError("the race has no frames: it was imported, or never started")
    return Replay(race.setup, frames, lambda: log, progress=progress)


def state_at(replay: "Replay", frame: int) -> Data:
    from racereferee.domain.inputs import Inputs
    from racereferee.domain.setup.damage import Tier
    from racereferee.physics.v1.kernels.car import Status
    from racereferee.replay.evidence.interference import extra_kind

    simulation = replay.seek(frame)
    records = replay.inputs(frame, frame + 1)[0]
    cars = []
    for entry, car, record in zip(simulation.setup.entries, simulation.cars, records, strict=False):
        inputs = Inputs.unpacked(record.tobytes())
        cars.append(
            {
                "driver": entry.name,
                "status": Status(int(car.status)).name.lower(),
                "laps": int(car.laps),
                **{name: getattr(car, name) for name in _SHOWN},
                "gear": int(car.gear),
                "damage": Tier(int(car.tier)).name.lower(),
                **{name: getattr(inputs, name) for name in ("steer", "throttle", "brake")},
            }
        )
    extras = [
        {"kind": extra_kind(extra), **{name: getattr(extra, name) for name in _MOTION}}
        for extra in simulation.extras
    ]
    return {"frame": frame, "hash": f"{simulation.frame_hash:016x}", "cars": cars, "extras": extras}


def evidence(store: Store, race_id: str, incident: int, progress: Progress) -> Data:
    from racereferee.replay.evidence.report import evidence_for

    race = race_in(list(store.records(race_stream(race_id))))
    return evidence_for(
        race, require_incident(race, incident), lambda: replay_of(store, race_id, progress)
    )


def evidence_in(log: "RaceLog", incident: int, progress: Progress) -> Data:
    from racereferee.replay.evidence.report import evidence_for

    race = race_in(log.records)
    return evidence_for(race, require_incident(race, incident), lambda: replay_in(log, progress))


def evidence_digest(log: "RaceLog", incident: int | None) -> str:
    """Return the digest that a ruling on an incident cites, worked out from the log alone.

    It is empty with no incident, or if the race does not replay: a forged race can be ruled on too.
    """
    try:
        return str(evidence_in(log, incident, unreported)["digest"]) if incident else ""
    except RefusedError:
        return ""
