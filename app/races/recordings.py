"""Writes a recording into a store: from a file, attached to a result, or live as it arrives."""

from collections.abc import Sequence
from functools import reduce
from typing import Self

from racereferee.domain.decisions.race import MoveTo, decide, race_from
from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.race import recording_events as events
from racereferee.domain.race.events import Event
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.recorded import Hints, Source
from racereferee.domain.race.state import Race, evolve
from racereferee.domain.setup.race_setup import RULES_VERSION
from racereferee.domain.setup.regulations import Regulations
from racereferee.domain.stewarding.endurance import endurance_rulings
from racereferee.domain.validation import MAX_TEXT_LENGTH
from racereferee.projections.tables.read_models import ReadModels
from racereferee.races.ids import has_race, require_well_formed
from racereferee.replay.clock import now
from racereferee.replay.log.links import START, Record, linked
from racereferee.replay.log.race_topics import (
    RACE_PREFIX,
    RACE_TOPICS,
    RECORDING_OPENED,
    race_events,
    race_stream,
    samples_stream,
)
from racereferee.replay.log.store import Store
from racereferee.replay.telemetry.derivation import DETECTORS, Derivation
from racereferee.replay.telemetry.packing import SAMPLE_TOPICS, packed, unpacked
from racereferee.replay.telemetry.recording import Recording


def opening(
    source: Source, title: str | None, regulations: Regulations, decisions_sha256: str = ""
) -> events.RecordingOpened:
    """Return the first event of a race that is made of a recording."""
    venue = source.venue[: MAX_TEXT_LENGTH - 20]
    return events.RecordingOpened(
        rules_version=RULES_VERSION,
        title=f"{venue} {source.session}".strip() if title is None else title,
        at=now(),
        session=source.session,
        venue=venue,
        regulations=regulations,
        decisions_sha256=decisions_sha256,
    )


def closing(
    race: Race, samples: Sequence[Record], files: Sequence[tuple[str, str]], hints: Hints
) -> tuple[list[Event], list[str]]:
    """Run the detector on a race's samples. Return the events that close them, and any warnings."""
    # It reads what the log will hold, so that `verify` starts from the very same values.
    recording = unpacked(samples)
    closed = events.RecordingClosed(
        at=now(),
        samples_head=samples[-1].link,
        detector_version=max(DETECTORS),
        kind=recording.known_source.kind,
        files=tuple(events.SourceFile(*file) for file in files),
        hints=hints,
        personal=recording.known_source.personal,
    )
    decide(race, closed)
    derivation = Derivation(recording, closed, race)
    new: list[Event] = [closed, *derivation.claims(race)]
    warnings = [*derivation.course.warnings, *derivation.disagreements]
    if isinstance(race.registration, events.RecordingOpened):
        race = reduce(evolve, new, race)
        rulings, unjudged = endurance_rulings(race)
        for ruling in rulings:
            new += decide(race, ruling)
            race = evolve(race, new[-1])
        warnings += unjudged
    return new, warnings


def append(
    store: Store,
    race_id: str,
    records: Sequence[Record],
    new: Sequence[Event],
    samples: Sequence[Record] = (),
) -> int:
    """Add events after `records`, and any samples, in one transaction. Return the new version."""
    race_from([*race_events(records), *new])
    more = linked(records[-1] if records else START, map(RACE_TOPICS.encode, new))
    store.append({race_stream(race_id): more, samples_stream(race_id): samples})
    ReadModels(store).catch_up()
    return len(records) + len(new)


class LiveRecording:
    """A race whose samples are still arriving. Each part is committed as it is added."""

    def __init__(self, store: Store, race_id: str, source: Source) -> None:
        self._store, self.race_id, self.source = store, race_id, source
        self._last_event = store.last(race_stream(race_id))
        self._last_part = store.last(samples_stream(race_id))

    @classmethod
    def begin(
        cls,
        store: Store,
        race_id: str,
        source: Source,
        *,
        title: str | None = None,
        regulations: Regulations = Regulations(),  # noqa: B008 (it is frozen)
    ) -> Self:
        """Register a new race. Raises `RefusedError` if the id is taken."""
        require_well_formed(race_id)
        if has_race(store, race_id):
            raise RefusedError(f"the id {race_id!r} is already taken; choose another with --id")
        first = list(linked(START, packed(Recording(source=source))))
        append(store, race_id, [], [opening(source, title, regulations)], first)
        return cls(store, race_id, source)

    @classmethod
    def unfinished(cls, store: Store) -> list[Self]:
        """Return the races that a recorder has left open, oldest first."""
        found = []
        for _, stream, _ in store.since(0, [RECORDING_OPENED]):
            if store.last(stream).topic == RECORDING_OPENED:
                records = store.records(samples_stream(race_id := stream.removeprefix(RACE_PREFIX)))
                parts = (SAMPLE_TOPICS.decode(record.topic, record.body) for record in records)
                found.append(cls(store, race_id, [p.source for p in parts if p.source][-1]))
        return found

    def add(self, part: Recording) -> None:
        """Commit a part. Raises `ConflictError` if someone has closed or aborted the race."""
        records = list(linked(self._last_part, packed(part)))
        unchanged = {race_stream(self.race_id): self._last_event}
        self._store.append({samples_stream(self.race_id): records}, unchanged)
        self._last_part, self.source = records[-1], part.source or self.source

    def recording(self) -> Recording:
        """Return everything that has been committed."""
        return unpacked(self._store.records(samples_stream(self.race_id)))

    def close(self) -> list[str]:
        """Hand the race to the stewards and return any warnings, or abort it and return why."""
        store, samples = self._store, samples_stream(self.race_id)
        records = list(store.records(race_stream(self.race_id)))
        race, parts = race_from(race_events(records)), list(store.records(samples))
        try:
            new, warnings = closing(race, parts, (), Hints())
        except BadInputError as error:
            warnings = [f"{self.race_id} was aborted, and its samples are kept: {error}"]
            new = list(decide(race, MoveTo(Phase.ABORTED, now(), "", str(error)[:MAX_TEXT_LENGTH])))
        more = linked(records[-1], map(RACE_TOPICS.encode, new))
        race_from([*race_events(records), *new])
        store.append({race_stream(self.race_id): more}, {samples: parts[-1]})
        ReadModels(store).catch_up()
        return warnings
