"""What `referee record` costs while an EA F1 game sends it 22 cars at 60 Hz."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import groupby

from racereferee.replay.log.race_topics import samples_stream
from racereferee.replay.log.store import Store
from scripts.benchmark.bench import Bench, Figure
from tests.support.packets import F1Game, Race

_HZ = 60
_REAL_TIME_MS = 20_000
_MEMORY_READINGS = 10
_UNREAD = [(7, 1239, 1), (13, 273, 1), (12, 231, 3), (10, 1041, 6), (5, 1133, 30), (15, 1131, 60)]
"""The game's other packets: the id and size of each, and the frames from one to the next."""
_COMMAND = "import sys; from racereferee.cli import main; sys.exit(main())"


def record_f1(bench: Bench, minutes: float = 120) -> Iterator[Figure]:
    """The real command over loopback: first in real time, and then as fast as it commits."""
    import psutil

    game, path = F1Game(Race(cars=22, laps=99, radius_m=600)), bench.folder / "record.db"
    flags = ["record", "--from", "ea-f1", "--port", "0", "--store", path]
    command = subprocess.Popen([sys.executable, "-c", _COMMAND, *flags], stdout=subprocess.PIPE)
    with command, socket.socket(type=socket.SOCK_DGRAM) as sender:
        try:
            sender.connect(("127.0.0.1", int(command.stdout.readline().split()[2].split(b":")[1])))
            recorder, frames = psutil.Process(command.pid), list(_frames(game, 0, _REAL_TIME_MS))
            began_s, used_s = time.perf_counter(), sum(recorder.cpu_times()[:2])
            for ms, datagrams in frames:
                time.sleep(max(began_s + ms / 1000 - time.perf_counter(), 0))
                for datagram in datagrams:
                    sender.send(datagram)
            share = (sum(recorder.cpu_times()[:2]) - used_s) / (_REAL_TIME_MS / 1000)
            yield Figure("22 cars at 60 Hz, in real time", share, "of a core", at_most=0.2)

            stream = samples_stream(command.stdout.readline().split()[1].decode().rstrip("."))
            stretch_ms, memory_mb = round(minutes * 60_000 / _MEMORY_READINGS), []
            with Store(path) as store:
                for reading in range(_MEMORY_READINGS):
                    from_ms = _REAL_TIME_MS + reading * stretch_ms
                    for ms in range(from_ms, from_ms + stretch_ms, 600):
                        version = store.last(stream).version
                        for _, datagrams in _frames(game, ms, ms + 600):
                            for datagram in datagrams:
                                sender.send(datagram)
                            time.sleep(0)
                        while store.last(stream).version == version and command.poll() is None:
                            time.sleep(0.002)
                    memory_mb.append(recorder.memory_info().rss / 1e6)
        finally:
            command.kill()
    yield Figure(f"memory after {minutes / _MEMORY_READINGS:g} minutes", memory_mb[0], "MB")
    growth = max(memory_mb) / memory_mb[0]
    yield Figure(f"its peak in {minutes:g} minutes, over that", growth, "times", at_most=1.1)
    size_mb = sum(file.stat().st_size for file in bench.folder.glob("record.db*")) / 1e6
    yield Figure("the store, for each minute", size_mb / (minutes + _REAL_TIME_MS / 60_000), "MB")


def _frames(game: F1Game, from_ms: int, to_ms: int) -> Iterator[tuple[int, list[bytes]]]:
    for ms, packets in groupby(game.driving(from_ms, to_ms, _HZ), key=lambda packet: packet[0]):
        due = ((kind, size) for kind, size, every in _UNREAD if game.frame % every == 0)
        unread = [game.packet(kind, ms, bytes(size - 29)) for kind, size in due]
        yield ms, [*(datagram for _, datagram in packets), *unread]
