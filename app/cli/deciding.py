"""What every command that records a decision shares: its flags, and the receipt that it prints."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

import typer

from racereferee.cli.options import DEFAULT_STORE, Json, RaceId, Store, with_parameters
from racereferee.cli.output import Column, plain, print_json, print_table, print_text
from racereferee.cli.progress import working

if TYPE_CHECKING:
    from racereferee.stewarding.receipts import Receipt

By = Annotated[str, typer.Option("--by", metavar="NAME", help="Who files or decides. Required.")]
Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why. Required.")]
Request = Annotated[
    str, typer.Option("--request-id", metavar="ID", help="A retry with this id is applied once.")
]


class Signed(TypedDict):
    by: str
    reason: str
    request: str


def decision(decide: Callable[..., "Receipt"]) -> Callable[..., None]:
    """Makes a command of a function that takes a race's `Stewards`, then a `Signed`, then flags."""

    def command(
        race: RaceId,
        *,
        by: By = "",
        reason: Reason = "",
        request: Request = "",
        store: Store = DEFAULT_STORE,
        as_json: Json = False,
        **own: Any,
    ) -> None:
        if own.get("preview"):  # Nobody has to answer for it.
            by, reason = by or "(preview)", reason or "(preview)"
        with working(store) as referee:
            signed = Signed(by=by, reason=reason, request=request)
            receipt = decide(referee.stewards(race), signed, **own)
        _print_receipt(receipt, as_json)

    race, *shared, _ = inspect.signature(command).parameters.values()
    _, _, *flags = inspect.signature(decide).parameters.values()
    return with_parameters(wraps(decide)(command), [race, *flags, *shared])


def _print_receipt(receipt: "Receipt", as_json: bool) -> None:
    from racereferee.projections.analysis.history import place_changes
    from racereferee.races.reports import standing_json
    from racereferee.stewarding.document import moves_in_words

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
