"""Leaderboards: anyone reads them, drivers submit ghosts, and stewards open them."""

from typing import Annotated

from fastapi import Form, Response, UploadFile

from racereferee.answers.anticheat import BoardRow, OpenedBoard, Ranking, RunRow
from racereferee.api.tokens import Role
from racereferee.domain.setup.race_setup import Device
from racereferee.domain.setup.shipped_modes import TIME_TRIAL
from racereferee.service import bodies
from racereferee.service.answers import Json, sent_as
from racereferee.service.context import REPLAYS, BoardId, Caller, Served, uploaded
from racereferee.service.guard import router_for
from racereferee.service.races import download
from racereferee.service.setups import chosen

public = router_for(None, "boards")
drivers = router_for(Role.DRIVER, "boards")
stewards = router_for(Role.STEWARD, "boards")


@public.get("/boards")
def list_boards(served: Served) -> Json[list[BoardRow]]:
    return served.referee.boards.all()


@stewards.post("/boards")
def new_board(served: Served, body: bodies.NewBoard) -> Json[OpenedBoard]:
    setup = chosen(body, TIME_TRIAL)
    return served.referee.boards.new(body.id, fixed_tune=body.fixed_tune, **setup)


@public.get("/boards/{board}")
def show_board(served: Served, board: BoardId) -> Json[Ranking]:
    return served.referee.boards.show(board)


@public.get("/boards/{board}/plan", **sent_as("application/toml"))
def board_plan(served: Served, board: BoardId) -> Response:
    """Download the `RACE.toml` that entrants run."""
    return download(served.referee.boards.plan(board), f"{board}.toml", "application/toml")


@public.get("/boards/{board}/runs")
def runs(served: Served, board: BoardId) -> Json[list[RunRow]]:
    return served.referee.boards.runs(board)


@drivers.post("/boards/{board}/runs", dependencies=REPLAYS)
def submit_ghost(
    served: Served,
    caller: Caller,
    board: BoardId,
    file: UploadFile,
    device: Annotated[Device | None, Form()] = None,
) -> Json[RunRow]:
    """Replay a run, and rank it under the caller's name."""
    return served.referee.boards.submit(board, uploaded(file), caller.name, device=device)
