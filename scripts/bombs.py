"""Gives each reader a file that is past one of its limits, in a process that has 1 GB of memory.

    python -m scripts.bombs [--seconds 2]

Exits with 1 unless each is refused, for that limit, within so many seconds of processor time.
"""

import argparse
import io
import os
import resource
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from hashlib import sha256
from pathlib import Path

import msgpack
import zstandard

from racereferee.cli import main as referee
from racereferee.replay.race_file import MAGIC

MEGABYTE = 1_000_000
VERIFY, IMPORT = ("verify", "bomb.race"), ("import", "bomb")
TRACK, TOML = ("run", "--track", "bomb.json"), ("run", "--track", "bomb.toml")
INPUTS = ("run", "--inputs", "bomb.csv")

Bomb = tuple[str, tuple[str, ...], str, Callable[[], bytes | int]]
"""Its name, the command, words of the refusal, and its content or the size of a sparse file."""


def race(kind: bytes, payload: bytes, chunks: int = 1) -> bytes:
    whole = MAGIC + b"\1\0" + (kind + len(payload).to_bytes(4, "little") + payload) * chunks
    return whole + sha256(whole).digest()


def events(pairs: list[tuple[str, bytes]], chunks: int = 1) -> bytes:
    return race(b"E", zstandard.compress(msgpack.packb(pairs)), chunks)


def registration(body: bytes) -> bytes:
    return events([("race.registered.v1", body)])


def workbook(piece: bytes, pieces: int, stated_bytes: int | None = None) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        with book.open("[Content_Types].xml", "w") as part:
            for _ in range(pieces):
                part.write(piece)
        book.filelist[0].file_size = stated_bytes or book.filelist[0].file_size
    return file.getvalue()


def xml(body: bytes) -> bytes:
    return b"<rFactorXML><RaceResults><Race>" + body + b"</Race></RaceResults></rFactorXML>"


def bombs() -> Iterator[Bomb]:
    laps, many = b"driver,lap,time\n", 8 * MEGABYTE
    maps = b"\xdd" + many.to_bytes(4) + b"\x80" * many
    wide = b"\xdc\x00\x7a" + (b"\xdc\xff\xff" + b"\x80" * 0xFFFF) * 0x7A
    yield ".race: size", VERIFY, "2 GiB", lambda: 3000 * MEGABYTE
    yield ".race: zstd", VERIFY, "limit", lambda: race(b"E", zstandard.compress(bytes(9 * many)))
    yield ".race: stream", VERIFY, "more events", lambda: events([("a", bytes(many))], 4000)
    yield ".race: events", VERIFY, "more events", lambda: events([("", b"")] * MEGABYTE, 5)
    yield ".race: chunks", VERIFY, "more chunks", lambda: race(b"T", b"", MEGABYTE)
    yield ".race: frames", VERIFY, "more frames", lambda: race(b"T", b"\1\x78" + b"<" * 120, 999)
    yield ".race: long list", VERIFY, "malformed", lambda: registration(maps)
    yield ".race: parts", VERIFY, "parts", lambda: registration(wide)
    yield ".race: nesting", VERIFY, "malformed", lambda: registration(b"\x91" * many)
    yield "result: size", IMPORT, "at most 64", lambda: 3000 * MEGABYTE
    yield "JSON: values", IMPORT, "at most", lambda: b'{"Result":[' + b"{}," * 20 * MEGABYTE
    yield "JSON: nesting", IMPORT, "too deep", lambda: b'{"a":' * 900_000
    result = b'{"Type":"RACE","Result":['
    yield "JSON: cars", IMPORT, "cars", lambda: result + b"{}," * 900_000 + b"{}]}"
    yield "XML: tags", IMPORT, "tags", lambda: xml(b"<a/>" * 15 * MEGABYTE)
    yield "XML: nesting", IMPORT, "deep", lambda: xml(b"<Name>" * 100_000)
    yield "XML: cars", IMPORT, "cars", lambda: xml(b"<Driver/>" * 50_000)
    yield "CSV: rows", IMPORT, "rows", lambda: laps + b"A,1,90\n" * many
    yield "CSV: one row", IMPORT, "too long", lambda: laps + b"," * 60 * MEGABYTE
    drivers = b"".join(b"D%d,1,90\n" % number for number in range(900_000))
    yield "CSV: cars", IMPORT, "cars", lambda: laps + drivers
    yield "xlsx: false size", IMPORT, "unpacks", lambda: workbook(bytes(MEGABYTE), 300, 100)
    yield "xlsx: rows", IMPORT, "unpacks", lambda: workbook(b"<row></row>" * MEGABYTE, 2)
    yield "inputs: size", INPUTS, "at most", lambda: 33_000 * MEGABYTE
    line = b'{"type":"LineString","coordinates":['
    yield "GeoJSON: points", TRACK, "at most", lambda: line + b"[1,1]," * 900_000 + b"[2,2]]}"
    yield "TOML: values", TOML, "at most", lambda: b"a = [" + b"1," * 3 * MEGABYTE + b"]"
    yield "TOML: dotted key", TOML, "too deep", lambda: b"a." * MEGABYTE + b"a = 1"
    yield "TOML: nesting", TOML, "too deep", lambda: b"a = " + b"[" * MEGABYTE


def refusal(command: tuple[str, ...]) -> tuple[int, str, float]:
    """The command's status, its message, and the processor time that it took."""
    if not (child := os.fork()):
        resource.setrlimit(resource.RLIMIT_AS, (1000 * MEGABYTE, 1000 * MEGABYTE))
        status = 1
        try:
            with Path("said").open("w") as sys.stderr:
                status = referee(command)
        finally:
            os._exit(status)
    _, status, used = os.wait4(child, 0)
    seconds = used.ru_utime + used.ru_stime
    return os.waitstatus_to_exitcode(status), Path("said").read_text(), seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=2)
    most_s, failures = parser.parse_args().seconds, 0
    os.environ.pop("REFEREE_STORE", None)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, command, words, make in bombs():
            with Path(command[-1]).open("wb") as file:
                if isinstance(content := make(), int):
                    file.write(MAGIC + b"\1\0" if command is VERIFY else b"")
                    file.truncate(content)
                else:
                    file.write(content)
            del content
            status, said, seconds = refusal(command)
            refused = status == 2 and words in said
            outcome = "refused" if refused else f"NOT REFUSED: status {status}, {said[:200]!r}"
            print(f"{name:20} {seconds:5.2f} s  {outcome}", flush=True)
            failures += not refused or seconds > most_s
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
