"""Routes that read races, for anyone, and import them, for stewards."""

import re
from collections.abc import Callable
from typing import Annotated, Any, cast
from urllib.parse import quote

import attrs
from fastapi import Depends, Form, Query, Request, Response, UploadFile
from fastapi.responses import HTMLResponse
from starlette.concurrency import run_in_threadpool

from racereferee.answers.evidence import Evidence
from racereferee.answers.races import (
    Arrival,
    Arrivals,
    CaseRow,
    DecisionRow,
    IncidentRow,
    LapRow,
    PenaltyRow,
    RaceRow,
    ResultTable,
)
from racereferee.api.importing import import_whatever
from racereferee.api.tokens import Role
from racereferee.domain.errors import RefusedError
from racereferee.domain.setup.regulations import PRESETS, Regulations
from racereferee.files.given import Upload
from racereferee.races.importing import find_regulations, preset_named
from racereferee.races.reports import standing_json
from racereferee.service.answers import Json, VerdictRow, sent_as
from racereferee.service.bodies import MAX_NUMBER, Name, Number
from racereferee.service.context import (
    REPLAYS,
    Context,
    RaceId,
    RaceStewards,
    Served,
    uploaded,
    uploaded_if_any,
)
from racereferee.service.guard import require_role, router_for
from racereferee.service.recent import Answer
from racereferee.service.wording import without_commands

public = router_for(None, "races")
stewards = router_for(Role.STEWARD, "races")

AsOf = Annotated[int | None, Query(ge=1, le=MAX_NUMBER, description="An earlier version.")]
Encoding = Annotated[Name, Form(description="Such as windows-1250. By default it is detected.")]
Laps = Annotated[int | None, Form(ge=1, le=MAX_NUMBER, description="A recorded race's length.")]
Start = Annotated[Name, Form(description="When a recorded race starts: seconds, or a time in UTC.")]
AccuracyM = Annotated[float | None, Form(ge=0, description="A recorded position's usual error.")]
Pick = Annotated[int | None, Form(ge=1, le=MAX_NUMBER, description="Which of the file's races.")]
AllSessions = Annotated[bool, Form(alias="all", description="Import each session as a race.")]
ForDrivers = Annotated[bool, Query(description="Omit the result file and the player ids.")]
DriveS = Annotated[int | None, Form(ge=0, le=360_000, description="For each person in a car.")]

_PAGE_POLICY = (
    "sandbox allow-scripts allow-downloads allow-popups; default-src 'none'; img-src data: blob:; "
    "script-src 'unsafe-inline' blob: data:; style-src 'unsafe-inline'; frame-ancestors 'self'"
)


def self_contained(page: str) -> HTMLResponse:
    """Send a page in a sandbox, so that its inline scripts cannot reach the signed-in token."""
    return HTMLResponse(page, headers={"Content-Security-Policy": _PAGE_POLICY})


def download(content: bytes | str, name: str, kind: str = "application/octet-stream") -> Response:
    name = re.sub(r'[\\/:*?"<>|]', "-", name)
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, media_type=kind, headers={"Content-Disposition": disposition})


async def replayed(
    served: Context, race: str, work: Callable[..., Answer], **asked: object
) -> Answer:
    """Run slow work on a race once for all who ask the same of the same version."""
    version = await run_in_threadpool(served.version, race)
    question = (race, version, work, *asked.items())
    return await served.recent.answer(question, lambda: work(race, **asked))


def _regulations(
    preset: Annotated[Name, Form(description=f"One of {', '.join(PRESETS)}.")] = "",
    rules: UploadFile | None = None,
    min_drive_s: DriveS = None,
    max_drive_s: DriveS = None,
    mandatory_stops: Annotated[int | None, Form(ge=0, le=100)] = None,
    protest_window_hours: Annotated[int | None, Form(ge=0, le=24 * 366)] = None,
) -> Regulations | Upload | None:
    """Return an import's rules: a file or a preset, with any rules that are given one by one."""
    base = uploaded_if_any(rules) or (preset_named(preset) if preset else None)
    fields = {
        "min_drive_s": min_drive_s,
        "max_drive_s": max_drive_s,
        "mandatory_stops": mandatory_stops,
        "protest_window_hours": protest_window_hours,
    }
    given: dict[str, Any] = {name: value for name, value in fields.items() if value is not None}
    return attrs.evolve(find_regulations(base), **given) if given else base


@public.get("/races")
def list_races(served: Served) -> Json[list[RaceRow]]:
    return served.referee.races()


@stewards.post("/races", dependencies=REPLAYS)
def import_race(
    served: Served,
    file: UploadFile,
    rules: Annotated[Regulations | Upload | None, Depends(_regulations)],
    race: Annotated[Name, Form(alias="id", description="Of many races, how each id begins.")],
    session: Annotated[Name, Form()] = "",
    title: Annotated[Name, Form()] = "",
    track: Annotated[Name, Form(description="A shipped track.")] = "",
    decisions: UploadFile | None = None,
    encoding: Encoding = "",
    laps: Laps = None,
    start: Start = "",
    accuracy_m: AccuracyM = None,
    pick: Pick = None,
    *,
    all_sessions: AllSessions = False,
) -> Json[Arrival | Arrivals]:
    """Import a simulator's result, a lap table, a recording of positions or a `.race` file.

    An archive of result files, or `all`, makes many races. The answer then reports on each.
    """
    referee = served.referee
    return import_whatever(
        referee,
        uploaded(file),
        race,
        all_sessions=all_sessions,
        pick=pick,
        rules=rules,
        decisions=uploaded_if_any(decisions),
        track=referee.catalogue("tracks").shipped(track) if track else None,
        session=session,
        title=title or None,
        encoding=encoding or None,
        laps=laps,
        start=start or None,
        accuracy_m=accuracy_m,
    )


@public.get("/races/{race}/results")
def results(served: Served, race: RaceId, as_of: AsOf = None) -> Json[ResultTable]:
    found = served.referee.results(race, as_of=as_of)
    rows = list(map(standing_json, found.rows))
    return {"version": found.version, "phase": found.phase, "level": found.level, "rows": rows}


@public.get("/races/{race}/laps")
def laps(served: Served, race: RaceId) -> Json[list[LapRow]]:
    return served.referee.laps(race)


@public.get("/races/{race}/incidents")
def incidents(served: Served, race: RaceId) -> Json[list[IncidentRow]]:
    return served.referee.incidents(race)


@public.get("/races/{race}/incidents/{incident}/evidence")
async def evidence(served: Served, race: RaceId, incident: Number) -> Json[Evidence]:
    return await replayed(served, race, served.referee.evidence, incident=incident)


@public.get("/races/{race}/cases")
def cases(stewards: RaceStewards) -> Json[list[CaseRow]]:
    """List the protests and appeals, open or decided."""
    return stewards.cases()


@public.get("/races/{race}/cases/{case}/evidence")
async def protest_evidence(served: Served, race: RaceId, case: Name) -> Json[Evidence]:
    """Return the evidence for a protest, even one on a lap where no incident was found."""
    return await replayed(served, race, served.referee.evidence, incident=case)


@public.get("/races/{race}/penalties")
def penalties(stewards: RaceStewards) -> Json[list[PenaltyRow]]:
    return stewards.penalties()


@public.get("/races/{race}/history")
def history(stewards: RaceStewards) -> Json[list[DecisionRow]]:
    """List each decision, with the places that it changed."""
    return stewards.history()


@public.get("/races/{race}/decisions", **sent_as("text/html"))
def decisions_document(stewards: RaceStewards) -> Response:
    return self_contained(stewards.document(html=True))


@public.get("/races/{race}/verdict")
async def verdict(served: Served, race: RaceId) -> Json[VerdictRow]:
    """Recompute the race from its causes."""
    return cast(VerdictRow, attrs.asdict(await replayed(served, race, served.referee.verify)))


@public.get("/races/{race}/replay", **sent_as("text/html"))
async def replay(served: Served, race: RaceId, incident: Number | None = None) -> Response:
    """Show the self-contained replay page, opened at an incident if one is named."""
    return self_contained(
        await replayed(served, race, served.referee.replay_page, incident=incident)
    )


@public.get("/races/{race}/file", dependencies=REPLAYS, **sent_as("application/octet-stream"))
def race_file(
    request: Request, served: Served, race: RaceId, *, for_drivers: ForDrivers = False
) -> Response:
    """Download the `.race` file.

    If it holds player ids or chat, a steward is warned in the header `Referee-Warning`, which is
    percent-encoded. Anyone else gets the drivers' file, or is refused if the race has none.
    """
    referee, holder = served.referee, request.state.holder
    warnings = referee.export_warnings(race)
    for_drivers |= bool(warnings) and not (holder and holder.role.covers(Role.STEWARD))
    try:
        response = download(referee.export_bytes(race, for_drivers=for_drivers), f"{race}.race")
    except RefusedError:
        require_role(holder, Role.STEWARD, "a file with player ids or chat")
        raise
    if warnings and not for_drivers:
        warning = ". ".join(map(without_commands, warnings))
        response.headers["Referee-Warning"] = quote(warning, safe=" ,;:'`")
    return response
