"""The table of access tokens. It is kept with the store, but outside the log."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any

from racereferee.domain.errors import StoreError
from racereferee.replay.log.location import LOCK_TIMEOUT_S, Location, Server, beside

Query = Callable[[str, Sequence[object]], list[dict[str, Any]]]
"""Runs a statement whose parameters are written `?`, and returns its rows."""

_TABLE = "access_tokens"
_CREATE = f"""CREATE TABLE IF NOT EXISTS {_TABLE} (
    id {{}} PRIMARY KEY, name TEXT, role TEXT, sha256 {{}} UNIQUE, made TEXT, revoked TEXT)"""


def token_table(store: Location, *, create: bool = False) -> AbstractContextManager[Query]:
    """Open the table for one transaction. Without `create`, a missing table reads as empty."""
    if isinstance(store, Server):
        return _on_postgres(store, create)
    # A file of its own, so that a shared store gives away no token.
    return _in_a_file(beside(store, "-tokens"), create)


@contextmanager
def _in_a_file(path: Path, create: bool) -> Iterator[Query]:
    try:
        if create and not path.exists():
            path.touch(mode=0o600)
        place = path if path.exists() else ":memory:"
        with closing(sqlite3.connect(place, timeout=LOCK_TIMEOUT_S)) as database, database:
            database.row_factory = sqlite3.Row
            database.execute(_CREATE.format("INTEGER", "BLOB"))
            yield lambda statement, values: list(map(dict, database.execute(statement, values)))
    except (sqlite3.Error, OSError) as error:
        raise StoreError(f"cannot use {path}: {error}") from None


@contextmanager
def _on_postgres(server: Server, create: bool) -> Iterator[Query]:
    with closing(server.log()) as log, log.errors_explained():
        exists = log.has_table(_TABLE)
        with log.transaction() as cursor:
            if create and not exists:
                cursor.execute(_CREATE.format("SERIAL", "BYTEA"))

            def query(statement: str, values: Sequence[object]) -> list[dict[str, Any]]:
                if not (exists or create):
                    return []
                cursor.execute(statement.replace("?", "%s"), values)
                return cursor.fetchall() if cursor.description else []

            yield query
