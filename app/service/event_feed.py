"""One race's events as server-sent messages, read and encoded once however many follow it."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Callable

from starlette.concurrency import run_in_threadpool

from racereferee.domain.errors import RefereeError
from racereferee.domain.race.lifecycle import Phase
from racereferee.races.reports import EventReader
from racereferee.replay.log.location import Location
from racereferee.replay.log.store import Store
from racereferee.service.privacy import without_player_ids

_POLL_S = 0.25
_POLLS_PER_HEARTBEAT = 60
_OVER = (Phase.OFFICIATING, Phase.RESULTS, Phase.ABORTED)


class EventFeed:
    """Polls the store for a race's events, so it also follows one that another process records."""

    def __init__(self, store: Location, race: str, closing: Callable[[], bool]) -> None:
        self._store, self._race, self._closing = store, race, closing
        self._reader = EventReader(race)
        self._messages: list[bytes] = []
        self._ending: bytes | None = None
        self._news = asyncio.Event()
        self._polling = asyncio.create_task(self._poll())

    def close(self) -> None:
        self._polling.cancel()

    async def after(self, version: int) -> AsyncIterator[bytes]:
        """Yield the messages after `version`, and then new ones as they come."""
        while True:
            news, ending, unseen = self._news, self._ending, self._messages[version:]
            version += len(unseen)
            # A comment keeps a proxy from closing a quiet stream.
            yield b"".join([*unseen, ending or b""]) or b": no news\n\n"
            if ending is not None:
                return
            await news.wait()

    async def _poll(self) -> None:
        """Read until the race is over. Any other stop sends no `end`, so browsers reconnect."""
        quiet_polls = 0
        try:
            while not self._closing():
                messages, over = await run_in_threadpool(self._read)
                self._messages += messages
                if over:
                    self._ending = b"event: end\ndata: {}\n\n"
                    return
                quiet_polls = 0 if messages else (quiet_polls + 1) % _POLLS_PER_HEARTBEAT
                if not quiet_polls:
                    self._news, told = asyncio.Event(), self._news
                    told.set()
                await asyncio.sleep(_POLL_S)
        except RefereeError as error:
            logging.getLogger(__name__).error("cannot follow %s: %s", self._race, error)
        finally:
            self._ending = self._ending or b""
            self._news.set()

    def _read(self) -> tuple[list[bytes], bool]:
        with Store(self._store) as store:
            messages = [
                f"id: {row['version']}\ndata: {json.dumps(without_player_ids(row))}\n\n".encode()
                for row in self._reader.new_rows(store)
            ]
        race = self._reader.race
        return messages, race is not None and (
            race.phase in _OVER or not (race.level.can_replay or race.driving)
        )
