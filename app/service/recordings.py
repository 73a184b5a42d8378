"""Routes for a race's recording: its source, its cars while it arrives, and attaching one."""

from typing import Annotated

from fastapi import Form, Query, UploadFile
from typing_extensions import TypedDict

from racereferee.answers.races import Arrival
from racereferee.api.tokens import Role
from racereferee.replay.log.race_topics import race_in, race_stream
from racereferee.replay.log.store import Store
from racereferee.service.answers import Json
from racereferee.service.bodies import MAX_NUMBER, Name
from racereferee.service.context import REPLAYS, RaceId, Served, uploaded
from racereferee.service.guard import router_for
from racereferee.service.live_map import LiveRecordingState
from racereferee.service.races import AccuracyM, Encoding, Laps, Start
from racereferee.viewer.recorded import source_in_words

public = router_for(None, "races")
stewards = router_for(Role.STEWARD, "races")

TrailFrom = Annotated[int, Query(ge=0, le=MAX_NUMBER, description="The points that you have.")]


class RecordingFacts(TypedDict):
    """What a race's recording is and cannot show. `source` is None with no closed recording."""

    source: str | None
    disagreements: list[str]
    """Where it differs from the official result."""


@public.get("/races/{race}/recording")
def recording(served: Served, race: RaceId) -> Json[RecordingFacts]:
    with Store(served.referee.store) as store:
        found = race_in(list(store.records(race_stream(race))))
    disagreements = list(found.course.disagreements) if found.course else []
    return {"source": source_in_words(found), "disagreements": disagreements}


@stewards.post("/races/{race}/recording", dependencies=REPLAYS)
def attach(
    served: Served,
    race: RaceId,
    file: UploadFile,
    track: Annotated[Name, Form(description="A shipped track.")] = "",
    laps: Laps = None,
    start: Start = "",
    accuracy_m: AccuracyM = None,
    encoding: Encoding = "",
) -> Json[Arrival]:
    """Attach recorded positions, or race control's messages, to an imported race."""
    referee = served.referee
    warnings = referee.attach(
        race,
        uploaded(file),
        track=referee.catalogue("tracks").shipped(track) if track else None,
        laps=laps,
        start=start or None,
        accuracy_m=accuracy_m,
        encoding=encoding or None,
    )
    return {"race": race, "warnings": warnings}


@public.get("/races/{race}/recording/live")
def live(served: Served, race: RaceId, trail_from: TrailFrom = 0) -> Json[LiveRecordingState]:
    """Show a race that `referee record` is still recording. Ask about once a second."""
    with Store(served.referee.store) as store:
        return served.live_map(race).look(store, trail_from)
