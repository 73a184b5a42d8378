"""A live race on a real server while a crowd follows it, as its one remote driver feels it."""

import asyncio
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import httpx
import psutil
from websockets.asyncio.client import connect

from racereferee import DriverView, Inputs, Referee, RefusedError
from racereferee.domain.inputs import FRAMES_PER_SECOND
from scripts.benchmark.bench import Bench, Figure

_SPECTATORS, _CARS, _RACE_S = 200, 20, 20
_ARRIVING_FOR_S = 2
_REFEREE = [sys.executable, "-c", "import sys, racereferee.cli as cli; sys.exit(cli.main())"]

Follower = Callable[[httpx.AsyncClient, str, dict[str, str]], Coroutine[Any, Any, list[int]]]


class _Server(NamedTuple):
    url: str
    token: str
    process: psutil.Process


class _Followed(NamedTuple):
    shown_s: dict[int, float]
    """When the driver was shown each frame."""
    busy_percent: float
    got: list[list[int]]
    """For each spectator, the versions or the frames."""


def live_race(bench: Bench) -> Iterator[Figure]:
    referee = Referee(bench.folder / "live.db")
    with _serving(referee) as server, _on_the_other_cores():
        streamed = _followed_race(server, "streamed", bench.track, _events)
        yield from _pace("event streams", streamed)
        every_event = list(range(1, referee.version("streamed") + 1))
        whole = streamed.got.count(every_event)
        yield Figure("event streams that got every event", whole, "streams", at_least=_SPECTATORS)

        watched = _followed_race(server, "watched", bench.track, _pictures)
        yield from _pace("live pages", watched)
        rates = (FRAMES_PER_SECOND * (len(got) - 1) / (got[-1] - got[0]) for got in watched.got)
        yield Figure("live pages, pictures to the slowest", min(rates), "a second", at_least=12)


def _pace(crowd: str, followed: _Followed) -> Iterator[Figure]:
    """A frame is late by as much as it lags the clock more than the promptest one does."""
    answered = followed.shown_s
    first, last = min(answered), max(answered)
    due = (answered[last] - answered[first]) * FRAMES_PER_SECOND
    yield Figure(f"{crowd}, frames run of those due", 100 * (last - first) / due, "%", at_least=99)
    lags_ms = [1000 * (at_s - frame / FRAMES_PER_SECOND) for frame, at_s in answered.items()]
    late_ms = statistics.quantiles(lags_ms, n=20)[-1] - min(lags_ms)
    yield Figure(f"{crowd}, lateness, 95th percentile", late_ms, "ms", at_most=16)
    yield Figure(f"{crowd}, lateness, worst", max(lags_ms) - min(lags_ms), "ms")
    yield Figure(f"{crowd}, the server's use of its core", followed.busy_percent, "%")


@contextmanager
def _serving(referee: Referee) -> Iterator[_Server]:
    """With the limits that it ships with, on the benchmark's one core."""
    token = referee.tokens.new("Driver", "steward")["token"]
    command = [*_REFEREE, "serve", "--port", "0", "--store", str(referee.store)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            words = next(iter(server.stdout or ())).split()
            url = next(word for word in words if word.startswith("http")).rstrip(".")
            yield _Server(url, token, psutil.Process(server.pid))
        finally:
            server.terminate()


@contextmanager
def _on_the_other_cores() -> Iterator[None]:
    """The crowd stands for other people's machines. Where there is one core, it shares that."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    own = os.sched_getaffinity(0)
    with suppress(OSError):
        os.sched_setaffinity(0, set(range(os.cpu_count() or 1)) - own)
    try:
        yield
    finally:
        os.sched_setaffinity(0, own)


def _followed_race(server: _Server, race: str, track: str, follow: Follower) -> _Followed:
    url, token, _ = server
    shipped = track in Referee.catalogue("tracks").ids
    place = {"track": track} if shipped else {"track_toml": Referee.catalogue("tracks").show(track)}
    lobby = Referee.remote(url, token).new_lobby(id=race, bots=_CARS - 1, laps=5, **place)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:
        driving = apart.submit(_drive, lobby["url"], token)
        try:
            busy_percent, got = asyncio.run(_crowd(server, race, follow))
        except BaseException:
            # The driver would otherwise wait in its lobby for ever, and this with it.
            server.process.terminate()
            raise
        return _Followed(driving.result(), busy_percent, got)


def _drive(url: str, token: str) -> dict[int, float]:
    from examples.careful import drive

    answered: dict[int, float] = {}

    def timed(view: DriverView) -> Inputs:
        answered[view.frame] = time.perf_counter()
        return drive(view)

    with suppress(RefusedError):  # The steward stops the race.
        Referee.remote(url, token).drive(timed)
    # In the first second this process is still loading the track.
    return {frame: at_s for frame, at_s in answered.items() if frame >= FRAMES_PER_SECOND}


async def _crowd(server: _Server, race: str, follow: Follower) -> tuple[float, list[list[int]]]:
    """It arrives during the countdown, each from an address of its own, as through a proxy."""
    url, token, process = server
    steward, lobby = {"Authorization": f"Bearer {token}"}, f"/lobbies/{race}"
    unlimited = httpx.Limits(max_connections=None)
    async with httpx.AsyncClient(
        base_url=f"{url}/api", limits=unlimited, timeout=300, trust_env=False
    ) as client:

        async def until(holds: Callable[[dict[str, Any]], bool]) -> None:
            for _ in range(3000):
                if holds((await client.get(lobby)).json()):
                    return
                await asyncio.sleep(0.1)
            raise SystemExit("the live race did not start")

        await until(lambda now: any(driver["connected"] for driver in now["drivers"]))
        (await client.post(f"{lobby}/start", headers=steward)).raise_for_status()
        await until(lambda now: now["phase"] == "Countdown")
        await asyncio.sleep(1)
        following = []
        for number in range(_SPECTATORS):
            address = {"X-Forwarded-For": f"192.0.2.{number}"}
            following.append(asyncio.create_task(follow(client, race, address)))
            await asyncio.sleep(_ARRIVING_FOR_S / _SPECTATORS)
        process.cpu_percent()
        await asyncio.sleep(_RACE_S)
        busy_percent = process.cpu_percent()
        (await client.delete(lobby, headers=steward)).raise_for_status()
        return busy_percent, await asyncio.gather(*following)


async def _events(client: httpx.AsyncClient, race: str, headers: dict[str, str]) -> list[int]:
    async with client.stream("GET", f"/races/{race}/stream", headers=headers) as stream:
        stream.raise_for_status()
        return [int(line[4:]) async for line in stream.aiter_lines() if line.startswith("id: ")]


async def _pictures(client: httpx.AsyncClient, race: str, headers: dict[str, str]) -> list[int]:
    address = f"ws{str(client.base_url).removeprefix('http')}lobbies/{race}/watch"
    async with connect(address, additional_headers=headers, max_size=None, proxy=None) as socket:
        messages = [message async for message in socket]
    await asyncio.sleep(1)  # Nobody's reading is held up by another's parsing.
    return [one["frame"] for one in map(json.loads, messages) if one["type"] == "frame"]
