"""The ids of stored races, and how they are told from paths."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

from racereferee.domain.errors import BadInputError
from racereferee.domain.suggestions import did_you_mean
from racereferee.replay.log.links import Record
from racereferee.replay.log.race_topics import FIRST_TOPICS, RACE_PREFIX, race_stream
from racereferee.replay.log.store import ConflictError, Store

MAX_ID_LENGTH = 100
_RULE = (
    f"Use 1 to {MAX_ID_LENGTH} printable characters, other than . or .., with no leading dash, "
    "no space at either end and no .race ending"
)


def looks_like_a_file(name: object) -> bool:
    """Return whether `name` can only be a path, and so is no race's id."""
    if not isinstance(name, str):
        return True
    return name.casefold().endswith(".race") or "/" in name or "\\" in name


def race_name(race: str | os.PathLike[str]) -> str:
    """Return a race's id or path as text. A path stays recognisable as one."""
    name = os.fspath(race)
    return name if isinstance(race, str) or looks_like_a_file(name) else f".{os.sep}{name}"


def require_well_formed(race_id: str, what: str = "race") -> None:
    """Refuse an id for something new. What is already stored opens under any id."""
    if not _is_plain(race_id) or looks_like_a_file(race_id):
        raise BadInputError(f"{race_id!r} cannot be a {what}'s id. {_RULE}, and no slash")


def require_season_name(name: str) -> None:
    """Refuse a name for a new season. It can hold a slash, as in `Winter 2026/27`."""
    if not _is_plain(name) or name.startswith(("season/", "board/")):
        raise BadInputError(
            f"{name!r} cannot be a season's name. {_RULE}, and do not begin with season/ or board/"
        )


def _is_plain(name: str) -> bool:
    tidy = name.isprintable() and name == name.strip() and len(name) <= MAX_ID_LENGTH
    mistakable = name.startswith("-") or name.casefold().endswith(".race")
    return tidy and not mistakable and name not in ("", ".", "..")


def id_from(*words: str) -> str:
    """Make a well-formed id of words from anywhere, such as the parts of a file's path."""
    printable = (
        "".join(c if c.isprintable() and c not in "/\\" else "-" for c in w) for w in words
    )
    *before, last = [word for one in printable if (word := one.strip("-. "))] or ["race"]
    # The last word tells the id from its neighbours, so it is the last to be cut.
    start = "-".join(before)[: max(MAX_ID_LENGTH - len(last) - 1, 0)]
    joined = f"{start}-{last}".lstrip("-")[:MAX_ID_LENGTH].strip()
    return re.sub(r"(?i)\.(race)$", r"-\1", joined)


def has_race(store: Store, race_id: str) -> bool:
    return race_id.isprintable() and store.last(race_stream(race_id)).topic != ""


def add_race(store: Store, race_id: str, streams: Mapping[str, Iterable[Record]]) -> bool:
    """Write a new race's streams together. Return False, and write nothing, if its id is taken."""
    if not has_race(store, race_id):
        with suppress(ConflictError):
            store.append(streams)
            return True
    return False


def require_race(store: Store, race_id: str) -> None:
    if not has_race(store, race_id):
        known = [stream.removeprefix(RACE_PREFIX) for _, stream, _ in store.since(0, FIRST_TOPICS)]
        hint = did_you_mean(race_id, known) if known else "it has no races yet"
        raise BadInputError(f"there is no race {race_id!r} in {store.path}; {hint}")
