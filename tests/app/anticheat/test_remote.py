import json
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import distributed
import pytest

from racereferee import Referee
from racereferee.replay.racefile.format import write_race_file
from racereferee.replay.racefile.tampering import with_steering_nudged

ON_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
OTHER_PHYSICS = "import racereferee.domain.setup.race_setup as setup\nsetup.PHYSICS_VERSION = 2"


@pytest.fixture
def dask(tmp_path_factory):
    """Starts `dask` programs in an empty folder, where no race of the caller's can be found."""
    folder = tmp_path_factory.mktemp("dask")

    def start(program, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *arguments]
        process = subprocess.Popen([*command, *ON_LOOPBACK], cwd=folder, stderr=subprocess.DEVNULL)
        running.callback(process.wait)
        running.callback(process.kill)
        return process

    def worker(*arguments):
        alone = ("--no-nanny", "--nthreads", "1", "--local-directory", ".")
        return start("worker", address, *alone, *arguments)

    with ExitStack() as running:
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        file = folder / "scheduler.json"
        while not (file.exists() and file.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        yield address, worker, running.enter_context(distributed.Client(address))


def test_workers_give_the_local_flags_though_one_is_killed_and_another_build_is_refused(
    dask, referee, short_log, cli, monkeypatch
):
    def kill_one_midway(work, share):
        if work == "Auditing" and share > 0.3:
            workers[0].kill()

    address, start_worker, client = dask
    with monkeypatch.context() as patch:
        patch.setattr("racereferee.anticheat.cluster.PATIENCE_S", 1)
        assert "has no workers" in cli("audit", "--scheduler", address).err
    workers = [start_worker(), start_worker()]
    for number in range(6):
        write_race_file(with_steering_nudged(short_log, 300 + number, 0), Path(f"{number}.race"))
        Path(f"{number}-true.race").write_bytes(Path("short.race").read_bytes())
    Path("cut.race").write_bytes(Path("short.race").read_bytes()[:-9])
    races = ["short", "absent.race", "."]
    local = referee.auditor.audit(races, workers=1)
    assert (len(local["flags"]), len(local["unreadable"])) == (6, 2)
    client.wait_for_workers(2, timeout=120)
    remote = Referee(referee.store, progress=kill_one_midway).auditor
    assert remote.audit(races, scheduler=address) == local
    assert len(client.nthreads()) == 1

    start_worker("--preload", OTHER_PHYSICS)
    client.wait_for_workers(2, timeout=120)
    ran = cli("audit", "--scheduler", address)
    assert (ran.status, ran.out) == (2, "")
    assert "has physics 2" in ran.err


def test_an_address_that_is_no_schedulers_is_reported(referee, cli):
    ran = cli("audit", "--scheduler", "nonsense://127.0.0.1")
    assert (ran.status, "cannot reach a Dask scheduler" in ran.err) == (2, True)
