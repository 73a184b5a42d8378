"""Answers about posting to a chat."""

from typing_extensions import TypedDict


class Posted(TypedDict):
    """What a webhook was sent. Whatever it already had is left out."""

    posted: list[str]
    messages: int
    warnings: list[str]
