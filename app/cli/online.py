"""`lobby` and `join`: the commands that talk to a running server."""

import sys
from contextlib import redirect_stdout
from typing import Annotated, Any

import typer

from racereferee.cli import race_flags
from racereferee.cli.options import DEFAULT_STORE, Json, Store, flag
from racereferee.cli.output import Column, plain, print_fields, print_json, print_table, warn
from racereferee.cli.serving import DEFAULT_PORT
from racereferee.domain.errors import BadInputError
from racereferee.domain.times import clock

app = typer.Typer()
lobbies = typer.Typer(help="Open and start online races on a server.", no_args_is_help=True)

_LOCAL = f"http://127.0.0.1:{DEFAULT_PORT}"

Token = Annotated[
    str, typer.Option("--token", envvar="REFEREE_TOKEN", metavar="TOKEN", help="From `token new`.")
]
LobbyUrl = Annotated[
    str, typer.Argument(metavar="URL", help="A lobby's link, or a server with one lobby open.")
]


@lobbies.command("new")
def new_lobby(
    plan: race_flags.Plan = None,
    url: Annotated[str, flag("URL", "The server.", "--url")] = _LOCAL,
    token: Token = "",
    race: race_flags.Id = None,
    title: race_flags.Title = None,
    mode: race_flags.Mode = None,
    track: race_flags.Track = None,
    vehicle: race_flags.Vehicle = None,
    laps: race_flags.Laps = None,
    seed: race_flags.Seed = None,
    bots: Annotated[int | None, flag("N", "By default none.", "--bots")] = None,
    difficulty: race_flags.Difficulty = None,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Open a lobby, with a steward's token. Files are read here, and sent by value."""
    from racereferee.files.toml import to_toml
    from racereferee.recording.planning import planned
    from racereferee.referee import Referee

    plain_choices = {"title": title, "laps": laps, "seed": seed, "bots": bots}
    chosen = planned(
        Referee(store).garages,
        plan,
        id=race,
        mode=mode,
        track=track,
        vehicle=vehicle,
        difficulty=difficulty,
        **plain_choices,
    )
    if chosen.entries:
        raise BadInputError(f"{plan} lists entries, and a lobby's are those who join; remove them")
    lobby = Referee.remote(url, token).new_lobby(
        **{name: getattr(chosen, name) for name in ("id", "difficulty", *plain_choices)},
        **{
            f"{name}_toml": to_toml(value)
            for name in ("mode", "track", "vehicle")
            if (value := getattr(chosen, name))
        },
    )
    _print_lobby(lobby, as_json)


@lobbies.command("start")
def start_lobby(url: LobbyUrl = _LOCAL, token: Token = "", as_json: Json = False) -> None:
    """Close a lobby's entries and start its countdown, with a steward's token."""
    from racereferee.referee import Referee

    _print_lobby(Referee.remote(url, token).start(), as_json)


@app.command()
def join(
    url: LobbyUrl,
    driver: Annotated[str, flag("MODULE:FUNCTION", "It runs here, not on the server.", "--driver")],
    token: Token = "",
    as_json: Json = False,
) -> None:
    """Join a lobby under your token's name, and drive its race with a Python function."""
    from racereferee.referee import Referee

    remote = Referee.remote(url, token)
    with redirect_stdout(sys.stderr):
        report = remote.drive(driver, tell=lambda news: print(plain(news), flush=True))
    for warning in report["warnings"]:
        warn(warning)
    results = remote.results(report["race"])
    if as_json:
        print_json(report | results)
        return
    _print_result(report["race"], results["rows"])


def _print_result(race: str, rows: list[dict[str, Any]]) -> None:
    columns: dict[Column | str, list[Any]] = {
        Column("Pos", right=True): [row["position"] for row in rows],
        "Driver": [row["driver"] for row in rows],
        Column("Laps", right=True): [row["laps"] for row in rows],
        Column("Time", right=True): [row["total_ms"] and clock(row["total_ms"]) for row in rows],
        Column("Score", right=True): [row["score"] for row in rows],
        "Status": [row["status"] for row in rows],
    }
    shown = {heading: cells for heading, cells in columns.items() if any(cells)}
    print_table(list(shown), zip(*shown.values(), strict=True), race)


def _print_lobby(lobby: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(lobby)
        return
    drivers = ", ".join(driver["name"] for driver in lobby["drivers"]) or None
    shown = {name: lobby[name] for name in ("id", "url", "phase", "mode", "track", "laps")}
    print_fields(shown | {"drivers": drivers})
