"""Records a game until it is told to stop."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from racereferee.domain.errors import BadInputError
from racereferee.domain.setup.regulations import Regulations
from racereferee.files.packets.competizione import Competizione
from racereferee.files.packets.games import DECODERS
from racereferee.files.positions.accuracy import require_possible_error
from racereferee.listening.port import Address, Port, address_of, is_loopback, parse_address
from racereferee.listening.recorder import Recorder
from racereferee.races.ids import require_well_formed
from racereferee.replay.log.location import Location
from racereferee.replay.log.store import Store

_PORTS = {"ea-f1": 20_777, "ac": 12_000, "acc": 9000}
_MAX_PREFIX_LENGTH = 40
_MAX_PASSWORD_LENGTH = 200
_POLL_S = 0.02


def open_port(
    game: str,
    host: str,
    port: int | None,
    *,
    server: str | None,
    forward: str | None,
    clock: Callable[[], int],
) -> Port:
    """Open the port for a game. Competizione listens itself, so `host` and `port` are its own."""
    if game not in DECODERS:
        raise BadInputError(f"cannot record from {game!r}; choose from {', '.join(DECODERS)}")
    if server is not None and game != "ac":
        raise BadInputError("--server is only for --from ac")
    local = address_of(host, _PORTS[game] if port is None else port)
    sender, onward = (None if one is None else parse_address(one) for one in (server, forward))
    if game == "acc":
        sender, local = local, ("127.0.0.1" if is_loopback(local) else "0.0.0.0", 0)  # noqa: S104
    for other in filter(None, (sender, onward)):
        _require_reachable(local, other)
    if onward and onward == sender:
        raise BadInputError("--forward names the game itself; name the program that is to hear it")
    return Port(local, game=sender, forward=onward, decoder=DECODERS[game], clock=clock)


def _require_reachable(local: Address, other: Address) -> None:
    if is_loopback(local) and not is_loopback(other):
        raise BadInputError(f"{other[0]} cannot be reached from loopback; add --host 0.0.0.0")
    if other == local or (other[1] == local[1] and is_loopback(other) and not is_loopback(local)):
        raise BadInputError(f"port {other[1]} is the recorder's own; name the other program's")


def record(
    location: Location,
    port: Port,
    *,
    password: str,
    prefix: str,
    regulations: Regulations,
    report: Callable[[str], None],
    stop: threading.Event,
    accuracy_m: float | None,
) -> list[str]:
    """Record until `stop` is set or Ctrl-C is pressed. Return the ids of the races."""
    require_possible_error(accuracy_m)
    if prefix:
        require_well_formed(prefix)
    if len(prefix) > _MAX_PREFIX_LENGTH:
        raise BadInputError(f"--id can have at most {_MAX_PREFIX_LENGTH} characters here")
    if len(password) > _MAX_PASSWORD_LENGTH or not password.isprintable():
        raise BadInputError(f"a password has at most {_MAX_PASSWORD_LENGTH} printable characters")

    def work() -> list[str]:
        decoder = Competizione(password) if port.decoder is Competizione else port.decoder()
        with Recorder(store, decoder, prefix, regulations, report, accuracy_m) as recorder:
            report(f"Listening {port} for {decoder.kind}. Ctrl-C closes the races and stops.")
            _listen(port, recorder, stop)
        return recorder.races

    # The work has its own thread, so that Ctrl-C cannot strike in the middle of a commit.
    with Store(location, create=True) as store, ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        with suppress(KeyboardInterrupt):
            while not working.done():
                wait([working], 0.2)  # On Windows, Ctrl-C cannot end a wait with no limit.
        stop.set()
        return working.result()


def _listen(port: Port, recorder: Recorder, stop: threading.Event) -> None:
    stopping = False
    while not stopping:
        stopping, now_ms = stop.wait(_POLL_S), port.clock()
        for datagram, arrival_ms in port.arrivals():
            recorder.decoder.feed(datagram, arrival_ms)
        if recorder.decoder.refusal:
            raise BadInputError(f"{recorder.decoder.refusal}; check --password")
        recorder.tick(now_ms)
        port.send(recorder.decoder.requests(now_ms))
    port.send(recorder.decoder.farewell())
