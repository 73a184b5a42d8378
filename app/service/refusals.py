"""The one place where an error becomes a status and `{"error": message}`."""

import json
import logging
from collections.abc import Iterable, Mapping
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException as AnyHTTPException

from racereferee.domain.errors import RefereeError, RefusedError, StoreError
from racereferee.replay.log.location import Location
from racereferee.service.wording import without_commands

_FAULTS_SHOWN = 5
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


class Refusal(BaseModel):
    error: str


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Refusal, "description": "Refused. `error` gives the cause and the fix."},
    503: {"model": Refusal, "description": "The store cannot be used just now."},
}


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    headers = {**_HEADERS.get(status, {}), **(headers or {})}
    return Response(json.dumps({"error": message}), status, headers, "application/json")


def unavailable(error: StoreError) -> HTTPException:
    """Log a store's failure and return a 503. The cause names a path, so it is not sent."""
    logging.getLogger(__name__).error("%s", error)
    return HTTPException(503, "the store cannot be used just now; the server's log says why")


def faults_in_words(faults: Iterable[Mapping[str, Any]]) -> str:
    named = [
        f"{'.'.join(str(part) for part in fault['loc'] if part != 'body') or 'the body'}: "
        f"{fault['msg']}"
        for fault in faults
    ]
    return "; ".join(named[:_FAULTS_SHOWN])


def explain_errors(app: FastAPI, store: Location) -> None:
    @app.exception_handler(RefereeError)
    def refused(request: Request, error: RefereeError) -> Response:
        if isinstance(error, StoreError):
            return turned_away(request, unavailable(error))
        status = 409 if isinstance(error, RefusedError) else 400
        return refusal(status, without_commands(str(error).replace(str(store), "the store")))

    @app.exception_handler(RequestValidationError)
    def malformed(_request: Request, error: RequestValidationError) -> Response:
        return refusal(422, faults_in_words(error.errors()))

    @app.exception_handler(AnyHTTPException)
    def turned_away(_request: Request, error: AnyHTTPException) -> Response:
        return refusal(error.status_code, error.detail, error.headers)
