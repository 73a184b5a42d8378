"""Kills the recorder, rulings, an import and a rebuild at random points, and checks what is left.

    python -m scripts.faults [--kills 200] [--seed 1] [--signal KILL] [--postgres]

The seed fixes each job and the share of its running time after which it is killed. A job that
ends first is run again, so every kill that is counted struck a running job.
"""

import argparse
import os
import random
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from racereferee import Referee
from racereferee.projections.tables.read_models import ReadModels
from racereferee.projections.tables.schema import TABLES
from racereferee.replay.log.links import Record
from racereferee.replay.log.store import Store

RULINGS = 8
RACE: dict[str, Any] = {"bots": 3, "laps": 1, "difficulty": "amateur"}


class LossError(Exception):
    """What was left after a kill is not as promised."""


def require(true: object, promise: str) -> None:
    if not true:
        raise LossError(promise)


class Trial(NamedTuple):
    referee: Referee
    """Its store holds the race `whole`, which was run with no interruption."""
    file: Path
    """That race's export."""


def record(trial: Trial) -> None:
    # With a controller it commits every second, as a live race does.
    trial.referee.run(race="cut", orders=lambda _: None, **RACE)


def check_recording(trial: Trial, chance: random.Random) -> None:
    referee = trial.referee
    if len(referee.races()) == 1:
        return
    found = referee.verify("cut")
    require(found.verdict == "verified", "an interrupted race verifies")
    whole = referee.verify("whole").final_hash
    if found.phase != "Officiating" and chance.random() < 0.5:
        referee.abort("cut")
        whole = found.final_hash
    elif found.phase != "Officiating":
        # In the countdown all bots stand still, so the tape cannot show their level.
        level = RACE["difficulty"] if found.phase == "Countdown" else None
        referee.resume("cut", difficulty=level)
    ended = referee.verify("cut")
    require((ended.verdict, ended.final_hash) == ("verified", whole), "it resumes or aborts")


def rule(trial: Trial) -> None:
    for number in range(RULINGS):
        trial.referee.stewards("whole").penalty(
            "Bot 1", {"time": 1000, "places": 1}, by="Ann", reason="Cut", request=f"{number}"
        )
        trial.referee.results("whole")


def check_rulings(trial: Trial, _: random.Random) -> None:
    penalties = trial.referee.stewards("whole").penalties
    require(len(penalties()) % 2 == 0, "a ruling has both of its penalties or neither")
    rule(trial)
    require(len(penalties()) == 2 * RULINGS, "a ruling that is sent again is applied once")


def take_in(trial: Trial) -> None:
    trial.referee.import_file(trial.file, "copy")


def check_import(trial: Trial, _: random.Random) -> None:
    with Store(trial.referee.store) as store:
        for kind in ("race", "tape"):
            whole = store.last(f"{kind}/whole").version * bool(store.last("race/copy").version)
            require(store.last(f"{kind}/copy").version == whole, "an import is whole or absent")
    take_in(trial)
    require(trial.referee.verify("copy") == trial.referee.verify("whole"), "it can be repeated")


def rebuild(trial: Trial) -> None:
    trial.referee.rebuild()


def check_rebuild(trial: Trial, _: random.Random) -> None:
    require(len(trial.referee.results("whole").rows) == RACE["bots"], "the results are there")


Job = Callable[[Trial], None]
CHECKS: dict[Job, Callable[[Trial, random.Random], None]] = {
    record: check_recording,
    rule: check_rulings,
    take_in: check_import,
    rebuild: check_rebuild,
}


def acknowledge_to(pipe: int) -> None:
    """From now on, write there the link of each event, as soon as the store has accepted it."""
    append = Store.append_in_order

    def acknowledging(store: Store, rows: Iterator[tuple[str, Record]], what: str) -> None:
        names: list[str] = []

        def noted() -> Iterator[tuple[str, Record]]:
            for stream, one in rows:
                names.append(f"{stream}:{one.link.hex()}\n")
                yield stream, one

        append(store, noted(), what)
        for name in names:
            os.write(pipe, name.encode())

    Store.append_in_order = acknowledging


def run(job: Job, trial: Trial, after_s: float | None, stop: int) -> tuple[bool, set[str]]:
    """Run a job in a child. Returns whether it was stopped, and the events acknowledged to it."""
    with tempfile.TemporaryFile("w+") as acknowledged:
        if not (child := os.fork()):
            status = 1
            try:
                acknowledge_to(acknowledged.fileno())
                signal.signal(signal.SIGINT, signal.default_int_handler)
                job(trial)
                status = 0
            except KeyboardInterrupt:
                status = 130
            except BaseException:  # noqa: BLE001 (a child must never return to its parent's loop)
                traceback.print_exc()
            finally:
                os._exit(status)
        if after_s is not None:
            time.sleep(after_s)
            os.kill(child, stop)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        require(status in (0, 130, -stop), "a job fails only by being stopped")
        acknowledged.seek(0)
        return status != 0, {line for line in acknowledged if line.endswith("\n")}


def check_store(trial: Trial, acknowledged: set[str]) -> None:
    with Store(trial.referee.store) as store:
        held = {f"{stream}:{one.link.hex()}\n" for _, stream, one in store.since(0)}
        require(acknowledged <= held, "every acknowledged event survives")
        views = ReadModels(store)

        def tables() -> list[list[str]]:
            return [sorted(map(str, views.query(f"SELECT * FROM {name}"))) for name in TABLES]  # noqa: S608

        caught_up = tables()
        views.rebuild()
        require(caught_up == tables(), "the read models catch up")


@contextmanager
def trials(postgres: bool) -> Iterator[Callable[[], Trial]]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        first, numbers = Referee(folder / "first.db"), count()
        first.run(race="whole", export_to=folder / "whole.race", **RACE)
        if postgres:
            from scripts.cluster import server_programs, throw_away_cluster

            programs = server_programs() or sys.exit("PostgreSQL's initdb is not installed")
            cluster = stack.enter_context(throw_away_cluster(programs))
            # The read models of a PostgreSQL store go in the cache.
            os.environ["REFEREE_CACHE"] = str(folder)

        def fresh() -> Trial:
            store = cluster.new_store() if postgres else folder / f"{next(numbers)}.db"
            first.backup(store)
            Referee(store).races()
            return Trial(Referee(store), folder / "whole.race")

        yield fresh


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--signal", nargs="+", choices=["KILL", "INT"], default=["KILL"])
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    chance, kills, events = random.Random(options.seed), Counter[str](), 0
    with trials(options.postgres) as fresh:
        takes_s = {}
        for job in CHECKS:
            job(fresh())  # Whatever it imports is then loaded before a child is made.
            trial, started = fresh(), time.perf_counter()
            run(job, trial, None, 0)
            takes_s[job] = time.perf_counter() - started
        for number in range(options.kills):
            turn, which = divmod(number, len(CHECKS))
            job, share = list(CHECKS)[which], chance.random()
            stop = signal.Signals["SIG" + options.signal[turn % len(options.signal)]]
            try:
                stopped, after_s = False, share * takes_s[job]
                while not stopped:
                    trial = fresh()
                    stopped, acknowledged = run(job, trial, after_s, stop)
                    after_s *= 0.7
                check_store(trial, acknowledged)
                CHECKS[job](trial, random.Random(share))
            except Exception as error:
                error.add_note(f"seed {options.seed}, kill {number + 1}, in {job.__name__}")
                raise
            kills[job.__name__] += 1
            events += len(acknowledged)
    print(f"seed {options.seed}: {kills.total()} kills {dict(kills)}")
    print(f"all {events} acknowledged events survived")


if __name__ == "__main__":
    main()
