"""Championships: anyone reads them, and stewards keep them."""

from typing import Annotated, Any

from fastapi import Depends, Form, Request, UploadFile

from racereferee.answers.races import HistoryRow
from racereferee.answers.seasons import (
    Amendment,
    SeasonChange,
    SeasonDetails,
    SeasonSanctions,
    SeasonStandings,
)
from racereferee.api.tokens import Role
from racereferee.service import bodies
from racereferee.service.answers import Json, Named
from racereferee.service.bodies import Name, Prose
from racereferee.service.context import Caller, SeasonId, Served, uploaded_if_any
from racereferee.service.guard import router_for
from racereferee.service.privacy import without_player_ids
from racereferee.service.races import AsOf, Encoding
from racereferee.service.repeats import current_key

public = router_for(None, "seasons")
stewards = router_for(Role.STEWARD, "seasons")


def _files(
    rules: UploadFile | None = None,
    roster: UploadFile | None = None,
    encoding: Encoding = "",
    carry_from: Annotated[Name, Form(description="A season whose licences come along.")] = "",
) -> dict[str, Any]:
    files = {"rules": uploaded_if_any(rules), "roster": uploaded_if_any(roster)}
    return {**files, "encoding": encoding or None, "carry_from": carry_from or None}


Files = Annotated[dict[str, Any], Depends(_files)]


@public.get("/seasons")
def list_seasons(served: Served) -> Json[list[Named]]:
    return [{"id": name} for name in served.referee.seasons.names()]


@stewards.post("/seasons")
def new_season(
    served: Served,
    caller: Caller,
    season: Annotated[Name, Form(alias="id")],
    files: Files,
    results: UploadFile | None = None,
) -> Json[SeasonChange]:
    """Open a season. `results` is a table of places, for rounds that were run before."""
    places = uploaded_if_any(results)
    return served.referee.seasons.new(season, results=places, by=caller.name, **files)


@public.get("/seasons/{season}")
def show_season(
    request: Request, served: Served, season: SeasonId, as_of: AsOf = None
) -> Json[SeasonDetails]:
    """Show the rules, roster and calendar. Only a steward is shown player ids."""
    found, holder = served.referee.seasons.show(season, as_of=as_of), request.state.holder
    return found if holder and holder.role.covers(Role.STEWARD) else without_player_ids(found)


@stewards.patch("/seasons/{season}")
def amend_season(
    served: Served,
    caller: Caller,
    season: SeasonId,
    files: Files,
    reason: Annotated[Prose, Form()] = "",
    from_round: Annotated[bodies.Number, Form(description="Earlier rounds stay as they are.")] = 1,
    upgrade: Annotated[bool, Form(description="Move to today's rules version.")] = False,
    version: Annotated[bodies.Number | None, Form(description="The one that was edited.")] = None,
    request: Annotated[Name, Form(description="A retry with this value is applied once.")] = "",
) -> Json[Amendment]:
    """Replace the rules or the roster. With `version`, it cannot erase a later change."""
    return served.referee.seasons.amend(
        season,
        from_round=from_round,
        upgrade=upgrade,
        version=version,
        by=caller.name,
        reason=reason,
        request=request or current_key(),
        **files,
    )


@stewards.post("/seasons/{season}/adjustments")
def adjust(
    served: Served, caller: Caller, season: SeasonId, body: bodies.Adjustment
) -> Json[SeasonChange]:
    return served.referee.seasons.adjust(season, by=caller.name, **body.model_dump())


@stewards.post("/seasons/{season}/merges")
def merge_drivers(
    served: Served, caller: Caller, season: SeasonId, body: bodies.Merge
) -> Json[Amendment]:
    """Treat two names as one driver. With the same name twice, undo that."""
    pair, why = (body.driver, body.into), body.model_dump(include={"reason", "request"})
    return served.referee.seasons.amend(season, merge=[pair], by=caller.name, **why)


@public.get("/seasons/{season}/standings")
def standings(served: Served, season: SeasonId, as_of: AsOf = None) -> Json[SeasonStandings]:
    return served.referee.seasons.standings(season, as_of=as_of)


@public.get("/seasons/{season}/sanctions")
def sanctions(served: Served, season: SeasonId, as_of: AsOf = None) -> Json[SeasonSanctions]:
    return served.referee.seasons.sanctions(season, as_of=as_of)


@public.get("/seasons/{season}/history")
def season_history(served: Served, season: SeasonId) -> Json[list[HistoryRow]]:
    return served.referee.seasons.history(season)


@stewards.post("/seasons/{season}/races")
def add_race(
    served: Served, caller: Caller, season: SeasonId, body: bodies.Fixture
) -> Json[SeasonChange]:
    choices = body.model_dump(exclude={"round"})
    return served.referee.seasons.add(season, round_number=body.round, by=caller.name, **choices)


@stewards.delete("/seasons/{season}/races/{race}")
def remove_race(served: Served, caller: Caller, season: SeasonId, race: Name) -> Json[SeasonChange]:
    return served.referee.seasons.remove(season, race, by=caller.name)
