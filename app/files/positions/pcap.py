"""A packet capture, as Wireshark and tcpdump write it, of a game that `record` can listen to."""

import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.files.packets.decoder import Decoder
from racereferee.files.packets.games import DECODERS
from racereferee.replay.telemetry.recording import MAX_SAMPLES, Recording

_PCAP_MAGICS = (b"\xa1\xb2\xc3\xd4", b"\xa1\xb2\x3c\x4d", b"\xd4\xc3\xb2\xa1", b"\x4d\x3c\xb2\xa1")
_PCAPNG_MAGIC = b"\n\r\r\n"
_MAX_BLOCK_BYTES = 2**24
_MAX_FLOWS = 256
_TAKE_EVERY = 5000
"""In datagrams."""
_OTHERS_NAMED = 8

Flow = tuple[bytes, int, bytes, int]
"""The address and port of the sender, and those of the receiver."""


def is_pcap(start: bytes) -> bool:
    return start.startswith((*_PCAP_MAGICS, _PCAPNG_MAGIC))


def read_pcap(stream: BinaryIO, name: str) -> Recording:
    """Return the longest race in a capture, or its longest session if it has no race."""
    warnings: list[str] = []
    listeners: dict[tuple[Flow, type], _Listener] = {}
    arrival_ms = 0
    for count, (arrival_ms, flow, datagram) in enumerate(_datagrams(stream, name, warnings), 1):
        for decoder in DECODERS.values():
            if decoder.recognises(datagram):
                if (flow, decoder) not in listeners:
                    _make_room(listeners)
                    listeners[flow, decoder] = _Listener(decoder())
                listeners[flow, decoder].feed(datagram, arrival_ms)
        if count % _TAKE_EVERY == 0:
            _take(listeners, arrival_ms, name)
    _take(listeners, arrival_ms, name)
    sessions = [
        (Recording.joined(parts), listener.decoder)
        for listener in listeners.values()
        for parts in listener.sessions
    ]
    if not sessions:
        problems = [one.decoder.problem for one in listeners.values() if one.decoder.problem]
        if damaged := sum(one.decoder.damaged for one in listeners.values()):
            problems.append(f"{damaged} packets that start like a game's were cut off or damaged")
        games = ", ".join(decoder.kind for decoder in DECODERS.values())
        refusal = f"{name} holds no positions in UDP packets of these games: {games}"
        raise BadInputError("; ".join([refusal, *problems[:1], *warnings]))
    sessions.sort(key=lambda one: (not one[0].known_source.session.is_race, -_span_ms(one[0])))
    (recording, chosen), *others = sessions
    if chosen.damaged:
        warnings.append(f"{name}: skipped {chosen.damaged} packets that were cut off or damaged")
    if others:
        named = "; ".join(_described(other) for other, _ in others[:_OTHERS_NAMED])
        choice = f"Read: {_described(recording)}. Not read: {named}"
        warnings.append(f"{name} holds {len(sessions)} sessions. {choice}")
    return attrs.evolve(recording, warnings=(*recording.warnings, *warnings))


class _Listener:
    """The sessions that one decoder finds in one flow."""

    def __init__(self, decoder: Decoder[Any]) -> None:
        self.decoder = decoder
        self.sessions: list[list[Recording]] = []
        self.read = self.samples = 0
        self._open: dict[str, list[Recording]] = {}

    def feed(self, datagram: bytes, arrival_ms: int) -> None:
        self.decoder.feed(datagram, arrival_ms)
        self.read += 1

    def take(self, now_ms: int) -> None:
        for key, part, ended in self.decoder.take(now_ms):
            if part:
                if key not in self._open:
                    self.sessions.append(self._open.setdefault(key, []))
                self._open[key].append(part)
                self.samples += sum(len(own.time_ms) for own in part.samples.values())
            if ended:
                del self._open[key]


def _take(listeners: dict[tuple[Flow, type], _Listener], now_ms: int, name: str) -> None:
    for listener in listeners.values():
        listener.take(now_ms)
    if sum(listener.samples for listener in listeners.values()) > MAX_SAMPLES:
        raise BadInputError(f"{name} holds over {MAX_SAMPLES:,} positions; cut it to one session")


def _make_room(listeners: dict[tuple[Flow, type], _Listener]) -> None:
    """Forget the least likely flow. Other programs' packets can start like a game's."""
    if len(listeners) >= _MAX_FLOWS:
        del listeners[min(listeners, key=lambda key: (listeners[key].samples, listeners[key].read))]


def _span_ms(recording: Recording) -> int:
    times = [own.time_ms for own in recording.samples.values() if len(own.time_ms)]
    return max((int(own[-1] - own[0]) for own in times), default=0)


def _described(recording: Recording) -> str:
    source = recording.known_source
    venue = f" at {source.venue}" if source.venue else ""
    return f"{source.kind} {source.session}{venue}, {_span_ms(recording) // 1000} s"


class _Blocks:
    """A stream that refuses a block whose length cannot be true, which dpkt would try to read."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._start = stream.read(len(_PCAPNG_MAGIC))
        self.is_pcapng = self._start == _PCAPNG_MAGIC

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _MAX_BLOCK_BYTES:
            raise ValueError("a block has an impossible length")
        start, self._start = self._start, b""
        block = start + self._stream.read(size - len(start))
        if 0 < len(block) < size:
            raise ValueError("it is cut off")
        return block


def _datagrams(
    stream: BinaryIO, name: str, warnings: list[str]
) -> Iterator[tuple[int, Flow, bytes]]:
    """Yield each UDP datagram with its arrival time and flow, as far as the file can be read."""
    import dpkt

    def raw(frame: bytes) -> Any:
        return {4: dpkt.ip.IP, 6: dpkt.ip6.IP6}[frame[0] >> 4](frame)

    links: dict[int, Callable[[bytes], Any]] = {
        1: lambda frame: dpkt.ethernet.Ethernet(frame).data,
        113: lambda frame: dpkt.sll.SLL(frame).data,
        276: lambda frame: dpkt.sll2.SLL2(frame).data,
        **dict.fromkeys((0, 108), lambda frame: raw(frame[4:])),
        **dict.fromkeys((12, 14, 101, 228, 229), raw),
    }
    # On damaged bytes, dpkt raises more than its own error.
    damage = (dpkt.Error, struct.error, ValueError, LookupError, AttributeError, RecursionError)
    blocks, read = _Blocks(stream), 0
    try:
        reader = (dpkt.pcapng if blocks.is_pcapng else dpkt.pcap).Reader(blocks)
        if (link := reader.datalink()) not in links:
            raise BadInputError(
                f"{name} has link type {link}; capture on an Ethernet or loopback interface"
            )
        # A pcapng file can hold several interfaces, and dpkt tells only the first one's type.
        unwrappers = dict.fromkeys([links[link], *(links.values() if blocks.is_pcapng else ())])
        for time_s, frame in reader:
            read += 1
            for unwrap in unwrappers:
                with suppress(*damage):
                    if isinstance(ip := unwrap(frame), dpkt.ip.IP | dpkt.ip6.IP6):
                        if isinstance(udp := ip.data, dpkt.udp.UDP):
                            flow = (ip.src, udp.sport, ip.dst, udp.dport)
                            yield round(1000 * time_s) % 2**48, flow, bytes(udp.data)
                        break
    except damage as error:
        if not read:
            raise BadInputError(f"{name} is a damaged packet capture: {error}") from None
        warnings.append(f"{name} is damaged after packet {read}, so the rest was not read")
