"""`garage`: save custom builds, share them, and approve them for ranked races."""

from typing import TYPE_CHECKING, Annotated

import typer

from racereferee.cli.catalogue import Row, print_rows, print_value, report
from racereferee.cli.options import DEFAULT_STORE, Json, Store
from racereferee.cli.output import print_json, print_text

if TYPE_CHECKING:
    from racereferee.catalogue.garages import Garages, SavedBuild

commands = typer.Typer(help="List custom builds, or save or approve one.", rich_markup_mode=None)

Code = Annotated[
    str, typer.Argument(metavar="CODE", help="A share code: V2-gt-1, or V2-gt-1@USER.")
]
Build = Annotated[str, typer.Argument(metavar="FILE", help="A vehicle file with `extends`.")]
By = Annotated[str, typer.Option(metavar="NAME", help="Who decides.")]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why.")]


@commands.callback(invoke_without_command=True)
def listing(
    context: typer.Context,
    user: Annotated[str | None, typer.Option(metavar="NAME", help="Only this user's.")] = None,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    if context.invoked_subcommand is not None:
        # An option given before the subcommand is meant for it.
        given = {"store": store, "as_json": as_json} | ({"user": user} if user else {})
        context.default_map = {context.invoked_subcommand: given}
        return
    rows = [_row(build) for build in _garages(store).builds(user)]
    if rows or as_json:
        print_rows(rows, as_json)
    else:
        print_text("There are no builds. Save one with `referee garage save FILE --user NAME`.")


@commands.command()
def check(build: Build, as_json: Json = False) -> None:
    """Lint a build without saving it."""
    report(_garages(DEFAULT_STORE).lint(build), build, as_json)


@commands.command()
def save(
    build: Build,
    user: Annotated[str, typer.Option(metavar="NAME", help="Whose garage.")],
    slot: Annotated[
        int | None, typer.Option(help="1 to 10, to replace. By default the first free one.")
    ] = None,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Lint a build and save it. Its share code then works as a race's --vehicle."""
    _announce("Saved", _garages(store).save(user, build, slot=slot), as_json)


@commands.command()
def show(code: Code, store: Store = DEFAULT_STORE, as_json: Json = False) -> None:
    """Print a build as TOML that can be edited and saved again. Approval does not go with it."""
    from racereferee.domain.setup.garage import with_approval

    print_value(with_approval(_garages(store).find(code).vehicle, approved=False), as_json)


@commands.command()
def approve(
    code: Code, by: By, reason: Reason, store: Store = DEFAULT_STORE, as_json: Json = False
) -> None:
    """Let a build enter ranked races, until its slot changes."""
    _announce("Approved", _garages(store).judge(code, approved=True, by=by, reason=reason), as_json)


@commands.command()
def withdraw(
    code: Code, by: By, reason: Reason, store: Store = DEFAULT_STORE, as_json: Json = False
) -> None:
    """Take back a build's approval."""
    build = _garages(store).judge(code, approved=False, by=by, reason=reason)
    _announce("Withdrew the approval of", build, as_json)


@commands.command()
def remove(code: Code, store: Store = DEFAULT_STORE, as_json: Json = False) -> None:
    """Free a build's slot. Races that it ran keep their own copy."""
    _announce("Removed", _garages(store).remove(code), as_json)


def _garages(store: str) -> "Garages":
    from racereferee.referee import Referee

    return Referee(store).garages


def _row(build: "SavedBuild") -> Row:
    parts = build.vehicle.customisation
    return {
        "id": build.code,
        "user": build.user,
        "slot": build.slot,
        "name": build.vehicle.name,
        "power": parts.power,
        "grip": parts.grip,
        "braking": parts.braking,
        "armour": parts.armour,
        "approved": parts.approved,
    }


def _announce(done: str, build: "SavedBuild", as_json: bool) -> None:
    if as_json:
        print_json({**_row(build), "version": build.version})
    else:
        print_text(f"{done} {build.code} in {build.user}'s garage.")
