"""Measures the flags on generated honest runs and cheats. Exits with 1 if a target is missed."""

import argparse
import sys
import tempfile
from pathlib import Path

from racereferee.domain.league.flags import FlagKind
from scripts.cheats.trial import misses, trial


def main() -> int:
    parser = argparse.ArgumentParser(prog="cheats", description=__doc__)
    parser.add_argument("--honest", type=int, default=1000)
    parser.add_argument("--cheats", type=int, default=1200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--store", type=Path, help="a new store to keep the boards in")
    options = parser.parse_args()
    if options.honest < 10:
        parser.error("--honest must be at least 10, so that there is something to copy")
    with tempfile.TemporaryDirectory() as folder:
        store = options.store or Path(folder, "trial.db")
        tally = trial(store, options.honest, options.cheats, options.seed)
    columns = ("runs", "accepted", "proof", "review")
    print(f"| Kind of run | {' | '.join(map(str.title, columns))} | Flags |\n{'|---' * 6}|")
    for name, counts in tally.items():
        kinds = ", ".join(f"`{kind}` {counts[kind]}" for kind in FlagKind if counts[kind])
        numbers = " | ".join(f"{counts[column]:,}" for column in columns)
        print(f"| {name.replace('_', ' ')} | {numbers} | {kinds} |")
    missed = list(misses(tally))
    print(*(f"MISSED: {miss}" for miss in missed), sep="\n")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
