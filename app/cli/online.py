"""The commands that talk to a running server: `lobby` and `join`."""

from collections.abc import Sequence
from typing import Annotated

from racereferee.cli.commands import Answer, Commands, Referee, Storeless
from racereferee.cli.options import NewId, Plan, RaceSetup, argument, flag
from racereferee.cli.output import Data, plain, print_fields, warn
from racereferee.cli.serving import DEFAULT_PORT
from racereferee.cli.tables import Table, left, right
from racereferee.domain.errors import BadInputError
from racereferee.domain.times import clock

app = Commands()
lobbies = app.group("lobby", "Open and start online races on a server.")

_LOCAL = f"http://127.0.0.1:{DEFAULT_PORT}"

Token = Annotated[str, flag("--token TOKEN", "From `token new`.", "REFEREE_TOKEN")]
LobbyUrl = Annotated[str, argument("URL", "A lobby's link, or a server with one lobby open.")]


class _Setup(RaceSetup, total=False):
    id: NewId
    bots: Annotated[int, flag("--bots N", "By default, none.")]


@lobbies.add()
def new(
    referee: Referee,
    setup: _Setup,
    plan: Plan = None,
    url: Annotated[str, flag("--url URL", "The server.")] = _LOCAL,
    token: Token = "",
) -> Answer:
    """Open a lobby, with a steward's token. Files are read here, and their content is sent."""
    from racereferee.files.toml import to_toml
    from racereferee.recording.planning import planned

    chosen = planned(referee.garages, plan, **setup)
    if chosen.entries:
        raise BadInputError(f"{plan} lists entries, and a lobby's are those who join; remove them")
    names = ("id", "difficulty", "title", "laps", "seed", "bots")
    fields = {name: getattr(chosen, name) for name in names}
    for name in ("mode", "track", "vehicle"):
        if value := getattr(chosen, name):
            fields[f"{name}_toml"] = to_toml(value)
    return Answer(referee.remote(url, token).new_lobby(**fields), _print_lobby)


@lobbies.add()
def start(referee: Storeless, url: LobbyUrl = _LOCAL, token: Token = "") -> Answer:
    """Close a lobby's entries and start its countdown, with a steward's token."""
    return Answer(referee.remote(url, token).start(), _print_lobby)


@app.add()
def join(
    referee: Storeless,
    url: LobbyUrl,
    driver: Annotated[str, flag("--driver MODULE:FUNCTION", "It runs here, not on the server.")],
    token: Token = "",
) -> Answer:
    """Join a lobby under your token's name, and drive its race with a Python function."""
    remote = referee.remote(url, token)
    report = remote.drive(driver, tell=lambda news: print(plain(news), flush=True))
    warn(*report["warnings"])
    results = remote.results(report["race"])
    return Answer({**report, **results}, lambda _: _print_result(report["race"], results["rows"]))


def _print_result(race: str, rows: Sequence[Data]) -> None:
    columns = {
        "position": right("Pos", "position"),
        "driver": left("Driver"),
        "laps": right("Laps"),
        "total_ms": right("Time", "total_ms", clock),
        "score": right("Score"),
        "status": left("Status"),
    }
    used = [column for key, column in columns.items() if any(row[key] for row in rows)]
    Table(used, race).print(rows)


def _print_lobby(lobby: Data) -> None:
    drivers = ", ".join(driver["name"] for driver in lobby["drivers"]) or None
    shown = {name: lobby[name] for name in ("id", "url", "phase", "mode", "track", "laps")}
    print_fields(shown | {"drivers": drivers})
