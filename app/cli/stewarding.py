"""The commands that record a decision, from `protest` to `void`."""

from typing import TYPE_CHECKING, Annotated

import typer

from racereferee.cli.options import DEFAULT_STORE, Json, RaceId, Store
from racereferee.cli.output import Column, plain, print_json, print_table, print_text
from racereferee.cli.penalty_flags import with_penalty_flags
from racereferee.cli.progress import working
from racereferee.domain.errors import BadInputError

if TYPE_CHECKING:
    from racereferee.stewards import Receipt

app = typer.Typer()

By = Annotated[str, typer.Option("--by", metavar="NAME", help="Who files or decides. Required.")]
Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why. Required.")]
Request = Annotated[
    str, typer.Option("--request-id", metavar="ID", help="A retry with this id is applied once.")
]
Preview = Annotated[
    bool, typer.Option("--preview", help="Show the result before and after, and record nothing.")
]
Review = Annotated[bool, typer.Option("--review", help="Change results that are already final.")]
Incident = Annotated[
    int | None, typer.Option("--incident", metavar="ID", help="As `incidents` lists it.")
]
Rule = Annotated[str, typer.Option("--rule", metavar="TEXT", help="The rule that was applied.")]
Evidence = Annotated[
    str | None,
    typer.Option("--evidence", metavar="DIGEST", help="By default, what `evidence` last showed."),
]


@app.command()
def protest(
    race: RaceId,
    against: Annotated[str, typer.Option("--against", metavar="DRIVER", help="The accused.")],
    incident: Incident = None,
    lap: Annotated[int | None, typer.Option(metavar="N", help="Where no incident fits.")] = None,
    link: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="Stored, never fetched. Repeats.")
    ] = None,
    received: Annotated[
        str | None, typer.Option(metavar="TIME", help="When it came, if not now: 2030-05-17 21:30.")
    ] = None,
    accepted_by: Annotated[
        str, typer.Option(metavar="NAME", help="The steward who lets a late protest in.")
    ] = "",
    accepted_because: Annotated[str, typer.Option(metavar="TEXT", help="And why.")] = "",
    by: By = "",
    reason: Reason = "",
    request: Request = "",
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """File a protest. --by is who protests, and --reason the complaint."""
    with working(store) as referee:
        receipt = referee.stewards(race).protest(
            against,
            by=by,
            reason=reason,
            incident=incident,
            lap=lap,
            links=link or (),
            received=received,
            accepted_by=accepted_by,
            accepted_because=accepted_because,
            request=request,
        )
    print_receipt(receipt, as_json)


@app.command()
@with_penalty_flags
def rule(
    race: RaceId,
    case: Annotated[str, typer.Argument(metavar="PROTEST_OR_APPEAL", help="Such as P1 or A1.")],
    *,
    no_action: Annotated[
        bool, typer.Option("--no-action", "--lift", help="No penalty. On appeal, lift the old one.")
    ] = False,
    uphold: Annotated[
        bool, typer.Option("--uphold", help="Dismiss an appeal: the ruling stands.")
    ] = False,
    penalties: dict[str, int],
    driver: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whom to penalise, if not the accused.")
    ] = None,
    rule: Rule = "",
    evidence: Evidence = None,
    preview: Preview = False,
    by: By = "",
    reason: Reason = "",
    request: Request = "",
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Decide a protest or an appeal. On appeal, the new ruling replaces the old."""
    if no_action + uphold + bool(penalties) != 1:
        raise BadInputError("give one of --no-action, --uphold, or penalties such as --time 5")
    by, reason = _signed(by, reason, preview)
    with working(store) as referee:
        receipt = referee.stewards(race).rule(
            case,
            penalties,
            by=by,
            reason=reason,
            driver=driver,
            uphold=uphold,
            rule=rule,
            evidence=evidence,
            preview=preview,
            request=request,
        )
    print_receipt(receipt, as_json)


@app.command()
@with_penalty_flags
def penalty(
    race: RaceId,
    driver: Annotated[
        str | None, typer.Argument(metavar="DRIVER", help="As `results` shows them.")
    ] = None,
    *,
    penalties: dict[str, int],
    incident: Incident = None,
    rule: Rule = "",
    evidence: Evidence = None,
    review: Review = False,
    preview: Preview = False,
    by: By = "",
    reason: Reason = "",
    request: Request = "",
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Give penalties on the stewards' own motion. They stack, and each can be revoked alone."""
    by, reason = _signed(by, reason, preview)
    with working(store) as referee:
        receipt = referee.stewards(race).penalty(
            driver,
            penalties,
            by=by,
            reason=reason,
            incident=incident,
            rule=rule,
            evidence=evidence,
            review=review,
            preview=preview,
            request=request,
        )
    print_receipt(receipt, as_json)


@app.command()
def appeal(
    race: RaceId,
    ruling: Annotated[str, typer.Argument(metavar="RULING", help="Such as R1.")],
    by: By = "",
    reason: Reason = "",
    request: Request = "",
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Appeal against a ruling, also after the results are final. `rule` decides it."""
    with working(store) as referee:
        receipt = referee.stewards(race).appeal(ruling, by=by, reason=reason, request=request)
    print_receipt(receipt, as_json)


@app.command()
def revoke(
    race: RaceId,
    penalty: Annotated[str, typer.Argument(metavar="PENALTY", help="As `penalties` lists it.")],
    review: Review = False,
    preview: Preview = False,
    by: By = "",
    reason: Reason = "",
    request: Request = "",
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Lift a penalty. It stays on the record."""
    by, reason = _signed(by, reason, preview)
    with working(store) as referee:
        receipt = referee.stewards(race).revoke(
            penalty, by=by, reason=reason, review=review, preview=preview, request=request
        )
    print_receipt(receipt, as_json)


@app.command()
def finalize(
    race: RaceId,
    by: By = "",
    reason: Reason = "",
    request: Request = "",
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Make the results final. After that only an appeal or a review changes them."""
    with working(store) as referee:
        receipt = referee.stewards(race).finalize(by=by, reason=reason, request=request)
    print_receipt(receipt, as_json)


@app.command()
def void(
    race: RaceId,
    preview: Preview = False,
    by: By = "",
    reason: Reason = "",
    request: Request = "",
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Take a race that was entered by mistake out of standings and boards, for good."""
    by, reason = _signed(by, reason, preview)
    with working(store) as referee:
        receipt = referee.stewards(race).void(
            by=by, reason=reason, preview=preview, request=request
        )
    print_receipt(receipt, as_json)


def print_receipt(receipt: "Receipt", as_json: bool = False) -> None:
    from racereferee.decisions_document import moves_in_words
    from racereferee.projections.history import place_changes
    from racereferee.reports import standing_json

    changes = place_changes(receipt.before, receipt.after)
    if as_json:
        data = {"id": receipt.id, "version": receipt.version, "what": receipt.what}
        sides = {"before": receipt.before, "after": receipt.after} if receipt.id is None else {}
        tables = {side: list(map(standing_json, rows)) for side, rows in sides.items()}
        print_json({**data, "changes": changes, **tables})
    elif receipt.id is None:
        was = {row.driver: row for row in receipt.before}
        print_table(
            [
                Column("Before", right=True),
                Column("After", right=True),
                "Driver",
                "Was",
                "Would be",
            ],
            (
                [old.position, row.position, row.driver, old.why, row.why * (row.why != old.why)]
                for row in receipt.after
                for old in [was[row.driver]]
            ),
            f"Preview, and nothing was recorded: {receipt.what}",
        )
    else:
        print_text(f"Recorded {receipt.id} as version {receipt.version}: {plain(receipt.what)}")
        if changes:
            print_text(f"Places: {plain(moves_in_words(changes))}")


def _signed(by: str, reason: str, preview: bool) -> tuple[str, str]:
    """Nobody has to answer for a preview."""
    return (by or "(preview)", reason or "(preview)") if preview else (by, reason)
