"""The commands that move races about: `inputs`, `export`, `import` and `rebuild`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from racereferee.cli.options import DEFAULT_STORE, Json, RaceId, Store, flag
from racereferee.cli.output import file_output, print_fields, print_json, print_text, warn
from racereferee.cli.progress import working
from racereferee.cli.reports import print_results
from racereferee.domain.errors import BadInputError

app = typer.Typer()


@app.command()
def inputs(race: RaceId, store: Store = DEFAULT_STORE) -> None:
    """Print every input as the CSV table that `run --inputs` reads."""
    out = file_output()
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
        head, warnings = referee.export(race, file), referee.export_warnings(race)
    for warning in warnings:
        warn(warning)
    report = {"race": race, "file": str(file), "bytes": file.stat().st_size, "head": head}
    if as_json:
        print_json(report | {"warnings": warnings})
    else:
        print_fields(report)


@app.command("import")
def import_(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="A .race file, a lap table or a simulator's result."),
    ],
    race: Annotated[str | None, flag("NAME", "By default, the file's name.", "--id")] = None,
    rules: Annotated[
        str | None, flag("PRESET_OR_FILE", "default, f1 or a TOML file.", "--rules")
    ] = None,
    decisions: Annotated[
        Path | None, flag("FILE", "A table whose rows become rulings.", "--decisions")
    ] = None,
    track: Annotated[str | None, flag("TRACK", "A built-in track or a file.", "--track")] = None,
    session: Annotated[
        str,
        flag(
            "KIND",
            "race, qualifying, practice or a session's name: which to read from a file that has "
            "several, or what a lap table is. By default, the race.",
            "--session",
        ),
    ] = "",
    title: Annotated[
        str | None, flag("TEXT", "The name that travels with the race.", "--title")
    ] = None,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Take a race into the store, whatever kind of file it is. Doing it twice changes nothing."""
    race = file.stem if race is None else race
    with working(store) as referee:
        warnings = referee.import_file(
            file, race, rules=rules, decisions=decisions, track=track, session=session, title=title
        )
        found = None if as_json else referee.results(race)
    for warning in warnings:
        warn(warning)
    if found is None:
        print_json({"race": race, "warnings": warnings})
    elif found.level.has_result_file:
        print_text(f"Imported {race}.\n")
        print_results(found)
    else:
        print_text(
            f"Imported {race}. Its driving has not been replayed: `referee verify` does that."
        )


@app.command()
def source(race: RaceId, store: Store = DEFAULT_STORE) -> None:
    """Print the result file that a race was imported from, byte for byte."""
    with working(store) as referee:
        content = referee.source(race).content
    if sys.stdout.isatty():
        raise BadInputError("a terminal would obey what is in the file; add `> FILE` to save it")
    sys.stdout.buffer.write(content)


@app.command()
def rebuild(store: Store = DEFAULT_STORE, as_json: Json = False) -> None:
    """Rebuild every read model from the log."""
    with working(store) as referee:
        races = referee.rebuild()
    if as_json:
        print_json({"races": races})
    else:
        print_text(f"Rebuilt the read models of {races} race{'s' * (races != 1)}.")
