"""How fast a `.race` file verifies, and how small it is."""

from collections.abc import Iterator

from scripts.benchmark.bench import RATE, Bench, Figure, referee
from scripts.benchmark.scaling import recording_rate


def verify_speed(bench: Bench) -> Iterator[Figure]:
    """Ours is the whole command, from file to verdict. A peer only steps its physics."""
    from scripts.benchmark.peers import PEERS

    race = bench.race
    ours = race.car_frames / bench.best_s(lambda: referee("verify", race.file))
    yield Figure(f"referee verify, {race.car_frames:,} car-frames", ours, RATE)
    fastest = 0.0
    for name, prepare in PEERS.items():
        drive, car_frames = prepare()
        rate = car_frames / bench.best_s(drive)
        fastest = max(fastest, rate)
        yield Figure(name, rate, RATE)
    yield Figure("verify over the fastest peer", ours / fastest, "times", at_least=10)
    yield Figure("referee run, with bots", recorded := recording_rate(bench), RATE)
    yield Figure("run over the fastest peer", recorded / fastest, "times", at_least=3)


def file_size(bench: Bench) -> Iterator[Figure]:
    race = bench.race
    size = race.file.stat().st_size / race.car_frames
    yield Figure(".race file, hashes included", size, "bytes per car-frame", at_most=3)
