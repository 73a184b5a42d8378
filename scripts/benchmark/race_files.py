"""How fast a `.race` file verifies, and how small it is."""

from collections.abc import Iterator

from scripts.benchmark.bench import RATE, Bench, Figure, elapsed_s, referee
from scripts.benchmark.scaling import recorder


def verify_speed(bench: Bench) -> Iterator[Figure]:
    """Ours is the whole command, from file to verdict. A peer only steps its physics."""
    from scripts.benchmark.peers import PEERS, Drive

    race = bench.race
    ours = {
        "verify": Drive(lambda: referee("verify", race.file), race.car_frames),
        "run": Drive(recorder(bench), race.car_frames),
    }
    drives = ours | {name: prepare() for name, prepare in PEERS.items()}
    rates = dict.fromkeys(drives, 0.0)
    # They take turns, so that all meet the same load. The first turn loads code.
    for turn in range(1 + bench.repeats):
        for name, (run, car_frames) in drives.items():
            rate = car_frames / elapsed_s(run)
            rates[name] = max(rates[name], rate) if turn else 0.0
    for name in PEERS:
        yield Figure(name, rates[name], RATE)
    fastest = max(rates[name] for name in PEERS)
    yield Figure(f"referee verify, {race.car_frames:,} car-frames", rates["verify"], RATE)
    yield Figure("verify over the fastest peer", rates["verify"] / fastest, "times", at_least=10)
    yield Figure("referee run, with bots", rates["run"], RATE)
    yield Figure("run over the fastest peer", rates["run"] / fastest, "times", at_least=3)


def file_size(bench: Bench) -> Iterator[Figure]:
    race = bench.race
    size = race.file.stat().st_size / race.car_frames
    yield Figure(".race file, hashes included", size, "bytes per car-frame", at_most=3)
