"""The UDP port on which a game is heard. It stamps each datagram on arrival and passes it on."""

import ipaddress
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, Self

from racereferee.domain.errors import BadInputError
from racereferee.files.packets.decoder import Decoder

Address = tuple[str, int]

_BUFFER_BYTES = 4 * 2**20
_MAX_DATAGRAM_BYTES = 4096
_MAX_WAITING = 100_000
"""Minutes of any game's datagrams. Beyond that, the oldest are dropped."""
_WAKE_S = 0.1


def address_of(host: str, port: int) -> Address:
    """Look up an IPv4 address, as none of the games speaks IPv6."""
    if not 0 <= port <= 65_535:
        raise BadInputError(f"a port is a number up to 65535, not {port}")
    try:
        return socket.gethostbyname(host), port
    except (OSError, ValueError, TypeError):
        raise BadInputError(f"{host!r} is no IPv4 address, and no host's name") from None


def parse_address(text: str) -> Address:
    """Read `HOST:PORT`, or a port on this machine."""
    host, _, port = text.rpartition(":")
    if not (port.isdecimal() and len(port) <= 5 and int(port)):
        raise BadInputError(f"{text!r} is no address; write a port, or HOST:PORT")
    return address_of(host or "127.0.0.1", int(port))


def is_loopback(address: Address) -> bool:
    return ipaddress.ip_address(address[0]).is_loopback


def steady_clock() -> Callable[[], int]:
    """Return a clock in ms since 1970 that is fine on Windows too, and is never set back."""
    zero_s = time.time() - time.perf_counter()
    return lambda: round(1000 * (zero_s + time.perf_counter()))


class Port:
    """Receives in a thread of its own, so that slow work delays no time stamp and no forwarding.

    With a `game`, only that host is heard. Without, requests go to whoever last sent a datagram
    like the game's. Commands are relayed to the game, but only from `forward`'s host.
    """

    def __init__(
        self,
        local: Address,
        *,
        game: Address | None,
        forward: Address | None,
        decoder: type[Decoder[Any]],
        clock: Callable[[], int],
    ) -> None:
        self._game, self._forward, self._game_is_given = game, forward, game is not None
        self.decoder, self.clock = decoder, clock
        self._waiting = deque[tuple[bytes, int]](maxlen=_MAX_WAITING)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._receive, daemon=True)
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.bind(local)
        except OSError as error:
            self._socket.close()
            raise BadInputError(
                f"cannot listen on {local[0]}:{local[1]}: {error.strerror}"
            ) from None
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
        self._socket.settimeout(_WAKE_S)

    def __str__(self) -> str:
        here = "on {}:{}".format(*self._socket.getsockname())
        return (
            "{} to {}:{}".format(here, *self._game) if self._game_is_given and self._game else here
        )

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join()
        self._socket.close()

    def arrivals(self) -> Iterator[tuple[bytes, int]]:
        """Yield the datagrams that are waiting, each with its time of arrival."""
        for _ in range(len(self._waiting)):
            yield self._waiting.popleft()

    def send(self, datagrams: Iterable[bytes]) -> None:
        """Send to the game, if it is known where that is."""
        for datagram in datagrams:
            self._send(datagram, self._game)

    def _send(self, datagram: bytes, to: Address | None) -> None:
        if to:
            with suppress(OSError):  # Any datagram can be lost.
                self._socket.sendto(datagram, to)

    def _receive(self) -> None:
        while not self._closing.is_set():
            try:
                datagram, sender = self._socket.recvfrom(_MAX_DATAGRAM_BYTES)
            except OSError:
                # Besides timeouts: Windows reports here that nobody took what was sent earlier.
                continue
            if self.decoder.is_command(datagram):
                if self._forward and sender[0] == self._forward[0]:
                    self.send([datagram])
            elif not self._game_is_given or (self._game and sender[0] == self._game[0]):
                if self.decoder.recognises(datagram):
                    self._waiting.append((datagram, self.clock()))
                    self._game = self._game if self._game_is_given else sender
                self._send(datagram, self._forward)
