"""Fuzz targets for the games' packets, and for captures of them."""

import io
from collections.abc import Callable, Iterator
from functools import partial

from racereferee.files.packets.games import DECODERS
from racereferee.files.positions.pcap import read_pcap
from racereferee.replay.log.links import START, linked
from racereferee.replay.telemetry.packing import packed, unpacked
from tests.support.packets import EPOCH_MS, AccGame, AcServer, F1Game, Race, capture_of

_STEP_MS = 50


def packet_targets() -> dict[str, tuple[Callable[[bytes], object], list[bytes]]]:
    """Return each target's reader and its seeds, by name."""
    race = Race(cars=2, laps=1)
    f1, ac, acc = F1Game(race), AcServer(race), AccGame(race)
    last_ms = race.over_ms // 500 * 500
    events = {
        f1: [f1.event(last_ms, code, [1, 0]) for code in (b"COLL", b"PENA", b"FLBK", b"SCAR")],
        ac: [ac.collision(9, 0, 1), ac.connection(0, "Bo", 52), ac.car_info(0), ac.session(0)],
        acc: [acc.event(4, "", 0), acc.event(3, "DT", 1), *acc.answers(0, b"\1\4")],
    }
    targets, captures = {}, []
    for name, game in zip(DECODERS, events, strict=True):
        sent = [*game.opening(), *game.driving(last_ms - 1500, last_ms, hz=2)]
        sent += [*((last_ms, event) for event in events[game]), *game.ending()]
        seed = b"".join(len(one).to_bytes(2) + b"\2" + one for _, one in sent)
        targets[name] = (partial(_decode, name), [seed])
        captures += [capture_of(sent), capture_of(sent, "cooked 2", v6=True, pcapng=True)]
    return targets | {"pcap": (_read_capture, captures)}


def _read_capture(content: bytes) -> None:
    list(packed(read_pcap(io.BytesIO(content), "given.pcap")))


def _decode(game: str, content: bytes) -> None:
    """Decode datagrams twice, the second time after a restart. The log must take every part."""
    decoder, sessions = DECODERS[game](), {}
    for _ in range(2):
        for count, (datagram, now_ms) in enumerate(_datagrams(content)):
            decoder.feed(datagram, now_ms)
            decoder.requests(now_ms)
            for key, part, _ in decoder.take(now_ms) if count % 7 == 6 else ():
                sessions.setdefault(key, []).extend(packed(part) if part else ())
        decoder = DECODERS[game]()
        for parts in sessions.values():
            decoder.expect(unpacked(linked(START, parts)))


def _datagrams(content: bytes) -> Iterator[tuple[bytes, int]]:
    """Split the input. Before each datagram are its length, and the steps since the last."""
    at, now_ms = 0, EPOCH_MS
    while at + 3 <= len(content):
        end = at + 3 + int.from_bytes(content[at : at + 2])
        now_ms += _STEP_MS * content[at + 2]
        yield content[at + 3 : end], now_ms
        at = end
