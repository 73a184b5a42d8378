"""`demo --league`."""

import shlex
from pathlib import Path

from racereferee.cli.output import print_json, print_text
from racereferee.cli.progress import working
from racereferee.cli.season_tables import print_standings


def show_league_demo(store: Path, as_json: bool) -> None:
    import attrs

    from racereferee.demos.league import run_league_demo

    with working(str(store)) as referee:
        shown = run_league_demo(referee)
    if as_json:
        print_json(attrs.asdict(shown))
        return
    print_standings(shown.standings)
    print_text("\n  ".join(["\nWhat the stewards did:", *shown.story]))
    race, protest = shown.open_protest["race"], shown.open_protest["id"]
    commands = [
        f"cases {race}",
        f'rule {race} {protest} --time 5 --by You --reason "at fault" --preview',
        "decisions r3-race",
        *(f"season {report} {shown.season}" for report in ("standings", "sanctions", "history")),
    ]
    lines = (f"referee {command} --store {shlex.quote(shown.store)}" for command in commands)
    print_text("\n  ".join([f"\nIts files are in {store.parent}. Try it yourself:", *lines]))
