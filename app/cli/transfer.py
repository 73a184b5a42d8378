"""The commands that move races about: `inputs`, `export`, `import` and `rebuild`."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from racereferee.cli.options import DEFAULT_STORE, Json, RaceId, Store
from racereferee.cli.output import print_fields, print_json, print_text, warn
from racereferee.cli.progress import working

app = typer.Typer()


@app.command()
def inputs(race: RaceId, store: Store = DEFAULT_STORE) -> None:
    """Print every input as the CSV table that `run --inputs` reads."""
    out = sys.stdout
    if isinstance(out, io.TextIOWrapper) and not out.isatty():
        out.reconfigure(encoding="utf-8")  # A name must read back the same in any locale.
    with working(store) as referee:
        referee.write_inputs(race, out)


@app.command()
def export(
    race: RaceId,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="By default RACE.race.")
    ] = None,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Write a .race file that anyone can verify with no store."""
    file = output or Path(f"{race}.race")
    with working(store) as referee:
        head = referee.export(race, file)
    report = {"race": race, "file": str(file), "bytes": file.stat().st_size, "head": head}
    (print_json if as_json else print_fields)(report)


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A .race file.")],
    race: Annotated[
        str | None, typer.Option("--id", metavar="NAME", help="By default, the file's name.")
    ] = None,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Copy a race into the store. Doing it twice changes nothing."""
    race = file.stem if race is None else race
    with working(store) as referee:
        warnings = referee.import_file(file, race)
    for warning in warnings:
        warn(warning)
    if as_json:
        print_json({"race": race, "warnings": warnings})
    else:
        print_text(
            f"Imported {race}. Its driving has not been replayed: `referee verify` does that."
        )


@app.command()
def rebuild(store: Store = DEFAULT_STORE, as_json: Json = False) -> None:
    """Rebuild every read model from the log."""
    with working(store) as referee:
        races = referee.rebuild()
    if as_json:
        print_json({"races": races})
    else:
        print_text(f"Rebuilt the read models of {races} race{'s' * (races != 1)}.")
