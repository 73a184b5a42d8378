"""Submits generated runs to real boards, and tallies what each kind of run got."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

import attrs

from racereferee import Referee
from racereferee.anticheat.ghosts import ghost_log, solo_setup
from racereferee.domain.setup.race_setup import RaceSetup
from racereferee.domain.setup.shipped_tracks import shipped_track
from racereferee.domain.setup.track import Gate
from racereferee.replay.log.race_log import RaceLog
from racereferee.replay.racefile.format import race_file_bytes
from scripts.cheats.cheating import COPIES, RULE_BREAKERS, Run
from scripts.cheats.honest import drive, entered

HONEST = "honest"
BOARDS = (("four-gates", "gt", 1), ("four-gates", "street", 1))
"""Track, vehicle and laps."""
_GATE_HALF_WIDTH_M = 8.0

Tally = dict[str, Counter[str]]
"""For each kind of run: how many `runs`, how many were `accepted`, and had each flag."""


def trial(store: Path, honest: int, cheats: int, seed: int) -> Tally:
    referee, chance = Referee(store), Random(seed)
    tally: Tally = defaultdict(Counter)
    setups = {}
    for place, vehicle, laps in BOARDS:
        name, track = f"{place}-{vehicle}", shipped_track(place)
        # Shipped gates span wall to wall, and so cannot be skipped.
        gate = Gate(at_m=100.0, half_width_m=_GATE_HALF_WIDTH_M)
        track = attrs.evolve(track, gates=(gate, *track.gates))
        referee.boards.new(name, track=track, vehicle=vehicle, laps=laps)
        setups[name] = solo_setup(referee.garages, None, None, track, vehicle, laps, None)
    accepted: list[tuple[str, Run]] = []

    def submit(kind: str, board: str, setup: RaceSetup, log: RaceLog) -> bool:
        run = referee.boards.submit(board, race_file_bytes(log), setup.entries[0].name)
        marks = {flag[key] for flag in run["flags"] for key in ("kind", "strength")}
        tally[kind].update(["runs", *marks, *["accepted"] * run["accepted"]])
        return bool(run["accepted"])

    for number in range(honest):
        board = chance.choice(list(setups))
        setup = entered(setups[board], f"Driver {number}", chance)
        driven = drive(setup, chance)
        if submit(HONEST, board, setup, ghost_log(setup, driven)):
            accepted.append((board, Run(setup, driven)))
    ways = RULE_BREAKERS + COPIES
    for number in range(cheats):
        cheat, (board, other) = ways[number % len(ways)], chance.choice(accepted)
        setup = entered(setups[board], f"Cheat {number}", chance)
        submit(cheat.__name__, board, setup, cheat(setup, other, chance))
    return tally


def misses(tally: Tally) -> Iterator[str]:
    honest = tally[HONEST]
    if honest["proof"]:
        yield "an honest run got a proof flag"
    if honest["review"] > 0.01 * honest["runs"]:
        yield "over 1% of the honest runs got a review flag"
    for name in (cheat.__name__ for cheat in RULE_BREAKERS):
        if tally[name]["proof"] < tally[name]["runs"] or tally[name]["accepted"]:
            yield f"a case of {name} got through"
    copies = sum((tally[cheat.__name__] for cheat in COPIES), Counter[str]())
    if copies["copied_run"] < 0.95 * copies["runs"]:
        yield "under 95% of the copies were flagged"
