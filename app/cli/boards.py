"""`board` and `submit`: verified leaderboards."""

from pathlib import Path
from typing import Annotated, Any

import typer

from racereferee.cli.errors import Exit
from racereferee.cli.options import DEFAULT_STORE, Json, Store, flag
from racereferee.cli.output import Column, print_fields, print_json, print_table, print_text
from racereferee.cli.progress import working
from racereferee.domain.errors import BadInputError
from racereferee.domain.times import clock

app = typer.Typer()
commands = typer.Typer(
    help="Open, export and read verified leaderboards.", rich_markup_mode=None, no_args_is_help=True
)
app.add_typer(commands, name="board")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The board.")]
Row = dict[str, Any]


@commands.command()
def new(
    name: Name,
    plan: Annotated[
        Path | None, typer.Argument(metavar="[RACE.toml]", help="A race file. Flags override it.")
    ] = None,
    mode: Annotated[str | None, flag("ID", "By default Race.TimeTrial.", "--mode")] = None,
    track: Annotated[str | None, flag("TRACK", "A built-in track or a file.", "--track")] = None,
    vehicle: Annotated[
        str | None, flag("NAME", "A built-in vehicle or a file.", "--vehicle")
    ] = None,
    laps: Annotated[int | None, flag("N", "In each run. By default the mode's.", "--laps")] = None,
    seed: Annotated[int | None, flag("N", "By default 1337.", "--seed")] = None,
    fixed_tune: Annotated[
        bool, typer.Option("--fixed-tune", help="Allow only the vehicle's own tune.")
    ] = False,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Open a board. Its track, vehicle, ruleset and seed never change."""
    with working(store) as referee:
        board = referee.boards.new(
            name,
            plan,
            mode=mode,
            track=track,
            vehicle=vehicle,
            laps=laps,
            seed=seed,
            fixed_tune=fixed_tune,
        )
    if as_json:
        print_json(board)
    else:
        print_text(f"{name}: {_setup(board)}. `referee board export` writes what entrants run.")


@commands.command("list")
def list_(store: Store = DEFAULT_STORE, as_json: Json = False) -> None:
    """List the boards."""
    with working(store) as referee:
        boards = referee.boards.all()
    if as_json:
        print_json(boards)
    else:
        rows = [(board["id"], _setup(board), board["runs"]) for board in boards]
        print_table(["Board", "Set-up", Column("Runs", True)], rows)


@commands.command()
def export(
    name: Name,
    output: Annotated[Path | None, flag("FILE", "By default NAME.toml.", "-o", "--output")] = None,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Write the RACE.toml that entrants run."""
    with working(store) as referee:
        text = referee.boards.plan(name)
    file = output or Path(f"{name}.toml")
    if file.is_file() and file.stat().st_size and file.suffix.casefold() != ".toml":
        raise BadInputError(f"{file} exists and is not a .toml file; choose another name")
    file.write_text(text, "utf-8")
    (print_json if as_json else print_fields)({"board": name, "file": str(file)})


@commands.command()
def show(
    name: Name,
    pool: Annotated[str | None, flag("POOL", "Only wheel, pad or bot.", "--pool")] = None,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Each entrant's best run, ranked within its input pool."""
    with working(store) as referee:
        board = referee.boards.show(name, pool=pool)
    if as_json:
        print_json(board)
        return
    right = [Column(heading, True) for heading in ("Pos", "Time", "Gap")]
    print_table(
        ["Pool", right[0], "Entrant", *right[1:], "Race", "Under review"],
        [
            (
                *(row["pool"], row["position"], row["entrant"], clock(row["time_ms"])),
                f"+{clock(row['gap_ms'])}" if row["position"] > 1 else None,
                *(row["race"], ", ".join(one["kind"] for one in row["flags"])),
            )
            for row in board["rows"]
        ],
        f"{name}: {_setup(board)}",
    )


@commands.command()
def runs(name: Name, store: Store = DEFAULT_STORE, as_json: Json = False) -> None:
    """Every submission, with its flags and the reason for a rejection."""
    with working(store) as referee:
        rows = referee.boards.runs(name)
    if as_json:
        print_json(rows)
        return
    print_table(
        [Column("Run", True), "Entrant", "Pool", Column("Time", True), "Race", "Notes"],
        [
            (
                *(row["run"], row["entrant"], row["pool"], _time(row), row["race"]),
                f"rejected, {row['reason']}" if row["reason"] else "; ".join(_flags(row)),
            )
            for row in rows
        ],
    )


@commands.command()
def ghost(
    name: Name,
    run: Annotated[int, typer.Argument(metavar="RUN", help="As `board runs` numbers it.")],
    output: Annotated[Path, flag("FILE", "The .race file to write.", "-o", "--output")],
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Write a run's file, accepted or rejected, so that anyone can check the decision."""
    from racereferee.replay.racefile.format import require_writable

    require_writable(output)
    with working(store) as referee:
        output.write_bytes(referee.boards.ghost(name, run))
    (print_json if as_json else print_fields)({"board": name, "run": run, "file": str(output)})


@app.command()
def submit(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A .race file, or a race's id.")],
    board: Annotated[str, flag("NAME", "The board.", "--board")],
    entrant: Annotated[str, flag("ENTRANT", "Whose run it is.", "--as")],
    device: Annotated[
        str | None,
        flag("DEVICE", "wheel, gamepad, keyboard, adaptive or bot, over the file's.", "--device"),
    ] = None,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Replay a ghost run under a board's set-up, and rank it. Exits 1 if it is rejected."""
    from racereferee.domain.errors import UnknownVersionError

    try:
        with working(store) as referee:
            run = referee.boards.submit(board, file, entrant, device=device)
        status = Exit.FINE if run["accepted"] else Exit.MISMATCH
    except UnknownVersionError as error:
        run = {"accepted": False, "time_ms": None, "flags": [], "reason": f"cannot verify: {error}"}
        status = Exit.CANNOT_VERIFY
    if as_json:
        print_json(run)
    else:
        shown = {"accepted": "yes" if run["accepted"] else "no", "reason": run["reason"]}
        shown |= {"time": _time(run)} | {key: run.get(key) for key in ("pool", "run", "race")}
        print_fields(shown)
        for words in _flags(run):
            print_fields({"flag": words})
    raise typer.Exit(status)


def _setup(board: Row) -> str:
    return f"{board['mode']}, {board['vehicle']} on {board['track']}, seed {board['seed']}"


def _time(run: Row) -> str | None:
    return None if run["time_ms"] is None else clock(run["time_ms"])


def _flags(run: Row) -> list[str]:
    return [
        f"{one['kind']} ({', '.join(filter(None, [one['strength'], one['review']]))}): "
        + one["detail"]
        for one in run["flags"]
    ]
