"""`run`, `demo` and `recount`: the commands that record races."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from racereferee.cli import race_flags
from racereferee.cli.evidence import print_suggestion, print_what_ifs
from racereferee.cli.league_demo import show_league_demo
from racereferee.cli.options import DEFAULT_STORE, By, Json, RaceId, Reason, Store, flag
from racereferee.cli.output import print_fields, print_json, print_text, warn
from racereferee.cli.progress import working
from racereferee.cli.record import print_history
from racereferee.cli.reports import print_results
from racereferee.cli.verifying import print_verdict
from racereferee.cli.watching import open_in_browser

if TYPE_CHECKING:
    from racereferee.demos.dispute import Dispute

app = typer.Typer()


@app.command()
def demo(
    folder: Annotated[
        Path | None,
        flag("DIR", "Where to keep its files. By default, a new temporary folder.", "--dir"),
    ] = None,
    league: Annotated[
        bool, typer.Option("--league", help="Make up a season of 24 cars to steward instead.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Race, verify, catch a forgery and settle a dispute, all in a fresh store."""
    import attrs

    from racereferee.demos.tour import fresh_store, run_demo

    if league:
        show_league_demo(fresh_store(folder), as_json)
        return
    with working(str(fresh_store(folder))) as referee:
        shown = run_demo(referee)
    if as_json:
        print_json(attrs.asdict(shown, filter=lambda field, _: field.name != "results"))
        return
    print_text(f"1. Bots raced, and each of their {shown.inputs:,} inputs was recorded.\n")
    print_results(shown.results)
    print_text("\n2. The race was exported, and recomputed from the file's inputs alone.\n")
    print_verdict(shown.honest)
    print_text(
        f"\n3. A forger changed the winner's steering by one step in frame {shown.forged_frame},"
        "\n   and repaired every SHA-256 link and the checksum.\n"
    )
    print_verdict(shown.forged)
    _print_dispute(shown.dispute)
    print_text(
        f"\nTry it yourself:\n  referee verify {shown.forged_file}"
        f"\n  referee evidence {shown.dispute.race} 1 --store {shown.store}"
        f"\n  referee decisions {shown.dispute.race} --store {shown.store}"
    )
    print_text(f"\n7. The replay opens at the disputed contact:\n  {shown.replay_page}")
    if sys.stdout.isatty():
        open_in_browser(Path(shown.replay_page))


def _print_dispute(dispute: "Dispute") -> None:
    print_text("\n4. In a staged race two cars touched, and the loser protested.\n")
    print_suggestion(dispute.evidence)
    print_what_ifs(dispute.evidence)
    print_text("\n5. A penalty changed the winner, and an appeal lifted it. Each version stays.\n")
    print_history(dispute.history)
    print_text("\n6. The stewards sealed the race, and the file verifies against their key.\n")
    print_verdict(dispute.verdict)


@app.command()
def run(
    plan: race_flags.Plan = None,
    race: race_flags.Id = None,
    title: race_flags.Title = None,
    mode: race_flags.Mode = None,
    track: race_flags.Track = None,
    vehicle: race_flags.Vehicle = None,
    laps: race_flags.Laps = None,
    seed: race_flags.Seed = None,
    bots: Annotated[
        int | None,
        flag("N", "By default the mode's field, or beside drivers only those it needs.", "--bots"),
    ] = None,
    difficulty: race_flags.Difficulty = None,
    inputs: Annotated[
        Path | None,
        flag("FILE", "A table as `inputs` prints it. It defines the entries.", "--inputs"),
    ] = None,
    drivers: Annotated[
        list[str] | None,
        flag(
            "[NAME=]MODULE:FUNCTION",
            "A Python function that drives a car; repeat it for more cars. This runs trusted "
            "code only: it has all your rights, as does a driver named in RACE.toml.",
            "--driver",
        ),
    ] = None,
    orders: Annotated[
        list[str] | None,
        flag(
            "SECONDS:KIND[:DRIVER[:REASON]]",
            "An order from race control, that long after the start: drive-through, stop-go, "
            "retire or red-flag. Repeats.",
            "--order",
        ),
    ] = None,
    fights: Annotated[
        str | None,
        flag(
            "MODULE:FUNCTION", "Trusted code that reports an outside fight's outcome.", "--fights"
        ),
    ] = None,
    output: Annotated[Path | None, flag("FILE", "Also export the race.", "-o", "--output")] = None,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Record a race. Every flag has a default."""
    import attrs

    with working(store) as referee:
        report = referee.run(
            plan,
            race=race,
            title=title,
            mode=mode,
            track=track,
            vehicle=vehicle,
            laps=laps,
            seed=seed,
            bots=bots,
            difficulty=difficulty,
            inputs=inputs,
            drivers=drivers or (),
            orders=orders or (),
            fights=fights,
            export_to=output,
        )
    for warning in report.warnings:
        warn(warning)
    if as_json:
        print_json(attrs.asdict(report))
        return
    print_results(referee.results(report.race))
    print_text("")
    print_fields(
        {
            "race": report.race,
            "frames": report.frames,
            "cars": report.cars,
            "final hash": report.final_hash,
            "file": output,
        }
    )


@app.command()
def recount(
    race: RaceId,
    review: Annotated[
        bool,
        typer.Option("--review", help="Change final points; needs --by and --reason."),
    ] = False,
    by: By = "",
    reason: Reason = "",
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Bring the stewards' rulings on a tournament's heats into its points."""
    with working(store) as referee:
        version = referee.recount(race, review=review, by=by, reason=reason)
    if as_json:
        print_json({"id": race, "version": version})
    else:
        print_results(referee.results(race))
