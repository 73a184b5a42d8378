"""The `demo` command."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from racereferee.cli.commands import Answer, Commands
from racereferee.cli.evidence import print_suggestion, print_what_ifs
from racereferee.cli.options import flag
from racereferee.cli.output import print_lines
from racereferee.cli.progress import showing_progress
from racereferee.cli.record import print_history
from racereferee.cli.reports import print_results
from racereferee.cli.season_tables import print_standings
from racereferee.cli.verifying import print_verdict
from racereferee.cli.watching import open_in_browser

if TYPE_CHECKING:
    from racereferee.demos.league import LeagueDemo
    from racereferee.demos.tour import Demo

app = Commands()


@app.add()
def demo(
    folder: Annotated[
        Path | None,
        flag("--dir DIR", "Where to keep its files. By default, a new temporary folder."),
    ] = None,
    league: Annotated[
        bool, flag("--league", "Make up a season of 24 cars to steward instead.")
    ] = False,
) -> Answer:
    """Race, verify, catch a forgery and settle a dispute, all in a fresh store."""
    import attrs

    from racereferee.demos.league import run_league_demo
    from racereferee.demos.tour import fresh_store, run_demo
    from racereferee.referee import Referee

    with showing_progress() as progress:
        referee = Referee(fresh_store(folder), progress=progress)
        if league:
            return Answer(run_league_demo(referee), _print_league)
        shown = run_demo(referee)
    data = attrs.asdict(shown, filter=lambda field, _: field.name != "results")
    return Answer(data, lambda _: _print_tour(shown))


def _print_tour(shown: "Demo") -> None:
    dispute = shown.dispute
    print(f"1. Bots raced, and each of their {shown.inputs:,} inputs was recorded.\n")
    print_results(shown.results)
    print("\n2. The race was exported, and recomputed from the file's inputs alone.\n")
    print_verdict(shown.honest)
    print(f"\n3. A forger changed the winner's steering by one step in frame {shown.forged_frame},")
    print("   and repaired every SHA-256 link and the checksum.\n")
    print_verdict(shown.forged)
    print("\n4. In a staged race two cars touched, and the loser protested.\n")
    print_suggestion(dispute.evidence)
    print_what_ifs(dispute.evidence)
    print("\n5. A penalty changed the winner, and an appeal lifted it. Each version stays.\n")
    print_history(dispute.history)
    print("\n6. The stewards sealed the race, and the file verifies against their key.\n")
    print_verdict(dispute.verdict)
    print("\nTry it yourself:")
    print_lines(f"  referee verify {shown.forged_file}")
    print_lines(f"  referee evidence {dispute.race} 1 --store {shown.store}")
    print_lines(f"  referee decisions {dispute.race} --store {shown.store}")
    print_lines("", "7. The replay opens at the disputed contact:", f"  {shown.replay_page}")
    if sys.stdout.isatty():
        open_in_browser(Path(shown.replay_page))


def _print_league(shown: "LeagueDemo") -> None:
    race, protest = shown.open_protest["race"], shown.open_protest["id"]
    print_standings(shown.standings)
    print_lines("", "What the stewards did:", *(f"  {line}" for line in shown.story))
    print_lines("", f"Its files are in {Path(shown.store).parent}. Try it yourself:")
    for command in (
        f"cases {race}",
        f'rule {race} {protest} --time 5 --by You --reason "at fault" --preview',
        "decisions r3-race",
        *(f"season {report} {shown.season}" for report in ("standings", "sanctions", "history")),
    ):
        print_lines(f"  referee {command} --store {shlex.quote(shown.store)}")
