"""Makes races of the sessions that a decoder finds: it begins, resumes, commits and closes them."""

import re
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from itertools import count
from typing import Any, Self

from racereferee.domain.errors import RefusedError, StoreError
from racereferee.domain.race.recorded import Source
from racereferee.domain.setup.regulations import Regulations
from racereferee.files.packets.decoder import QUIET_MS, Decoder, Part
from racereferee.files.positions.accuracy import with_error
from racereferee.races.ids import has_race
from racereferee.races.recordings import LiveRecording
from racereferee.replay.log.race_topics import samples_stream
from racereferee.replay.log.store import Store
from racereferee.replay.telemetry.recording import Recording

COMMIT_MS = 500
_OTHER_RECORDER_MS = 3000
"""A race that has not grown for this long has no recorder."""


class Recorder:
    """Feed its `decoder`, and call `tick` many times a second. Leaving closes every race."""

    def __init__(
        self,
        store: Store,
        decoder: Decoder[Any],
        prefix: str,
        regulations: Regulations,
        report: Callable[[str], None],
        accuracy_m: float | None = None,
    ) -> None:
        self.races: list[str] = []
        """The ids of the races that it has recorded or closed."""
        self._store, self._prefix, self._regulations = store, prefix, regulations
        self.decoder, self._report, self._accuracy_m = decoder, report, accuracy_m
        self._left_open = {race: self._size(race) for race in LiveRecording.unfinished(store)}
        for race in self._left_open:
            if race.source.kind == decoder.kind:
                decoder.expect(race.recording())
        self._open: dict[str, LiveRecording | None] = {}
        """By session key. None stands for a race that someone else has closed."""
        self._unsaved: list[Part] = []
        self._closer = ThreadPoolExecutor(1)
        self._closing: list[Future[None]] = []
        self._began_ms = self._committed_ms = 0
        self._problem = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        """After a failure the races stay open, so that another recorder can go on with them."""
        with self._closer:
            if failure is None:
                self._commit(self._committed_ms)
                self._close_left_open()
                for race in self._open.values():
                    self._close(race)
        for closing in self._closing:
            closing.result()

    def tick(self, now_ms: int) -> None:
        """Commit if it is time to. Every datagram that arrived before `now_ms` must be fed."""
        self._began_ms = self._began_ms or now_ms
        if now_ms - self._committed_ms < COMMIT_MS and self.decoder.unsaved_ms() < COMMIT_MS:
            return
        self._committed_ms = now_ms
        try:
            self._commit(now_ms)
        except StoreError as error:
            self._warn_once(f"{error}; what has arrived is kept, to try again")
        else:
            self._warn_once(self.decoder.problem)
        if now_ms - self._began_ms > (_OTHER_RECORDER_MS if self.races else QUIET_MS):
            self._close_left_open()

    def _warn_once(self, problem: str) -> None:
        if problem and problem != self._problem:
            self._report(f"warning: {problem}")
        self._problem = problem

    def _commit(self, now_ms: int) -> None:
        self._unsaved += self.decoder.take(now_ms)
        while self._unsaved:
            key, part, ended = self._unsaved[0]
            if part and part.source:
                part = with_error(part, self._accuracy_m)
            if key not in self._open:
                self._open[key] = self._race_for(key, part, now_ms)
            if part and (race := self._open[key]):
                try:
                    race.add(part)
                except RefusedError:
                    self._open[key] = None
                    self._report(f"warning: {race.race_id} was ended by someone else")
                for warning in part.warnings:
                    self._report(f"warning: {race.race_id}: {warning}")
            if ended:
                self._close(self._open.pop(key))
            del self._unsaved[0]

    def _race_for(self, key: str, part: Recording | None, now_ms: int) -> LiveRecording | None:
        same = [race for race in self._left_open if race.source.session_key == key]
        if same:
            del self._left_open[race := same[-1]]
            self._report(f"Going on with {race.race_id}.")
        elif part and part.source:
            race_id = self._free_id(part.source, now_ms)
            rules = self._regulations
            race = LiveRecording.begin(self._store, race_id, part.source, regulations=rules)
            self._report(f"Recording {race_id}.")
        else:
            return None
        self.races.append(race.race_id)
        return race

    def _free_id(self, source: Source, now_ms: int) -> str:
        """Return an id such as `2026-03-14-monza-race`, with a number if that is taken."""
        day = datetime.fromtimestamp(now_ms / 1000).astimezone().date()
        venue = re.findall(r"[^\W_]+", source.venue[:30].casefold())
        name = "-".join([self._prefix or str(day), *venue, source.session])
        ids = (f"{name}-{number}" if number > 1 else name for number in count(1))
        return next(race_id for race_id in ids if not has_race(self._store, race_id))

    def _size(self, race: LiveRecording) -> int:
        return self._store.last(samples_stream(race.race_id)).version

    def _close_left_open(self) -> None:
        left_open, self._left_open = self._left_open, {}
        for race, size in left_open.items():
            self.decoder.forget(race.source.session_key)
            if self._size(race) == size:
                self.races.append(race.race_id)
                self._close(race)

    def _close(self, race: LiveRecording | None) -> None:
        """Close a race in another thread, as the detector can take seconds."""
        if race:
            self._report(f"Closing {race.race_id}.")
            self._closing.append(self._closer.submit(self._run_detector, race))

    def _run_detector(self, race: LiveRecording) -> None:
        try:
            warnings = race.close()
        except (RefusedError, StoreError) as error:
            self._report(f"warning: {race.race_id} could not be closed: {error}")
        else:
            for warning in warnings:
                self._report(f"warning: {warning}")
            self._report(f"Closed {race.race_id}.")
