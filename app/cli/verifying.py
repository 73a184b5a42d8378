"""`verify`."""

from typing import TYPE_CHECKING, Annotated

import typer

from racereferee.cli.errors import Exit
from racereferee.cli.options import DEFAULT_STORE, Json, RaceOrFile, Store
from racereferee.cli.output import print_fields, print_json
from racereferee.cli.progress import working

if TYPE_CHECKING:
    from racereferee.replay.verify.verdict import Verdict

app = typer.Typer()

_EXITS = {"verified": Exit.FINE, "mismatch": Exit.MISMATCH, "cannot_verify": Exit.CANNOT_VERIFY}


@app.command()
def verify(
    race_or_file: RaceOrFile,
    head: Annotated[
        str | None,
        typer.Option("--head", metavar="DIGEST", help="The head that the log must end in."),
    ] = None,
    key: Annotated[
        str | None,
        typer.Option("--key", metavar="PUBLIC", help="The .pub file that must have sealed it all."),
    ] = None,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Recompute every frame and claim. Exits 0 if verified, 1 on a mismatch, 3 if it cannot."""
    import attrs

    with working(store) as referee:
        verdict = referee.verify(race_or_file, head=head, key=key)
    if as_json:
        print_json(attrs.asdict(verdict))
    else:
        print_verdict(verdict)
    raise typer.Exit(_EXITS[verdict.verdict])


def print_verdict(verdict: "Verdict") -> None:
    print_fields(
        {
            "verdict": verdict.verdict,
            "first bad frame": verdict.first_bad_frame,
            "reason": verdict.reason,
            "level": verdict.level,
            "frames": verdict.frames,
            "cars": verdict.cars,
            "final hash": verdict.final_hash,
            "head": verdict.head,
            "sealed by": verdict.sealed_by,
        }
    )
