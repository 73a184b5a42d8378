"""Gives each reader a file that is past one of its limits, in a process that has 1 GB of memory.

    python -m scripts.bombs [--seconds 2] [--quick]

Exits with 1 unless each is refused, for that limit, within so many seconds of processor time.
"""

import argparse
import io
import os
import re
import resource
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from hashlib import sha256
from itertools import chain
from pathlib import Path

import msgpack
import zstandard

from racereferee.cli import main as referee
from racereferee.domain.setup.track import MAX_POINTS
from racereferee.files.timing.columns import MAX_ENTRY_ROWS
from racereferee.files.timing.version_1.rfactor import MAX_TAGS
from racereferee.files.toml import MAX_TOML_VALUES
from racereferee.files.trace import MAX_TRACE_ROWS
from racereferee.files.workbook import MAX_CELLS
from racereferee.replay.log.blocks import MAX_FRAMES
from racereferee.replay.racefile.format import MAGIC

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
    yield "JSON: nesting", IMPORT, "too deep", lambda: b'{"a":' * 400_000
    result = b'{"Type":"RACE","Result":['
    yield "JSON: cars", IMPORT, "cars", lambda: result + b"{}," * 400_000 + b"{}]}"
    yield "XML: tags", IMPORT, "tags", lambda: xml(b"<a/>" * 15 * MEGABYTE)
    yield "XML: nesting", IMPORT, "deep", lambda: xml(b"<a>" * 400_000 + b"</a>" * 400_000)
    deep = b"<!---->" + b"<a>" * 99 + b"</a>" * 99
    yield "XML: with a comment", IMPORT, "deep", lambda: xml(deep)
    yield "XML: cars", IMPORT, "cars", lambda: xml(b"<Driver/>" * 50_000)
    yield "CSV: rows", IMPORT, "rows", lambda: laps + b"A,1,90\n" * many
    yield "CSV: one row", IMPORT, "too long", lambda: laps + b"," * 60 * MEGABYTE
    drivers = b"".join(b"D%d,1,90\n" % number for number in range(MAX_ENTRY_ROWS - 1))
    yield "CSV: cars", IMPORT, "cars", lambda: laps + drivers
    yield "xlsx: false size", IMPORT, "unpacks", lambda: workbook(bytes(MEGABYTE), 300, 100)
    yield "xlsx: rows", IMPORT, "unpacks", lambda: workbook(b"<row></row>" * MEGABYTE, 2)
    yield "inputs: size", INPUTS, "at most", lambda: 33_000 * MEGABYTE
    line = b'{"type":"LineString","coordinates":['
    yield "GeoJSON: points", TRACK, "at most", lambda: line + b"[1,1]," * 490_000 + b"[2,2]]}"
    yield "TOML: values", TOML, "at most", lambda: b"a = [" + b"1," * 3 * MEGABYTE + b"]"
    yield "TOML: dotted key", TOML, "too deep", lambda: b"a." * MEGABYTE + b"a = 1"
    yield "TOML: nesting", TOML, "too deep", lambda: b"a = " + b"[" * MEGABYTE


def late_bombs() -> Iterator[Bomb]:
    """Yield files that are as large as they may be, and are valid until the very end."""
    yield ".race: last chunks", VERIFY, "more frames", lambda: long_tape(2000 * MEGABYTE)
    rows = MAX_ENTRY_ROWS - 3000
    laps = b"".join(b"D%d,%d,90\n" % (row % 64, row // 64 + 1) for row in range(rows))
    laps = b"driver,lap,time\n" + laps
    more = b"".join(b"E%d,1,90\n" % number for number in range(2900))
    yield "CSV: last cars", IMPORT, "cars", lambda: laps + more
    yield "CSV: last lap", IMPORT, "20,000", lambda: laps + b"A,20001,90\n"
    yield "CSV: last row", IMPORT, "too long", lambda: laps + b"," * MEGABYTE
    lap = b'{"DriverName":"%s","LapTime":90000},' % (b"A" * 100)
    result = b'{"Type":"RACE","Laps":[' + lap * 400_000 + b'{}],"Result":'
    yield "JSON: last cars", IMPORT, "cars", lambda: result + b"[" + b"{}," * 2000 + b"{}]}"
    yield "JSON: last nesting", IMPORT, "too deep", lambda: result + b"[" * 90_000
    chat = b'<Chat et="1.0">hello</Chat>\n' * (MAX_TAGS // 2 - 3000)
    yield "XML: last cars", IMPORT, "cars", lambda: xml(chat + b"<Driver></Driver>" * 2000)
    yield "XML: last nesting", IMPORT, "deep", lambda: xml(chat + b"<a>" * 100 + b"</a>" * 100)
    row = b"<row>" + b"<c><v>1</v></c>" * 10 + b"</row>"
    yield "xlsx: cells", IMPORT, "unpacks", lambda: sheet(row * (MAX_CELLS // 10 + 1))
    yield (
        "xlsx: empty cells",
        IMPORT,
        "unpacks",
        lambda: sheet(b"<row>%s</row>" % (b"<c/>" * 99) * 60_000),
    )
    yield "xlsx: empty rows", IMPORT, "unpacks", lambda: sheet(b"<row/>" * 2 * MEGABYTE)
    yield "xlsx: far cells", IMPORT, "unpacks", lambda: sheet(b'<row><c r="XFD1"/></row>' * 9000)
    header = b"frame,driver,steer,throttle,brake\n"
    yield (
        "inputs: frames",
        INPUTS,
        "at most",
        lambda: header + b"".join(b"%d,A,0,0,0\n" % frame for frame in range(MAX_FRAMES + 1)),
    )
    trace = ("screen", "bomb.csv")
    yield (
        "trace: rows",
        trace,
        "at most",
        lambda: b"time_ms,steer\n" + b"1000000,0.123456789,0,0\n" * (MAX_TRACE_ROWS + 1),
    )
    points = b"x,y\n" + b"".join(b"%d,0\n" % x_m for x_m in range(MAX_POINTS + 1))
    yield "track: points", ("run", "--track", "bomb.csv"), "at most", lambda: points
    values = b"a = [" + b"1," * (MAX_TOML_VALUES - 10) + b"]\nb = "
    yield "TOML: last nesting", TOML, "too deep", lambda: values + b"[" * 9000


def long_tape(size: int) -> bytes:
    return race(b"T", (b"\1\x78" + b"<" * 120).ljust(size // 999), 999)


def sheet(rows: bytes) -> bytes:
    """Return a real workbook, with these rows in its only sheet."""
    import openpyxl

    openpyxl.Workbook().save(empty := io.BytesIO())
    with (
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        zipfile.ZipFile(empty) as parts,
    ):
        for name in parts.namelist():
            filled = re.sub(
                b"<sheetData ?/>|<sheetData></sheetData>",
                b"<sheetData>@</sheetData>",
                parts.read(name),
            )
            book.writestr(name, filled.replace(b">@<", b">%s<" % rows))
    return file.getvalue()


def refusal(command: tuple[str, ...]) -> tuple[int, str, float]:
    """Run a command. Return its status, its message, and the processor time that it took."""
    if not (child := os.fork()):
        resource.setrlimit(resource.RLIMIT_AS, (1000 * MEGABYTE, 1000 * MEGABYTE))
        status = 1
        try:
            with Path("said").open("w") as sys.stderr:
                sys.stdout = sys.stderr
                status = referee(command)
        finally:
            os._exit(status)
    _, status, used = os.wait4(child, 0)
    seconds = used.ru_utime + used.ru_stime
    return os.waitstatus_to_exitcode(status), Path("said").read_text(), seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--quick", action="store_true", help="leave out the largest files")
    options = parser.parse_args()
    most_s, failures = options.seconds, 0
    os.environ.pop("REFEREE_STORE", None)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, command, words, make in chain(bombs(), () if options.quick else late_bombs()):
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
