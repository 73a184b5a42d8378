"""Who may write over HTTP. Tokens stay out of the log, and only their SHA-256 is kept."""

import secrets
from enum import StrEnum
from hashlib import sha256
from typing import cast

import attrs

from racereferee.answers.access import IssuedToken, TokenRow
from racereferee.domain.errors import BadInputError
from racereferee.domain.stewarding.names import name_key
from racereferee.domain.suggestions import did_you_mean
from racereferee.replay.clock import now
from racereferee.replay.log.location import Location
from racereferee.replay.log.token_table import token_table

MAX_NAME_LENGTH = 60


class Role(StrEnum):
    """What a token allows. Each role may do all that those before it may."""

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
    """The tokens of a store, kept in a file beside it or in a table of their own on PostgreSQL.

    >>> token = referee.tokens.new("Ann", "driver")["token"]
    >>> referee.tokens.revoke("Ann")
    ['T1']
    >>> [(row["name"], bool(row["revoked"])) for row in referee.tokens.all()]
    [('Ann', True)]
    """

    def __init__(self, store: Location) -> None:
        self._store = store
        self._lent: dict[bytes, Holder] = {}

    def new(self, name: str, role: str) -> IssuedToken:
        """Make a token for a `driver`, `steward` or `admin`. It is never shown again."""
        holder, token = _holder(name, role), _fresh_token()
        with token_table(self._store, create=True) as query:
            query(
                "INSERT INTO access_tokens (name, role, sha256, made) VALUES (?, ?, ?, ?)",
                (holder.name, holder.role.value, _digest(token), now()),
            )
            (made,) = query("SELECT id FROM access_tokens WHERE sha256 = ?", (_digest(token),))
        return {"id": f"T{made['id']}", "name": holder.name, "role": holder.role, "token": token}

    def lend(self, name: str, role: str) -> str:
        """Make a token that only this object knows, and that so ends with the server."""
        token = _fresh_token()
        self._lent[_digest(token)] = _holder(name, role)
        return token

    def all(self) -> list[TokenRow]:
        """Return every token's holder, oldest first, revoked or not."""
        with token_table(self._store) as query:
            rows = query("SELECT id, name, role, made, revoked FROM access_tokens ORDER BY id", ())
        return [cast(TokenRow, row | {"id": f"T{row['id']}"}) for row in rows]

    def revoke(self, id_or_name: str) -> list[str]:
        """Revoke one token by its id, or all that carry a name, and return their ids."""
        rows, wanted = self.all(), name_key(id_or_name)
        by_id = [row for row in rows if name_key(row["id"]) == wanted]
        chosen = by_id or [row for row in rows if name_key(row["name"]) == wanted]
        if not chosen:
            names = [row["name"] for row in rows]
            hint = did_you_mean(id_or_name, names) if names else "none has been made"
            raise BadInputError(f"no token has the id or name {id_or_name!r}; {hint}")
        ids = [row["id"] for row in chosen]
        with token_table(self._store) as query:
            for one in ids:
                query(
                    "UPDATE access_tokens SET revoked = ? WHERE id = ? AND revoked IS NULL",
                    (now(), int(one.removeprefix("T"))),
                )
        return ids

    def holder(self, token: str) -> Holder | None:
        """Return who holds a token. It reads the table each time, so a revocation acts at once."""
        if lent := self._lent.get(digest := _digest(token)):
            return lent
        with token_table(self._store) as query:
            rows = query(
                "SELECT name, role FROM access_tokens WHERE sha256 = ? AND revoked IS NULL",
                (digest,),
            )
        return Holder(rows[0]["name"], Role(rows[0]["role"])) if rows else None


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
    """Hash a token. 256 random bits cannot be guessed, so it needs no salt and no slow hash."""
    return sha256(token.encode(errors="replace")).digest()
