"""Writes one race to a store as it is driven."""

from collections.abc import Iterable, Sequence
from heapq import merge

import numpy as np

from racereferee.domain.decisions.race import (
    CloseTape,
    Command,
    EndInputs,
    Enter,
    GiveOrder,
    MoveTo,
    Register,
    ReportFault,
    decide,
    race_from,
)
from racereferee.domain.inputs import INPUT_BYTES
from racereferee.domain.observations import Observation, Order
from racereferee.domain.race.events import Event
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.state import Race, evolve
from racereferee.domain.setup.race_setup import RaceSetup
from racereferee.physics.block import BeforeFrame, Block, InputArray
from racereferee.physics.engine import start_engine
from racereferee.replay.clock import now
from racereferee.replay.log.blocks import tape_end
from racereferee.replay.log.links import START, Record, linked
from racereferee.replay.log.race_log import RaceLog
from racereferee.replay.log.race_topics import RACE_TOPICS, race_events, race_stream, tape_stream
from racereferee.replay.log.store import Store
from racereferee.replay.log.tape import BlockBatch, tape_records
from racereferee.replay.playback.player import play
from racereferee.replay.progress import Progress, unreported


class Recorder:
    """One race's engine and its log. `drive` runs some frames, and `record` commits them.

    Each commit is one transaction. Nothing is written before `start`, so a race that is refused
    leaves no trace.
    """

    def __init__(
        self, setup: RaceSetup, title: str, *, online: bool = False, progress: Progress = unreported
    ) -> None:
        self.race, self.events = opening_of(setup, title, online)
        self._opening = list(linked(START, map(RACE_TOPICS.encode, self.events)))
        self.engine = start_engine(self.race.setup, progress)
        self._last_event = self._opening[-1]
        self._last_block = START

    @property
    def frames(self) -> int:
        return tape_end(self._last_block)[0]

    @property
    def final_hash(self) -> bytes:
        return tape_end(self._last_block)[1]

    @property
    def head(self) -> bytes:
        """The link of the last of `events`."""
        return self._last_event.link

    def start(self, store: Store, race_id: str) -> None:
        self._store, self.race_id = store, race_id
        store.append({race_stream(race_id): self._opening})

    def take_up(self, store: Store, race_id: str, log: RaceLog) -> None:
        """Go on with an interrupted race. The caller brings `engine` to the end of its tape."""
        self._store, self.race_id = store, race_id
        self.events, self._last_event = race_events(log.records), log.records[-1]
        self.race = race_from(self.events)
        for record in tape_records(log.batches()):
            self._last_block = record

    def drive(self, inputs: InputArray | int, before_frame: BeforeFrame | None = None) -> Block:
        """Run frames on given inputs, or a number of them for bots and `before_frame` to fill."""
        if isinstance(inputs, int):
            inputs = np.zeros((inputs, len(self.race.cars), INPUT_BYTES), np.uint8)
        return Block.joined(play(self.engine, inputs, before_frame=before_frame))

    def record(self, block: Block, faults: Sequence[ReportFault] = ()) -> list[Event]:
        """Commit a block, and return the events that it gave rise to."""
        batch = BlockBatch.cut(self.frames, block.inputs, block.hashes)
        blocks = list(linked(self._last_block, batch.blocks()))
        if not blocks:
            return []
        happenings: list[Iterable[ReportFault | Observation]] = [faults, block.observations]
        events = self._commit(merge(*happenings, key=lambda happening: happening.frame), blocks)
        self._last_block = blocks[-1]
        return events

    def order(self, order: Order, by: str, reason: str) -> None:
        """Record and give an order from race control. The next frame must begin a second."""
        self._commit([GiveOrder(self.frames, order.kind, order.car, by, reason)])
        self.engine.order(order)

    def finish(self) -> None:
        """Hand the race to the stewards. Cars that are still running have run out of inputs."""
        ran_out = [EndInputs(self.frames - 1)] if self.race.driving else []
        self._commit([*ran_out, self._close_tape(), MoveTo(Phase.OFFICIATING, now())])

    def abort(self, reason: str) -> None:
        # An interrupt can land just after a commit, so the store knows best where the tape ends.
        self._last_block = self._store.last(tape_stream(self.race_id))
        self._commit([self._close_tape(), MoveTo(Phase.ABORTED, now(), reason=reason)])

    def _close_tape(self) -> CloseTape:
        return CloseTape(self.frames, self.final_hash, self._last_block.link)

    def _commit(
        self, commands: Iterable[Command | Observation], blocks: Sequence[Record] = ()
    ) -> list[Event]:
        race, events = _decided(self.race, commands)
        records = list(linked(self._last_event, map(RACE_TOPICS.encode, events)))
        stream, tape = race_stream(self.race_id), tape_stream(self.race_id)
        # Even the stream that gets nothing must be as it was, or an abort would go unnoticed.
        idle = {} if records else {stream: self._last_event}
        idle |= {} if blocks else {tape: self._last_block}
        self._store.append({stream: records, tape: blocks}, unchanged=idle)
        self.race = race
        self.events += events
        self._last_event = records[-1] if records else self._last_event
        return events


def opening_of(setup: RaceSetup, title: str, online: bool) -> tuple[Race, list[Event]]:
    """Return a race at its countdown and the events up to there, or refuse its set-up."""
    return _decided(
        None,
        [
            Register(
                title,
                setup.mode,
                setup.track,
                setup.seed,
                online,
                setup.engine,
                setup.physics_version,
                setup.rules_version,
            ),
            *([MoveTo(Phase.LOBBY, now())] if online else []),
            *map(Enter, setup.entries),
            MoveTo(Phase.STAGING, now()),
            MoveTo(Phase.COUNTDOWN, now()),
        ],
    )


def _decided(
    race: Race | None, commands: Iterable[Command | Observation]
) -> tuple[Race, list[Event]]:
    events = []
    for command in commands:
        for event in decide(race, command):
            race = evolve(race, event)
            events.append(event)
    if race is None:
        raise ValueError("no command registered a race")
    return race, events
