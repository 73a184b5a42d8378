"""A race's events, as a list or as server-sent events that resume where they broke off."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, Header, Query, Request
from fastapi.responses import StreamingResponse

from racereferee.races.reports import Row
from racereferee.service.bodies import MAX_NUMBER
from racereferee.service.context import RaceId, Served
from racereferee.service.guard import router_for
from racereferee.service.privacy import without_player_ids
from racereferee.service.races import replayed

public = router_for(None, "races")

After = Annotated[int, Query(ge=0, le=MAX_NUMBER, description="The last version already seen.")]


async def _every_event(served: Served, race: RaceId) -> list[Row]:
    return await replayed(served, race, served.referee.events)


@public.get("/races/{race}/events")
def events(every: Annotated[list[Row], Depends(_every_event)], after: After = 0) -> list[Row]:
    return [without_player_ids(event) for event in every[after:]]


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

    async def messages(seen: int) -> AsyncIterator[bytes]:
        with served.stream_counted(request), served.feeds.held(race) as feed:
            async for some in feed.after(seen):
                yield some

    return StreamingResponse(
        messages(after if last_event_id is None else last_event_id),
        media_type="text/event-stream",
        headers={"X-Accel-Buffering": "no"},
    )
