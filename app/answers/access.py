"""Answers about keys, tokens and lobbies."""

from typing_extensions import TypedDict


class KeyPair(TypedDict):
    """The two files of a new key, and the public key in hex."""

    private_file: str
    public_file: str
    key: str


class HolderRow(TypedDict):
    name: str
    role: str


class IssuedToken(HolderRow):
    """A new token. This is the only time that it is shown."""

    id: str
    token: str


class TokenRow(HolderRow):
    """A token's holder, and the times when it was made and revoked."""

    id: str
    made: str
    revoked: str | None


class LobbyDriver(TypedDict):
    name: str
    device: str
    connected: bool


class LobbyRow(TypedDict):
    """A lobby's set-up, its drivers and its phase. Its `id` is also its race's."""

    id: str
    title: str | None
    phase: str
    over: bool
    problem: str | None
    mode: str
    summary: str
    track: str
    laps: int | None
    dial: int
    ranking: str
    grid: list[str]
    ghost: str | None
    drivers: list[LobbyDriver]
    default_assists: dict[str, dict[str, float]]


class LinkedLobby(LobbyRow):
    """A lobby, with the link that drivers open."""

    url: str
