"""A season's or a board's published site, as one zip file."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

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
    return _zipped(served.referee, season)


@stewards.get("/boards/{board}/site", dependencies=REPLAYS, **sent_as("application/zip"))
def board_site(served: Served, board: BoardId) -> Response:
    return _zipped(served.referee, f"board/{board}")


def _zipped(referee: Api, name: str) -> Response:
    archive = io.BytesIO()
    with TemporaryDirectory() as folder, ZipFile(archive, "w", ZIP_DEFLATED) as site:
        for file in referee.publish(name, folder):
            site.write(Path(folder, file), file)
    return download(archive.getvalue(), f"{name.removeprefix('board/')}.zip", "application/zip")
