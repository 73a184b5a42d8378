"""Forges a copy of a race as a careful cheat would, with every SHA-256 link repaired.

The demo and the tests use it to show that the replay catches what the links cannot.
"""

from collections.abc import Callable, Iterable

import attrs

from racereferee.domain.race.events import Event, TapeClosed
from racereferee.replay.log.links import START, linked
from racereferee.replay.log.race_log import RaceLog
from racereferee.replay.log.race_topics import RACE_TOPICS, race_events
from racereferee.replay.log.tape import BlockBatch, tape_records


def with_events(log: RaceLog, edit: Callable[[list[Event]], Iterable[Event]]) -> RaceLog:
    edited = edit(race_events(log.records))
    return attrs.evolve(log, records=list(linked(START, map(RACE_TOPICS.encode, edited))))


def with_tape(log: RaceLog, batches: list[BlockBatch]) -> RaceLog:
    head = [START, *tape_records(batches)][-1].link
    return with_events(
        RaceLog(log.records, lambda: iter(batches)),
        lambda events: (
            attrs.evolve(event, tape_head=head) if isinstance(event, TapeClosed) else event
            for event in events
        ),
    )


def with_steering_nudged(log: RaceLog, frame: int, car: int) -> RaceLog:
    """Change one car's steering by one step, in one frame."""
    batches = [batch._replace(inputs=batch.inputs.copy()) for batch in log.batches()]
    batch = next(batch for batch in reversed(batches) if batch.first_frame <= frame)
    batch.inputs[frame - batch.first_frame, car, 0] ^= 1
    return with_tape(log, batches)
