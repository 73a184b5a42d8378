"""Removes player ids, which only a steward is shown."""

from typing import Any


def without_player_ids(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: without_player_ids(one) for key, one in data.items() if "player_id" not in key}
    return [without_player_ids(one) for one in data] if isinstance(data, list | tuple) else data
