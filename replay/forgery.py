"""Forges a copy of a race as a careful cheat would, with every SHA-256 link repaired.

The demo and the tests use it to show that the replay catches what the links cannot.
"""

from collections.abc import Callable, Iterable

import attrs

from racereferee.domain.race_events import Event, TapeClosed
from racereferee.replay.links import START, linked
from racereferee.replay.race_log import RaceLog
from racereferee.replay.race_topics import RACE_TOPICS, race_events
from racereferee.replay.tape import Reel, tape_records


def with_events(log: RaceLog, edit: Callable[[list[Event]], Iterable[Event]]) -> RaceLog:
    edited = edit(race_events(log.records))
    return RaceLog(list(linked(START, map(RACE_TOPICS.encode, edited))), log.reels)


def with_tape(log: RaceLog, reels: list[Reel]) -> RaceLog:
    head = [START, *tape_records(reels)][-1].link
    return with_events(
        RaceLog(log.records, lambda: iter(reels)),
        lambda events: (
            attrs.evolve(event, tape_head=head) if isinstance(event, TapeClosed) else event
            for event in events
        ),
    )


def with_steering_nudged(log: RaceLog, frame: int, car: int) -> RaceLog:
    """One car's steering is one step different, in one frame."""
    reels = [reel._replace(inputs=reel.inputs.copy()) for reel in log.reels()]
    reel = next(reel for reel in reversed(reels) if reel.first_frame <= frame)
    reel.inputs[frame - reel.first_frame, car, 0] ^= 1
    return with_tape(log, reels)
