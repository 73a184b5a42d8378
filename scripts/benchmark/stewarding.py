"""How long a steward waits in a long race, and how good the suggested fault is."""

import secrets
from collections import Counter
from collections.abc import Iterator

from racereferee import Referee
from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.recording.staged_scripts import SCRIPTS
from racereferee.recording.staging import stage_contact
from racereferee.replay.playback.keyframes import KEYFRAME_EVERY
from scripts.benchmark.bench import Bench, Figure, elapsed_s

_CARS, _RACE_S = 24, 3600
_SEEDS_PER_KIND = 20


def seek_and_ruling(bench: Bench) -> Iterator[Figure]:
    """Each is one call of the facade, from opening the store, with nothing kept in memory."""
    plan, referee = bench.folder / "hour.toml", Referee(bench.folder / "hour.db")
    plan.write_text(f"bots = {_CARS}\n[ruleset]\nlaps = 0\nduration_s = {_RACE_S}\n")
    run = referee.run(plan, race="hour", track=bench.track)
    if run.frames < _RACE_S * FRAMES_PER_SECOND:
        raise SystemExit(f"the race ended after {run.frames} frames; choose a circuit")
    yield Figure(
        "first seek, which makes the keyframes", elapsed_s(lambda: referee.seek("hour", 0)), "s"
    )
    # The last frame before a keyframe is the furthest from one.
    frame = _RACE_S * FRAMES_PER_SECOND - KEYFRAME_EVERY - 1
    yield Figure("seek", 1000 * bench.best_s(lambda: referee.seek("hour", frame)), "ms", at_most=50)
    stewards, winner = referee.stewards("hour"), referee.results("hour").rows[0].driver
    ruling_s = bench.best_s(
        lambda: stewards.penalty(winner, {"time": 5000}, by="Kim", reason="Cut")
    )
    yield Figure("ruling, with the result before and after", 1000 * ruling_s, "ms", at_most=200)
    yield Figure(
        "next read of the results", 1000 * elapsed_s(lambda: referee.results("hour")), "ms"
    )


def fault_advice(bench: Bench) -> Iterator[Figure]:
    referee, first_seed = Referee(bench.folder / "staged.db"), 1000 + secrets.randbelow(10**9)
    tally = Counter[str]()
    for kind in SCRIPTS:
        for seed in range(first_seed, first_seed + _SEEDS_PER_KIND):
            race = f"{kind} {seed}"
            culprit = stage_contact(referee.store, race, kind, seed)
            if contacts := [row for row in referee.incidents(race) if row["kind"] == "contact"]:
                blamed = referee.evidence(race, contacts[0]["id"])["at_fault"]
                tally["right" if blamed == culprit else "innocent" if blamed else "nobody"] += 1
    yield Figure(f"staged contacts, seeds from {first_seed}", tally.total(), "", at_least=30)
    yield Figure("advice is right", 100 * tally["right"] / tally.total(), "%", at_least=90)
    yield Figure("an innocent car is blamed", tally["innocent"], "times", at_most=0)
