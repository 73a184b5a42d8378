"""Reads a race's Frames: the state at a frame, and the evidence for an incident."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.race.lifecycle import Level
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import ProtestFiled
from racereferee.domain.setup.mode import MAX_CARS
from racereferee.domain.stewarding.sanctions import require_incident
from racereferee.replay.log.blocks import tape_end
from racereferee.replay.log.links import START
from racereferee.replay.log.race_topics import race_in, race_stream, tape_stream
from racereferee.replay.log.store import Store
from racereferee.replay.progress import Progress, unreported

if TYPE_CHECKING:
    from racereferee.replay.frames.frames import FrameSource
    from racereferee.replay.log.race_log import RaceLog

Data = dict[str, Any]

_OPENING_EVENTS = MAX_CARS + 4
"""The registration, the entries, and the moves to Lobby, Staging and Countdown."""
_MOTION = ("x_m", "y_m", "heading_x", "heading_y", "sensed_speed_mps", "along_m", "offset_m")
_MEASURES = (*_MOTION, "distance_m", "rpm", "tyre_wear_percent")
_CONTROLS = ("steer", "throttle", "brake")
_STATES = ("waiting", "finished", "retired")


def stored_frames(store: Store, race_id: str, progress: Progress) -> "FrameSource":
    """Open a stored race's Frames. They may read the store, so use them while that is open."""
    from racereferee.replay.log.race_log import stored_log

    last_block = store.last(tape_stream(race_id))
    if last_block == START:
        return frames_in(stored_log(store, race_id), progress)
    from racereferee.replay.frames.replay import Replay
    from racereferee.replay.playback.keyframes import KeyframeCache

    opening = list(islice(store.records(race_stream(race_id)), _OPENING_EVENTS))
    setup, (frames, _) = race_in(opening).setup, tape_end(last_block)
    cache = KeyframeCache(store.path, opening[len(setup.entries)].link + last_block.link)
    return Replay(setup, frames, lambda: stored_log(store, race_id), progress, cache)


def frames_in(log: "RaceLog", progress: Progress) -> "FrameSource":
    """Open the Frames of a log alone: its recording, or the replay of its tape."""
    from racereferee.replay.frames.replay import Replay
    from racereferee.replay.log.race_log import intact_race

    race, frames = intact_race(log), sum(len(batch.hashes) for batch in log.batches())
    if race.level is Level.TELEMETRY:
        from racereferee.replay.telemetry.derivation import Derivation

        return Derivation.of(log, race).frames
    if not frames:
        raise RefusedError("the race has no frames: it was imported, or never started")
    return Replay(race.setup, frames, lambda: log, progress)


def state_at(source: "FrameSource", drivers: Sequence[str], frame: int) -> Data:
    """Return every body's state just after a frame. What the source lacks is None."""
    from racereferee.domain.setup.damage import Tier
    from racereferee.replay.evidence.interference import extra_kind
    from racereferee.replay.frames.replay import Replay

    if not 0 <= frame < source.frame_count:
        raise BadInputError(f"the race has frames 0 to {source.frame_count - 1}, not {frame}")
    sample = source.sample(
        [frame], (*_MEASURES, *_CONTROLS, *_STATES, "hidden", "laps", "gear", "tier")
    )

    def values(body: int, *names: str, kind: Callable[[float], object] = float) -> Data:
        return {
            name.removeprefix("sensed_"): None
            if sample.missing([name]) or sample.flag("hidden")[0, body]
            else kind(sample[name][0, body])
            for name in names
        }

    cars = [
        {
            "driver": driver,
            "status": next((name for name in _STATES if sample.flag(name)[0, car]), "racing"),
            **values(car, "laps", kind=int),
            **values(car, *_MEASURES),
            **values(car, "gear", kind=int),
            "damage": values(car, "tier", kind=lambda tier: Tier(int(tier)).name.lower())["tier"],
            **values(car, *_CONTROLS),
        }
        for car, driver in enumerate(drivers)
    ]
    extras = [
        {"kind": extra_kind(sample.bodies[body]), **values(body, *_MOTION)}
        for body in range(len(drivers), len(sample.bodies))
    ]
    frame_hash = f"{source.frame_hash(frame):016x}" if isinstance(source, Replay) else None
    return {"frame": frame, "hash": frame_hash, "cars": cars, "extras": extras}


def evidence(race: Race, subject: int | str, open_frames: Callable[[], "FrameSource"]) -> Data:
    """Return the evidence for an incident, or for a protest by its id."""
    from racereferee.replay.evidence import report

    case = race.casebook.cases.get(subject.strip().upper()) if isinstance(subject, str) else None
    if isinstance(case, ProtestFiled) and not case.incident:
        source = open_frames() if race.level.has_frames else None
        return report.evidence_for_protest(race, case, source)
    if isinstance(case, ProtestFiled) and case.incident:
        subject = case.incident
    if not str(subject).strip().removeprefix("-").isdecimal():
        raise BadInputError(f"{subject!r} is no incident or protest; give an id such as 3 or P1")
    incident = require_incident(race, int(subject))
    return report.evidence_for(race, incident, open_frames() if race.level.has_frames else None)


def evidence_digest(log: "RaceLog", incident: int | None) -> str:
    """Return the digest that a ruling on an incident cites, worked out from the log alone.

    It is empty with no incident, or if the race does not replay: a forged race can be ruled on too.
    """
    if not incident:
        return ""
    try:
        found = evidence(race_in(log.records), incident, lambda: frames_in(log, unreported))
    except RefusedError:
        return ""
    return str(found["digest"])
