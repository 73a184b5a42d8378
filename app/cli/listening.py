"""The command that records races from a game while it runs."""

import sys
from typing import Annotated, TypedDict

from racereferee.cli.commands import Commands, Referee
from racereferee.cli.options import flag
from racereferee.cli.output import print_lines

app = Commands()

_GAME = flag(
    "--from GAME",
    "ea-f1 (UDP format 2023 to 2025), ac (an Assetto Corsa server) or acc (Competizione).",
)
_HOST = flag(
    "--host ADDRESS",
    "The address to listen on; 0.0.0.0 hears a console or another computer. "
    "For acc, the game's address.",
)
_PORT = flag(
    "--port N",
    "For ea-f1, the game's UDP port (20777). For ac, the port of UDP_PLUGIN_ADDRESS (12000). "
    "For acc, the port in broadcasting.json (9000).",
)
_SERVER = flag(
    "--server [HOST:]PORT",
    "For ac, the server's UDP_PLUGIN_LOCAL_PORT. By default, wherever its packets come from.",
)
_FORWARD = flag(
    "--forward [HOST:]PORT",
    "Pass every packet on to another program. For ac, its commands are passed back to the server.",
)
_ACCURACY = flag("--accuracy METRES", "The error of a position. By default, the game's usual one.")
_PASSWORD = flag("--password TEXT", "For acc, the connectionPassword.", "REFEREE_ACC_PASSWORD")


class _Listening(TypedDict, total=False):
    port: Annotated[int | None, _PORT]
    server: Annotated[str | None, _SERVER]
    forward: Annotated[str | None, _FORWARD]
    password: Annotated[str, _PASSWORD]
    prefix: Annotated[str, flag("--id PREFIX", "How each race's id starts. By default, the date.")]
    rules: Annotated[str | None, flag("--rules PRESET_OR_FILE", "default, f1 or a TOML file.")]
    accuracy_m: Annotated[float | None, _ACCURACY]


@app.add()
def record(
    referee: Referee,
    *,
    game: Annotated[str, _GAME],
    host: Annotated[str, _HOST] = "127.0.0.1",
    flags: _Listening,
) -> None:
    """Record each session of a game as a race, until Ctrl-C."""
    referee.record(game, host=host, report=_print_now, **flags)


def _print_now(line: str) -> None:
    file = sys.stderr if line.startswith("warning: ") else sys.stdout
    print_lines(*line.split("\n"), file=file)
    file.flush()
