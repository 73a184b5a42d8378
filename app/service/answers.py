"""How a route's answer is described in `/openapi.json`, and the answers that only HTTP has."""

from typing import Annotated, Any, TypeVar, get_type_hints

from fastapi import Response
from pydantic import GetCoreSchemaHandler, GetPydanticSchema
from pydantic_core import core_schema
from typing_extensions import TypedDict

from racereferee.replay.verify.verdict import Verdict

T = TypeVar("T")


def _only_described(kind: object, schema_of: GetCoreSchemaHandler) -> core_schema.CoreSchema:
    return core_schema.json_or_python_schema(
        schema_of(kind), core_schema.any_schema(), serialization={"type": "any"}
    )


Json = Annotated[T, GetPydanticSchema(_only_described)]
"""An answer that is described by its type and sent as it is.

Validation would put its keys in another order, and turn 25 points into 25.0.
"""


def sent_as(media_type: str, schema: dict[str, object] | None = None) -> dict[str, Any]:
    """Return the options that describe a route whose answer is a file, a page or a stream."""
    content = {media_type: {"schema": schema or {"type": "string", "contentMediaType": media_type}}}
    return {"response_class": Response, "responses": {200: {"content": content}}}


VerdictRow = TypedDict("VerdictRow", get_type_hints(Verdict))  # type: ignore[misc]


class Named(TypedDict):
    id: str


class PenaltyKindRow(TypedDict):
    kind: str
    has_amount: bool


class RevokedTokens(TypedDict):
    revoked: list[str]
