"""Lets every id stand in an address, even one that holds a slash or is only dots."""

import re
from urllib.parse import unquote

from starlette.types import ASGIApp, Receive, Scope, Send

_SEASON = re.compile(r"/api/seasons/([^/]*)(.*)", re.DOTALL)
_DOTS = re.compile(r"(/\.\.?) (?=/|$)")


class WholeIds:
    """Middleware that keeps an id as one segment of the path that the routes are matched on.

    A season's name stays escaped. A browser drops `..` from an address, so such an id is sent with
    a space after it, which no id ends in.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (path := scope.get("path", "")).startswith("/api/"):
            if found := _SEASON.fullmatch(scope["raw_path"].decode(errors="replace")):
                name = unquote(found[1]).replace("%", "%25").replace("/", "%2F")
                path = f"/api/seasons/{name}{unquote(found[2])}"
            scope = {**scope, "path": _DOTS.sub(r"\1", path)}
        await self._app(scope, receive, send)
