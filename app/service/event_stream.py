"""A race's events, as a list or as server-sent events that resume where they broke off."""

import json
from collections.abc import AsyncIterator
from functools import lru_cache
from typing import Annotated

import anyio
from fastapi import Header, Query, Request
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool

from racereferee.domain.lifecycle import Phase
from racereferee.referee import Referee
from racereferee.reports import Row
from racereferee.service.bodies import MAX_NUMBER
from racereferee.service.context import RaceId, Served
from racereferee.service.guard import router_for
from racereferee.service.races import without_player_ids

public = router_for(None, "races")

After = Annotated[int, Query(ge=0, le=MAX_NUMBER, description="The last version already seen.")]

_POLL_S = 0.2
_POLLS_PER_HEARTBEAT = 75
_OVER = (Phase.OFFICIATING, Phase.ABORTED)


@lru_cache(maxsize=8)
def _events(referee: Referee, race: str, _version: int) -> list[Row]:
    """Read once for each version, however many follow the race."""
    return [without_player_ids(event) for event in referee.events(race)]


def _events_now(referee: Referee, race: str) -> list[Row]:
    return _events(referee, race, referee.version(race))


@public.get("/races/{race}/events")
def events(served: Served, race: RaceId, after: After = 0) -> list[Row]:
    return _events_now(served.referee, race)[after:]


@public.get("/races/{race}/stream", response_class=StreamingResponse)
async def stream(
    request: Request,
    served: Served,
    race: RaceId,
    after: After = 0,
    last_event_id: Annotated[int | None, Header(ge=0, le=MAX_NUMBER)] = None,
) -> StreamingResponse:
    """Each event has its version as its id. Once the driving is over, `end` closes the stream."""
    served.require_room_for_stream(request)

    async def messages(seen: int) -> AsyncIterator[str]:
        with served.stream_counted(request):
            polls = 0
            while not served.closing:
                found = await run_in_threadpool(_events_now, served.referee, race)
                for event in found[seen:]:
                    yield f"id: {event['version']}\ndata: {json.dumps(event)}\n\n"
                seen = max(seen, len(found))
                if any(
                    one.get("phase") in _OVER or one["type"] == "ResultImported" for one in found
                ):
                    yield "event: end\ndata: {}\n\n"
                    return
                if not (polls := (polls + 1) % _POLLS_PER_HEARTBEAT):
                    yield ": still racing\n\n"  # Keeps a proxy from closing a quiet stream.
                await anyio.sleep(_POLL_S)

    return StreamingResponse(
        messages(after if last_event_id is None else last_event_id),
        media_type="text/event-stream",
        headers={"X-Accel-Buffering": "no"},
    )
