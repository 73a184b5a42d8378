"""A season's or a board's published site, as one zip file."""

import io
import tempfile
import zipfile
from pathlib import Path

from fastapi import Response

from racereferee.api.facade import Api
from racereferee.api.tokens import Role
from racereferee.service.answers import sent_as
from racereferee.service.context import REPLAYS, BoardId, SeasonId, Served
from racereferee.service.guard import router_for
from racereferee.service.races import download

stewards = router_for(Role.STEWARD, "sites")


@stewards.get("/seasons/{season}/site", dependencies=REPLAYS, **sent_as("application/zip"))
def season_site(served: Served, season: SeasonId) -> Response:
    return download(_zipped(served.referee, season), f"{season}.zip", "application/zip")


@stewards.get("/boards/{board}/site", dependencies=REPLAYS, **sent_as("application/zip"))
def board_site(served: Served, board: BoardId) -> Response:
    return download(_zipped(served.referee, f"board/{board}"), f"{board}.zip", "application/zip")


def _zipped(referee: Api, name: str) -> bytes:
    archive = io.BytesIO()
    with (
        tempfile.TemporaryDirectory() as folder,
        zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as site,
    ):
        for file in referee.publish(name, folder):
            site.write(Path(folder, file), file)
    return archive.getvalue()
