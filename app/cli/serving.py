"""`serve`, `drive` and `token`: the commands that run the service and open it to people."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from racereferee.cli import race_flags
from racereferee.cli.options import DEFAULT_STORE, Json, Store, flag
from racereferee.cli.output import print_json, print_table, print_text, warn
from racereferee.cli.progress import working

if TYPE_CHECKING:
    from racereferee.live.lobby import Lobby
    from racereferee.referee import Referee
    from racereferee.service.server import Service

app = typer.Typer()
tokens = typer.Typer(help="Make, list and revoke the service's tokens.", no_args_is_help=True)

DEFAULT_PORT = 8000

Name = Annotated[str | None, flag("NAME", "Who is signed in. By default, your user name.", "--as")]


@app.command()
def serve(
    host: Annotated[str, flag("HOST", "The address to listen on.", "--host")] = "127.0.0.1",
    port: Annotated[int, flag("N", "0 takes any free port.", "--port")] = DEFAULT_PORT,
    open_browser: Annotated[
        bool, typer.Option("--open", help="Open the browser, signed in as an admin.")
    ] = False,
    name: Name = None,
    allowed_hosts: Annotated[
        list[str] | None,
        flag("NAME", "The name that a proxy serves this under. Repeats.", "--allow-host"),
    ] = None,
    store: Store = DEFAULT_STORE,
) -> None:
    """Run the HTTP service and the stewards' room, until Ctrl+C."""
    from racereferee.referee import Referee

    referee = Referee(store)
    with _until_stopped(referee.service(host, port, allowed_hosts=allowed_hosts or ())) as server:
        print_text(f"Serving {referee.store} at {server.url}. Stop with Ctrl+C.")
        if server.exposed:
            warn("tokens cross the network in the clear; for a league, use a TLS proxy")
        if open_browser:
            _open(server.signed_in(name or _user_name(), "admin"))


@app.command()
def drive(
    plan: race_flags.Plan = None,
    race: race_flags.Id = None,
    title: race_flags.Title = None,
    mode: race_flags.Mode = None,
    track: race_flags.Track = None,
    vehicle: race_flags.Vehicle = None,
    laps: race_flags.Laps = None,
    seed: race_flags.Seed = None,
    bots: Annotated[int | None, flag("N", "By default, the mode's field.", "--bots")] = None,
    difficulty: race_flags.Difficulty = None,
    ghost: Annotated[
        str | None, flag("RACE_OR_FILE", "Race this run's winner, on its set-up.", "--ghost")
    ] = None,
    drivers: Annotated[
        list[str] | None,
        flag("[NAME=]MODULE:FUNCTION", "A rival, as for `run`: trusted code. Repeats.", "--driver"),
    ] = None,
    output: Annotated[
        Path | None, flag("FILE", "Also export the race, as it ends.", "-o", "--output")
    ] = None,
    name: Name = None,
    port: Annotated[int, flag("N", "By default, any free port.", "--port")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page, or only print its link.")] = True,
    store: Store = DEFAULT_STORE,
) -> None:
    """Race the bots or a ghost yourself, in the browser, with a keyboard or a gamepad."""
    from urllib.parse import quote

    from racereferee.live.ghost import Ghost
    from racereferee.live.practice import practice_plan
    from racereferee.races.archive import Archive
    from racereferee.recording.planning import planned
    from racereferee.referee import Referee
    from racereferee.replay.racefile.format import require_writable

    referee = Referee(store)
    if output:
        Archive(referee.store).require_not_the_store(output)
        require_writable(output)
    chosen = planned(
        referee.garages,
        plan,
        id=race,
        title=title,
        mode=mode,
        track=track,
        vehicle=vehicle,
        laps=laps,
        seed=seed,
        bots=bots,
        difficulty=difficulty,
    )
    rival = None if ghost is None else Ghost.named(referee.store, ghost)
    chosen = practice_plan(chosen, rival, drivers or ())
    with _until_stopped(referee.service(port=port)) as server:
        lobby = server.context.lobbies.open(chosen, rival)
        page = f"/lobbies/{quote(lobby.id, '')}"
        print_text(f"The race is {lobby.id} in {referee.store}. Stop with Ctrl+C.")
        _open(server.signed_in(name or _user_name(), "steward", page), browser)
        if output:
            _export_at_the_end(referee, lobby, output)


@tokens.command("new")
def new_token(
    name: Annotated[str, typer.Argument(help="Whose it is. This name signs all that they do.")],
    role: Annotated[str, flag("ROLE", "driver, steward or admin.", "--role")] = "driver",
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Make a token. It is shown once, and only its hash is kept."""
    with working(store) as referee:
        made = referee.tokens.new(name, role)
    if as_json:
        print_json(made)
    else:
        print_text(made["token"])


@tokens.command("list")
def list_tokens(store: Store = DEFAULT_STORE, as_json: Json = False) -> None:
    """List who has a token."""
    with working(store) as referee:
        rows = referee.tokens.all()
    if as_json:
        print_json(rows)
    else:
        print_table(["Id", "Name", "Role", "Made", "Revoked"], (list(row.values()) for row in rows))


@tokens.command("revoke")
def revoke_token(
    id_or_name: Annotated[str, typer.Argument(help="One token's id, or a name for all of theirs.")],
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Revoke tokens. A running server refuses them at once."""
    with working(store) as referee:
        revoked = referee.tokens.revoke(id_or_name)
    if as_json:
        print_json({"revoked": revoked})
    else:
        print_text(f"Revoked {', '.join(revoked)}.")


@contextmanager
def _until_stopped(server: "Service") -> Iterator["Service"]:
    """A service manager's SIGTERM closes running races as cleanly as Ctrl+C does."""
    import signal
    import sys

    from racereferee.live.pace import favour_live_races

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    favour_live_races()
    with server, suppress(KeyboardInterrupt):
        yield server
        sys.stdout.flush()
        server.wait()


def _export_at_the_end(referee: "Referee", lobby: "Lobby", file: Path) -> None:
    """A race that Ctrl+C cuts short is exported as far as it was driven."""
    import sys
    import time

    sys.stdout.flush()
    try:
        while not lobby.over:
            time.sleep(0.1)
    finally:
        lobby.close("the server as it stopped")
        if lobby.latest is None:
            warn(f"{lobby.id} never started, so {file} was not written")
        else:
            referee.export(lobby.id, file)
            print_text(f"Wrote {file}.")


def _open(link: str, browser: bool = True) -> None:
    import threading
    import webbrowser

    print_text(f"This link signs you in until the server stops, so keep it to yourself:\n  {link}")
    if browser:
        # A browser that runs in the terminal would block.
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()


def _user_name() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "You"
