"""A race is played to `referee record` over loopback, and the recorder is killed in the middle."""

import mmap
import select
import signal
import socket
import struct
import subprocess
import sys
import time
from itertools import groupby

import pytest

from racereferee import Referee
from racereferee.races.recordings import LiveRecording
from racereferee.replay.log.store import Store
from tests.support.packets import EPOCH_MS, AccGame, AcServer, F1Game, Race, badly_delivered

RACE = Race()
KILL_MS, RESTART_MS = 17_300, 19_000
PATIENCE_S = 60
COMMAND = """
import mmap, signal, struct, sys
from racereferee import cli
from racereferee.listening import port
signal.signal(signal.SIGINT, signal.default_int_handler)
with open(sys.argv[1], "rb") as file:
    shared = mmap.mmap(file.fileno(), 8, access=mmap.ACCESS_READ)
port.steady_clock = lambda: lambda: memoryview(shared).cast("q")[0]
sys.exit(cli.main(sys.argv[2:]))
"""
"""The command, on a clock that the test sets."""


class Night:
    """A game, its clock, the recorder's process, and the program that it forwards to."""

    def __init__(self, game, sender, folder):
        self.game, self.sender, self.folder = game, sender, folder
        self.socket, self.onward = (socket.socket(type=socket.SOCK_DGRAM) for _ in range(2))
        for one in (self.socket, self.onward):
            one.bind(("127.0.0.1", 0))
            one.settimeout(PATIENCE_S)
        (folder / "clock").write_bytes(struct.pack("q", EPOCH_MS))
        with (folder / "clock").open("r+b") as file:
            self.clock = memoryview(mmap.mmap(file.fileno(), 8)).cast("q")

    def start_recorder(self, ms):
        own, onward = (str(one.getsockname()[1]) for one in (self.socket, self.onward))
        flags = {
            "ea-f1": ["--port", "0"],
            "ac": ["--port", "0", "--server", own],
            "acc": ["--port", own, "--password", AccGame.PASSWORD],
        }[self.game]
        self.clock[0] = EPOCH_MS + ms
        command = [sys.executable, "-c", COMMAND, "clock", "record", "--from", self.game, *flags]
        command += ["--forward", onward, "--id", "round-1"]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True)
        host, port = self.process.stdout.readline().split()[2].split(":")
        self.recorder = (host, int(port))
        assert host == "127.0.0.1"
        if self.game != "ea-f1":
            select.select([self.socket], [], [], PATIENCE_S)

    def play(self, packets):
        for ms, batch in groupby(packets, key=lambda packet: packet[0]):
            self.clock[0] = EPOCH_MS + ms
            datagrams = []
            while select.select([self.socket], [], [], 0.01 if ms % 500 == 0 else 0)[0]:
                datagrams += self.sender.answers(ms, self.socket.recv(4096))
            for datagram in (*datagrams, *(datagram for _, datagram in batch)):
                self.socket.sendto(datagram, self.recorder)
                assert self.onward.recv(4096) == datagram

    def committed(self):
        with Store(self.folder / "referee.db") as store:
            return [race.recording() for race in LiveRecording.unfinished(store)]

    def close(self):
        with self.process:
            self.process.kill()
        self.socket.close()
        self.onward.close()


@pytest.mark.skipif(sys.platform == "win32", reason="a test cannot press Ctrl-C there")
@pytest.mark.parametrize(
    ("game", "sender", "zero_ms"),
    [("ea-f1", F1Game, 0), ("ac", AcServer, EPOCH_MS), ("acc", AccGame, -RACE.start_ms)],
)
def test_a_kill_loses_at_most_a_second_and_the_race_goes_on(
    game, sender, zero_ms, tmp_path, request
):
    night = Night(game, sender(RACE), tmp_path)
    packets = badly_delivered(night.sender.whole_race(hz=10))
    request.addfinalizer(night.close)
    night.start_recorder(0)
    night.play(one for one in packets if one[0] <= KILL_MS)

    def missing_ms(recordings):
        ends_ms = [own.time_ms[-1] for one in recordings for own in one.samples.values()]
        return KILL_MS + zero_ms - min(ends_ms, default=zero_ms)

    # The recorder's clock stands still, so waiting gives it no further reason to commit.
    deadline = time.monotonic() + PATIENCE_S
    while missing_ms(night.committed()) > 1000 and time.monotonic() < deadline:
        time.sleep(0.05)
    night.process.kill()
    night.process.communicate()
    assert missing_ms(night.committed()) <= 1000

    night.start_recorder(RESTART_MS)
    night.play(one for one in packets if one[0] >= RESTART_MS)
    night.process.send_signal(signal.SIGINT)
    printed, _ = night.process.communicate()
    assert night.process.returncode == 0

    referee = Referee(tmp_path / "referee.db")
    [race] = (listed["id"] for listed in referee.races())
    assert race.startswith("round-1-")
    assert printed.splitlines() == [
        f"{step} {race}." for step in ("Going on with", "Closing", "Closed")
    ]
    assert referee.verify(race).verdict == "verified"
    rows = referee.results(race).rows
    assert [(row.driver, row.laps) for row in rows] == [(RACE.name(car), 3) for car in (3, 2, 1, 0)]
    assert {(lap["driver"], lap["lap"]): lap["lap_ms"] for lap in referee.laps(race)} == {
        (RACE.name(car), lap): RACE.lap_ms(car, lap) for car in range(4) for lap in (1, 2, 3)
    }
