"""The commands that read the stewards' record, and those that seal it."""

from pathlib import Path
from typing import Annotated, Any

import typer

from racereferee.cli.options import DEFAULT_STORE, Json, RaceId, Store
from racereferee.cli.output import Column, print_fields, print_json, print_table, print_text, warn
from racereferee.cli.progress import working
from racereferee.domain.errors import BadInputError

app = typer.Typer()

_PAGE_ENDINGS = {".md": False, ".markdown": False, ".txt": False, ".html": True, ".htm": True}


@app.command()
def penalties(race: RaceId, store: Store = DEFAULT_STORE, as_json: Json = False) -> None:
    """List every penalty, automatic and revoked ones too."""
    from racereferee.stewarding.document import penalty_state

    with working(store) as referee:
        rows = referee.stewards(race).penalties()
    if as_json:
        print_json(rows)
    elif not rows:
        print_text("No penalties.")
    else:
        print_table(
            ["Id", "Driver", "Penalty", "State", "By", "Reason"],
            (
                [r["id"], r["driver"], r["wording"], penalty_state(r), r["by"], r["reason"]]
                for r in rows
            ),
        )


@app.command()
def cases(race: RaceId, store: Store = DEFAULT_STORE, as_json: Json = False) -> None:
    """List the protests and appeals, and which are still open."""
    with working(store) as referee:
        rows = referee.stewards(race).cases()
    if as_json:
        print_json(rows)
    elif not rows:
        print_text("No protests or appeals.")
    else:
        keys = ["id", "kind", "by", "against", "incident", "lap", "finding", "decided_by", "reason"]
        print_table(
            [*(key.replace("_", " ").capitalize() for key in keys), "Links"],
            ([*(row[key] for key in keys), " ".join(row["links"])] for row in rows),
        )


@app.command()
def history(
    race: RaceId,
    driver: Annotated[
        str | None, typer.Argument(metavar="[DRIVER]", help="Only what moved this driver.")
    ] = None,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Show how the places changed, and by which ruling. `results --as-of` takes each version."""
    with working(store) as referee:
        rows = referee.stewards(race).history(driver)
    if as_json:
        print_json(rows)
    else:
        print_history(rows)


@app.command()
def decisions(
    race: RaceId,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="A .md or .html file.")
    ] = None,
    html: Annotated[bool, typer.Option("--html", help="HTML, and not Markdown.")] = False,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Write the result and the stewards' decisions as a document to post."""
    if output and output.suffix.lower() not in _PAGE_ENDINGS:
        # Also keeps a slip from replacing a store, a key or a race.
        raise BadInputError(f"{output} must end in .md or .html")
    html = html or bool(output and _PAGE_ENDINGS[output.suffix.lower()])
    with working(store) as referee:
        document = referee.stewards(race).document(html=html)
    if output:
        output.write_text(document, encoding="utf-8")
    if as_json:
        print_json({"file": output and str(output), "document": document})
    elif output:
        print_text(f"Wrote {output}")
    else:
        print(document, end="")


@app.command()
def keygen(
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="NAME", help="Writes NAME and NAME.pub.")
    ],
    as_json: Json = False,
) -> None:
    """Make an Ed25519 key pair for sealing. Keep NAME secret, and publish NAME.pub."""
    from racereferee.referee import Referee

    made = Referee.keygen(output)
    if as_json:
        print_json(made)
    else:
        print_fields({name.replace("_", " "): value for name, value in made.items()})


@app.command()
def seal(
    race: RaceId,
    key: Annotated[Path, typer.Option("--key", metavar="NAME", help="The private key's file.")],
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Sign the race as it stands. Seal it again after any later decision."""
    import attrs

    with working(store) as referee:
        sealed = referee.stewards(race).seal(key)
    for warning in sealed.warnings:
        warn(warning)
    if as_json:
        print_json(attrs.asdict(sealed))
    else:
        print_fields({"version": sealed.version, "head": sealed.head, "key": sealed.public_key})


def print_history(rows: list[dict[str, Any]]) -> None:
    from racereferee.stewarding.document import moves_in_words

    print_table(
        [Column("Version", right=True), "Id", "Decision", "By", "Places"],
        ([r["version"], r["id"], r["what"], r["by"], moves_in_words(r["changes"])] for r in rows),
    )
