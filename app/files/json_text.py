"""The one reader of JSON, which refuses what would not fit in memory before it parses."""

import json
from typing import Any

from racereferee.domain.errors import BadInputError

MAX_CONTAINERS = 500_000
MAX_VALUES = 3_000_000


def parse_json(text: str, source: str) -> Any:
    """Parse JSON. Bad syntax raises `json.JSONDecodeError`, for the caller to explain."""
    if text.count("{") + text.count("[") > MAX_CONTAINERS or text.count(",") > MAX_VALUES:
        raise BadInputError(
            f"{source}: JSON can have at most {MAX_CONTAINERS:,} objects and lists, "
            f"and {MAX_VALUES:,} values"
        )
    try:
        # Not strict, because Competizione writes a newline in a name as it is.
        return json.loads(text, strict=False)
    except json.JSONDecodeError:
        raise
    except (RecursionError, ValueError):
        raise BadInputError(f"{source}: this JSON is too deep, or a number too long") from None
