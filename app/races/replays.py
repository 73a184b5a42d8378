"""A recorded race's replay: the state at a frame, and the evidence for an incident."""

from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING, Any

from racereferee.domain.errors import RefusedError
from racereferee.domain.race.state import Race
from racereferee.domain.setup.mode import MAX_CARS
from racereferee.domain.stewarding.sanctions import require_incident
from racereferee.replay.log.blocks import tape_end
from racereferee.replay.log.links import START
from racereferee.replay.log.race_topics import race_in, race_stream, tape_stream
from racereferee.replay.log.store import Store
from racereferee.replay.progress import Progress, unreported

if TYPE_CHECKING:
    from racereferee.replay.frames.replay import Replay
    from racereferee.replay.log.race_log import RaceLog

Data = dict[str, Any]

_OPENING_EVENTS = MAX_CARS + 4
"""The registration, the entries, and the moves to Lobby, Staging and Countdown."""
_MOTION = ("x_m", "y_m", "heading_x", "heading_y", "sensed_speed_mps", "along_m", "offset_m")
_MEASURES = (*_MOTION, "distance_m", "rpm", "tyre_wear_percent")
_CONTROLS = ("steer", "throttle", "brake")
_STATES = ("waiting", "finished", "retired")


def replay_of(store: Store, race_id: str, progress: Progress) -> "Replay":
    """Open a stored race's replay. It may read the store, so use it while that is open."""
    last_block = store.last(tape_stream(race_id))
    if last_block == START:
        raise RefusedError(f"{race_id} has no frames: it was imported, or never started")
    from racereferee.replay.frames.replay import Replay
    from racereferee.replay.log.race_log import stored_log
    from racereferee.replay.playback.keyframes import KeyframeCache

    opening = list(islice(store.records(race_stream(race_id)), _OPENING_EVENTS))
    setup, (frames, _) = race_in(opening).setup, tape_end(last_block)
    cache = KeyframeCache(store.path, opening[len(setup.entries)].link + last_block.link)
    return Replay(setup, frames, lambda: stored_log(store, race_id), progress, cache)


def replay_in(log: "RaceLog", progress: Progress) -> "Replay":
    """Open the replay of a log alone. Its keyframes stay in memory."""
    from racereferee.replay.frames.replay import Replay
    from racereferee.replay.log.race_log import intact_race

    race, frames = intact_race(log), sum(len(batch.hashes) for batch in log.batches())
    if not frames:
        raise RefusedError("the race has no frames: it was imported, or never started")
    return Replay(race.setup, frames, lambda: log, progress)


def state_at(replay: "Replay", frame: int) -> Data:
    """Return every body's state just after a frame. What the engine lacks is None."""
    from racereferee.domain.setup.damage import Tier
    from racereferee.replay.evidence.interference import extra_kind

    sample = replay.sample([frame], (*_MEASURES, *_CONTROLS, *_STATES, "laps", "gear", "tier"))

    def values(body: int, *names: str, kind: Callable[[float], object] = float) -> Data:
        return {
            name.removeprefix("sensed_"): None
            if sample.missing([name])
            else kind(sample[name][0, body])
            for name in names
        }

    entries = replay.engine.setup.entries
    cars = [
        {
            "driver": entry.name,
            "status": next((name for name in _STATES if sample.flag(name)[0, car]), "racing"),
            **values(car, "laps", kind=int),
            **values(car, *_MEASURES),
            **values(car, "gear", kind=int),
            "damage": values(car, "tier", kind=lambda tier: Tier(int(tier)).name.lower())["tier"],
            **values(car, *_CONTROLS),
        }
        for car, entry in enumerate(entries)
    ]
    extras = [
        {"kind": extra_kind(sample.bodies[body]), **values(body, *_MOTION)}
        for body in range(len(entries), len(sample.bodies))
    ]
    frame_hash = f"{replay.frame_hash(frame):016x}"
    return {"frame": frame, "hash": frame_hash, "cars": cars, "extras": extras}


def evidence(store: Store, race_id: str, incident: int, progress: Progress) -> Data:
    """Return the evidence for an incident of a stored race."""
    race = race_in(list(store.records(race_stream(race_id))))
    return _evidence(race, incident, lambda: replay_of(store, race_id, progress))


def evidence_in(log: "RaceLog", incident: int, progress: Progress) -> Data:
    """Return the evidence for an incident, from a log alone."""
    return _evidence(race_in(log.records), incident, lambda: replay_in(log, progress))


def _evidence(race: Race, number: int, open_replay: Callable[[], "Replay"]) -> Data:
    from racereferee.replay.evidence.report import evidence_for

    incident = require_incident(race, number)
    return evidence_for(race, incident, open_replay() if race.level.has_frames else None)


def evidence_digest(log: "RaceLog", incident: int | None) -> str:
    """Return the digest that a ruling on an incident cites, worked out from the log alone.

    It is empty with no incident, or if the race does not replay: a forged race can be ruled on too.
    """
    try:
        return str(evidence_in(log, incident, unreported)["digest"]) if incident else ""
    except RefusedError:
        return ""
