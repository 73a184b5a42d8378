"""A season's coming rounds: their dates, sign-ups and grids."""

from typing import Annotated, Any, Literal, cast

from fastapi import Depends, Path, Query

from racereferee.answers.seasons import EntryListFile, SeasonChange, SeasonGrid
from racereferee.api.tokens import Role
from racereferee.domain.league.season_rules import MAX_ROUNDS
from racereferee.service import bodies
from racereferee.service.answers import Json
from racereferee.service.context import Caller, SeasonId, Served
from racereferee.service.guard import require_role, router_for

public = router_for(None, "seasons")
drivers = router_for(Role.DRIVER, "seasons")
stewards = router_for(Role.STEWARD, "seasons")


def _grid_options(
    source: Literal["qualifying", "race", "standings"] | None = None,
    reverse: Annotated[int, Query(ge=0, le=bodies.MAX_NUMBER)] = 0,
    by_class: bool = False,
    only_signed_up: bool = False,
) -> dict[str, Any]:
    switches = {"by_class": by_class, "only_signed_up": only_signed_up}
    return {"source": source, "reverse": reverse, **switches}


GridOptions = Annotated[dict[str, Any], Depends(_grid_options)]
Round = Annotated[int, Path(ge=1, le=MAX_ROUNDS)]


@stewards.put("/seasons/{season}/rounds/{number}")
def schedule(
    served: Served, caller: Caller, season: SeasonId, number: Round, body: bodies.Schedule
) -> Json[SeasonChange]:
    """Put a round on the calendar. With no date and no venue, take it off."""
    return served.referee.seasons.schedule(season, number, by=caller.name, **body.model_dump())


@drivers.put("/seasons/{season}/rounds/{number}/sign-up")
def sign_up(
    served: Served, caller: Caller, season: SeasonId, number: Round, body: bodies.SignUp
) -> Json[SeasonChange]:
    """Say whether you will race in a round."""
    if driver := body.on_behalf_of.strip():
        require_role(caller, Role.STEWARD, "answering for someone else")
    answer, seasons = body.model_dump(exclude={"on_behalf_of"}), served.referee.seasons
    return seasons.sign_up(
        season, driver or caller.name, round_number=number, by=caller.name, **answer
    )


@public.get("/seasons/{season}/rounds/{number}/grid")
def grid(served: Served, season: SeasonId, number: Round, options: GridOptions) -> Json[SeasonGrid]:
    return served.referee.seasons.grid(season, number, **options)


@stewards.get("/seasons/{season}/rounds/{number}/entry-list")
def entry_list(
    served: Served,
    season: SeasonId,
    number: Round,
    game: Literal["ac", "acc"],
    options: GridOptions,
) -> Json[EntryListFile]:
    """Give the grid as a game's entry list. It holds player ids."""
    listed = served.referee.seasons.entry_list(season, number, game, **options)
    return cast(EntryListFile, listed._asdict())
