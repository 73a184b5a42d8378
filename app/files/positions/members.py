"""The files of a recording: one file, or all that a folder or an archive holds."""

import gzip
import hashlib
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, BinaryIO, TextIO, cast

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.files.given import Upload
from racereferee.files.text import (
    MEGABYTE,
    NothingToReadError,
    as_text,
    codec_name,
    detect_encoding,
    open_bytes,
    text_stream,
)
from racereferee.replay.telemetry.recording import MAX_SAMPLES

MAX_FILES = 10_000
MAX_BYTES = 300 * MEGABYTE
"""Of all that is unpacked, and of all the text that is read."""
MAX_LINES = MAX_SAMPLES
MAX_STREAM_BYTES = 8000 * MEGABYTE
"""Of a capture on disk, which is never held whole."""
_MAX_DEPTH = 3
_START_BYTES = 16_384
_WORKBOOK = re.compile(rb"\[Content_Types\]\.xml|_rels/|docProps/|xl/")
_ZIP, _ZIP_ENTRY = b"PK\x03\x04", b"PK\x01\x02"
_COMPRESSED = (b"\x1f\x8b", b"\xfd7zXZ\0")
_DAMAGE = (
    *(tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(OSError, EOFError, ValueError, RuntimeError, OverflowError, MemoryError),
)


@attrs.frozen(slots=False, eq=False)
class Member:
    """One file. What is on disk is read only when it is wanted."""

    name: str
    held: Path | bytes
    encoding: str | None = None
    archive: "Member | None" = None

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name.replace("\\", "/"))

    @property
    def size(self) -> int:
        return len(self.held) if isinstance(self.held, bytes) else self.held.stat().st_size

    @property
    def origin(self) -> "Member":
        """The file that the user has: this one, or the archive that it came out of."""
        return self.archive or self

    def open(self) -> BinaryIO:
        if isinstance(self.held, bytes):
            return io.BytesIO(self.held)
        return open_bytes(self.held, MAX_STREAM_BYTES, 0)

    def content(self) -> BinaryIO:
        with self.open() as file:
            return io.BytesIO(file.read(min(self.size, MAX_BYTES)))

    def text(self) -> TextIO:
        return text_stream(self.content(), self.name, self.encoding, newline=None)

    def sha256(self) -> str:
        with self.open() as file:
            return hashlib.file_digest(cast(io.BufferedReader, file), "sha256").hexdigest()

    @cached_property
    def start(self) -> bytes:
        with self.open() as file:
            return file.read(_START_BYTES)

    @property
    def is_archive(self) -> bool:
        if self.start.startswith(_ZIP):
            return not self.is_workbook
        is_tar = self.start[257:263] in (b"ustar\0", b"ustar ") and b"\0" in self.start[:100]
        return is_tar or self.start.startswith(_COMPRESSED)

    @cached_property
    def is_workbook(self) -> bool:
        if not self.start.startswith(_ZIP):
            return False
        if _WORKBOOK.match(self.start, 30):
            return True
        if (file := self.content()).read().count(_ZIP_ENTRY) <= MAX_FILES:
            with suppress(*_DAMAGE), zipfile.ZipFile(file) as archive:
                return "xl/workbook.xml" in archive.namelist()
        return False

    @cached_property
    def likely_encoding(self) -> str:
        """The one that was given, or else the one that the start alone suggests."""
        return codec_name(self.encoding or detect_encoding(io.BytesIO(self.start)))

    @cached_property
    def head(self) -> str:
        """The start as text, by which its format is told."""
        try:
            return as_text(io.BytesIO(self.start), self.likely_encoding, "replace").read().lstrip()
        except UnicodeError:
            return ""


def members_of(file: Path | Upload, encoding: str | None) -> list[Member]:
    """Return each file that is not empty or hidden, with archives unpacked in memory."""
    return list(unpacked(*files_in(file, encoding)))


def files_in(file: Path | Upload, encoding: str | None) -> list[Member]:
    """Return a folder's files that are not hidden, or else the one file."""
    if isinstance(file, Upload):
        return [Member(file.name, file.content, encoding)]
    if not file.is_dir():
        return [Member(file.name, file, encoding)] if file.is_file() else []
    paths = sorted(islice(file.rglob("*"), MAX_FILES + 1))
    if len(paths) > MAX_FILES:
        raise too_large(str(file))
    named = [(path.relative_to(file).as_posix(), path) for path in paths if path.is_file()]
    return [Member(name, path, encoding) for name, path in named if not _is_hidden(name)]


def unpacked(*files: Member, everything: bool = False) -> Iterator[Member]:
    """Yield files, with each archive's in its place. Only `everything` has empty ones and xlsx."""
    unpacker = _Unpacker()
    for member in (inner for one in files for inner in unpacker.members(one, 0)):
        if everything or (member.size and not member.is_workbook):
            yield member


def require_modest_size(members: list[Member]) -> None:
    if (size := sum(member.size for member in members)) > MAX_BYTES:
        raise too_large(members[0].origin.name)
    if size > 2 * MAX_LINES and sum(map(_lines, members)) > MAX_LINES:
        name = members[0].origin.name
        raise BadInputError(f"{name}: a recording can have at most {MAX_LINES:,} lines")


def _lines(member: Member) -> int:
    return max(map(member.content().read().count, b"\r\n"))


@attrs.define
class _Unpacker:
    """Unpacks archives within one allowance for all of them."""

    files: int = 0
    size: int = 0

    def members(self, one: Member, depth: int) -> Iterator[Member]:
        if not one.size or not one.is_archive:
            yield one
            return
        if one.start.startswith(_ZIP):
            parts = self._zip(one)
        else:
            parts = self._compressed(one) if one.start.startswith(_COMPRESSED) else self._tar(one)
        if depth > _MAX_DEPTH:
            raise BadInputError(f"{one.name}: there are too many archives inside each other")
        try:
            for name, content in parts:
                if not _is_hidden(name):
                    inner = Member(name, content, one.encoding, one.origin)
                    yield from self.members(inner, depth + 1)
        except _DAMAGE as error:
            raise NothingToReadError(
                f"{one.name}: this archive is damaged or cut off ({str(error)[:100]})"
            ) from None

    def _zip(self, one: Member) -> Iterator[tuple[str, bytes]]:
        require_modest_size([one])
        # The entries are counted first, since the list of them could itself fill the memory.
        self._spend(one, (file := one.content()).read().count(_ZIP_ENTRY), 0)
        with zipfile.ZipFile(file) as archive:
            entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
            self._spend(one, 0, sum(entry.file_size for entry in entries))
            for entry in entries:
                # The other methods unpack all at once, whatever size is stated.
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise BadInputError(f"{one.name}: zip it again with the usual method, deflate")
                with archive.open(entry) as part:
                    yield f"{one.name}/{entry.filename}", part.read(entry.file_size)

    def _tar(self, one: Member) -> Iterator[tuple[str, bytes]]:
        # Its bytes were counted as it was unpacked, and they are held twice only for a moment.
        self._spend(one, 0, 0 if one.archive else one.size)
        with one.open() as file, tarfile.open(fileobj=file, mode="r:") as archive:
            for entry in archive:
                self._spend(one, 1, 0)
                if entry.isfile() and not entry.issparse() and (part := archive.extractfile(entry)):
                    yield f"{one.name}/{entry.name.removeprefix('./')}", part.read()
            file.seek(archive.offset)
            if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise EOFError("its end is missing")

    def _compressed(self, one: Member) -> Iterator[tuple[str, bytes]]:
        content = io.BytesIO()
        with one.open() as file:
            stream: IO[bytes] | gzip.GzipFile
            stream = gzip.open(file) if one.start[0] == 0x1F else lzma.open(file)  # noqa: SIM115
            while piece := stream.read(MEGABYTE):
                self._spend(one, 0, content.write(piece))
        yield re.sub(r"\.(gz|xz)$", "", one.name), content.getvalue()

    def _spend(self, one: Member, files: int, size: int) -> None:
        self.files, self.size = self.files + files, self.size + size
        if self.files > MAX_FILES or self.size > MAX_BYTES:
            raise too_large(one.origin.name)


def _is_hidden(name: str) -> bool:
    """Windows marks its own two files as hidden, and that mark is lost in an archive."""
    return bool(re.search(r"(^|/)(\.[^./]|__MACOSX/|(?i:thumbs\.db|desktop\.ini)$)", name))


def too_large(name: str) -> BadInputError:
    return BadInputError(
        f"{name}: a recording, a folder or an archive can have at most {MAX_FILES:,} files, and "
        f"{MAX_BYTES // MEGABYTE} MB when unpacked; give less at a time"
    )
