"""A race's events, as a list or as server-sent events that resume where they broke off."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, Header, Query, Request
from fastapi.responses import StreamingResponse

from racereferee.answers.races import EventRow
from racereferee.service.answers import Json, sent_as
from racereferee.service.bodies import MAX_NUMBER
from racereferee.service.context import RaceId, Served
from racereferee.service.guard import router_for
from racereferee.service.privacy import without_player_ids
from racereferee.service.races import replayed

public = router_for(None, "races")

After = Annotated[int, Query(ge=0, le=MAX_NUMBER, description="The last version already seen.")]

_MESSAGE: dict[str, object] = {
    "description": "One message. Its `data` is an `EventRow` as JSON, unless its `event` is `end`.",
    "type": "object",
    "properties": {name: {"type": "string"} for name in ("id", "event", "data")},
    "required": ["data"],
}


async def _every_event(served: Served, race: RaceId) -> list[EventRow]:
    return await replayed(served, race, served.referee.events)


@public.get("/races/{race}/events")
def events(
    every: Annotated[list[EventRow], Depends(_every_event)], after: After = 0
) -> Json[list[EventRow]]:
    return [without_player_ids(event) for event in every[after:]]


@public.get("/races/{race}/stream", **sent_as("text/event-stream", _MESSAGE))
async def stream(
    request: Request,
    served: Served,
    race: RaceId,
    after: After = 0,
    last_event_id: Annotated[int | None, Header(ge=0, le=MAX_NUMBER)] = None,
) -> StreamingResponse:
    """Follow the events, each with its version as its id. `end` comes when the driving is over."""
    served.require_room_for_stream(request)

    async def messages(seen: int) -> AsyncIterator[bytes]:
        with served.stream_counted(request), served.feeds.held(race) as feed:
            async for some in feed.after(seen):
                yield some

    return StreamingResponse(
        messages(after if last_event_id is None else last_event_id),
        media_type="text/event-stream",
        headers={"X-Accel-Buffering": "no"},
    )
