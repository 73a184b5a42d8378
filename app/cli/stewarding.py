"""The commands that record a decision, from `protest` to `void`."""

from typing import TYPE_CHECKING, Annotated

import typer

from racereferee.cli.deciding import Signed, decision
from racereferee.cli.penalty_flags import with_penalty_flags
from racereferee.domain.errors import BadInputError

if TYPE_CHECKING:
    from racereferee.stewarding.receipts import Receipt
    from racereferee.stewarding.stewards import Stewards

app = typer.Typer()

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
@decision
def protest(
    stewards: "Stewards",
    signed: Signed,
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
) -> "Receipt":
    """File a protest. --by is who protests, and --reason the complaint."""
    return stewards.protest(
        against,
        incident=incident,
        lap=lap,
        links=link or (),
        received=received,
        accepted_by=accepted_by,
        accepted_because=accepted_because,
        **signed,
    )


@app.command()
@with_penalty_flags
@decision
def rule(
    stewards: "Stewards",
    signed: Signed,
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
) -> "Receipt":
    """Decide a protest or an appeal. On appeal, the new ruling replaces the old."""
    if no_action + uphold + bool(penalties) != 1:
        raise BadInputError("give one of --no-action, --uphold, or penalties such as --time 5")
    return stewards.rule(
        case,
        penalties,
        driver=driver,
        uphold=uphold,
        rule=rule,
        evidence=evidence,
        preview=preview,
        **signed,
    )


@app.command()
@with_penalty_flags
@decision
def penalty(
    stewards: "Stewards",
    signed: Signed,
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
) -> "Receipt":
    """Give penalties on the stewards' own motion. They stack, and each can be revoked alone."""
    return stewards.penalty(
        driver,
        penalties,
        incident=incident,
        rule=rule,
        evidence=evidence,
        review=review,
        preview=preview,
        **signed,
    )


@app.command()
@decision
def appeal(
    stewards: "Stewards",
    signed: Signed,
    ruling: Annotated[str, typer.Argument(metavar="RULING", help="Such as R1.")],
) -> "Receipt":
    """Appeal against a ruling, also after the results are final. `rule` decides it."""
    return stewards.appeal(ruling, **signed)


@app.command()
@decision
def revoke(
    stewards: "Stewards",
    signed: Signed,
    penalty: Annotated[str, typer.Argument(metavar="PENALTY", help="As `penalties` lists it.")],
    review: Review = False,
    preview: Preview = False,
) -> "Receipt":
    """Lift a penalty. It stays on the record."""
    return stewards.revoke(penalty, review=review, preview=preview, **signed)


@app.command()
@decision
def finalize(stewards: "Stewards", signed: Signed) -> "Receipt":
    """Make the results final. After that only an appeal or a review changes them."""
    return stewards.finalize(**signed)


@app.command()
@decision
def void(stewards: "Stewards", signed: Signed, preview: Preview = False) -> "Receipt":
    """Take a race that was entered by mistake out of standings and boards, for good."""
    return stewards.void(preview=preview, **signed)
