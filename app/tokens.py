"""Who may write over HTTP. Tokens stay out of the log, and only their SHA-256 is kept."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from enum import StrEnum
from hashlib import sha256

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.domain.stewarding import name_key
from racereferee.domain.suggestions import did_you_mean
from racereferee.replay.location import Location, beside

MAX_NAME_LENGTH = 60
_LOCK_TIMEOUT_S = 30
_SCHEMA = """CREATE TABLE IF NOT EXISTS tokens (
    id INTEGER PRIMARY KEY, name TEXT, role TEXT, sha256 BLOB UNIQUE, made TEXT, revoked TEXT)"""


class Role(StrEnum):
    """Each may do all that those before it may."""

    DRIVER = "driver"
    STEWARD = "steward"
    ADMIN = "admin"

    def covers(self, needed: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(needed)


@attrs.frozen
class Holder:
    name: str
    role: Role


class Tokens:
    """Kept in a file beside the store, so that sharing the store shares none."""

    def __init__(self, store: Location) -> None:
        self.path = beside(store, "-tokens")
        self._lent: dict[bytes, Holder] = {}

    def new(self, name: str, role: str) -> dict[str, str]:
        """The only time that the token itself is shown."""
        holder, token = _holder(name, role), _fresh_token()
        with self._opened(create=True) as database:
            made = database.execute(
                "INSERT INTO tokens (name, role, sha256, made) VALUES (?, ?, ?, ?)",
                (holder.name, holder.role, _digest(token), _now()),
            )
        return {"id": f"T{made.lastrowid}", **attrs.asdict(holder), "token": token}

    def lend(self, name: str, role: str) -> str:
        """A token that only this object knows, and so one that ends with the server."""
        token = _fresh_token()
        self._lent[_digest(token)] = _holder(name, role)
        return token

    def all(self) -> list[dict[str, str | None]]:
        with self._opened() as database:
            rows = database.execute("SELECT 'T' || id AS id, name, role, made, revoked FROM tokens")
            return [dict(row) for row in rows]

    def revoke(self, id_or_name: str) -> list[str]:
        """One token by its id, or all that carry a name. Returns their ids."""
        rows, wanted = self.all(), name_key(id_or_name)
        by_id = [row for row in rows if name_key(str(row["id"])) == wanted]
        chosen = by_id or [row for row in rows if name_key(str(row["name"])) == wanted]
        if not chosen:
            names = [str(row["name"]) for row in rows]
            hint = did_you_mean(id_or_name, names) if names else "none has been made"
            raise BadInputError(f"no token has the id or name {id_or_name!r}; {hint}")
        with self._opened() as database:
            database.executemany(
                "UPDATE tokens SET revoked = ? WHERE 'T' || id = ? AND revoked IS NULL",
                [(_now(), row["id"]) for row in chosen],
            )
        return [str(row["id"]) for row in chosen]

    def holder(self, token: str) -> Holder | None:
        """Read anew each time, so that a running server sees a revocation at once."""
        if lent := self._lent.get(digest := _digest(token)):
            return lent
        with self._opened() as database:
            query = "SELECT name, role FROM tokens WHERE sha256 = ? AND revoked IS NULL"
            row = database.execute(query, (digest,)).fetchone()
        return Holder(row["name"], Role(row["role"])) if row else None

    @contextmanager
    def _opened(self, *, create: bool = False) -> Iterator[sqlite3.Connection]:
        if create and not self.path.exists():
            self.path.touch(mode=0o600)
        place = self.path if self.path.exists() else ":memory:"
        try:
            with closing(sqlite3.connect(place, timeout=_LOCK_TIMEOUT_S)) as database, database:
                database.row_factory = sqlite3.Row
                database.execute(_SCHEMA)
                yield database
        except sqlite3.Error as error:
            raise BadInputError(f"cannot use {self.path}: {error}") from None


def _holder(name: str, role: str) -> Holder:
    if not name.isprintable() or not 1 <= len(name.strip()) <= MAX_NAME_LENGTH:
        raise BadInputError(f"a token's name must be 1 to {MAX_NAME_LENGTH} printable characters")
    if role.casefold() not in list(Role):
        raise BadInputError(f"there is no role {role!r}; choose from {', '.join(Role)}")
    return Holder(name.strip(), Role(role.casefold()))


def _fresh_token() -> str:
    # The prefix keeps a token from starting with a dash, which a command line would misread.
    return "rr_" + secrets.token_urlsafe(32)


def _digest(token: str) -> bytes:
    """No salt and no slow hash, since 256 random bits cannot be guessed."""
    return sha256(token.encode(errors="replace")).digest()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
