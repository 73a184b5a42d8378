"""The one place where a user's file becomes bytes, and bytes become text."""

import codecs
import io
import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from racereferee.domain.errors import BadInputError

MEGABYTE = 1_000_000

# UTF-32 comes first, because its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_SNIFFED_BYTES = 4096
_STRAYS = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}


def read_bytes(path: Path, max_bytes: int) -> bytes:
    """The whole of a file or pipe that is neither empty nor larger than `max_bytes`."""
    with open_bytes(path, max_bytes, max_bytes) as file:
        return file.read()


def open_bytes(path: Path, max_bytes: int, max_piped_bytes: int) -> BinaryIO:
    """As `read_bytes`, for a caller that reads a little at a time. A pipe is held in memory."""
    try:
        with ExitStack() as unless_returned:
            file: BinaryIO = unless_returned.enter_context(path.open("rb"))
            size = os.fstat(file.fileno()).st_size if path.is_file() else 0
            if not size:
                max_bytes, piped = max_piped_bytes, io.BytesIO()
                while piped.tell() <= max_bytes and (chunk := file.read(MEGABYTE)):
                    size += piped.write(chunk)
                file.close()
                file = piped
                file.seek(0)
            if size > max_bytes:
                limit = f"{max_bytes / MEGABYTE:,g} MB"
                raise BadInputError(f"{path}: a file of this kind can be at most {limit}")
            if not size:
                raise BadInputError(f"{path}: the file is empty")
            unless_returned.pop_all()
            return file
    except FileNotFoundError:
        raise BadInputError(f"{path}: there is no such file; check the path") from None
    except IsADirectoryError:
        raise BadInputError(f"{path}: this is a folder; name a file in it") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise BadInputError(f"{path}: cannot be read: {cause}") from None


def read_text(path: Path, max_bytes: int) -> str:
    return decode(read_bytes(path, max_bytes), str(path))


def decode(content: bytes, source: str, encoding: str | None = None) -> str:
    """`content` as text whose lines end in a line feed. Errors call it `source`."""
    return text_stream(io.BytesIO(content), source, encoding, newline=None).read()


def text_stream(
    file: BinaryIO, source: str, encoding: str | None = None, *, newline: str | None = ""
) -> TextIO:
    """Return `file` as text that is decoded line by line. With no `encoding`, it is detected."""
    if encoding is not None:
        return _checked_stream(file, source, codec_name(encoding), newline)
    file.seek(0)
    for encoding in _possible_encodings(file.read(_SNIFFED_BYTES)):
        file.seek(0)
        pieces = codecs.iterdecode(iter(lambda: file.read(MEGABYTE), b""), encoding)
        try:
            is_text = not any("\0" in piece for piece in pieces)
        except UnicodeError:
            continue
        if is_text:
            file.seek(0)
            return io.TextIOWrapper(file, encoding, newline=newline)
    raise BadInputError(f"{source}: this is not text, or it is cut off; save it again as UTF-8")


def codec_name(encoding: str) -> str:
    """Return Python's name for `encoding`. UTF-8 may begin with a byte order mark."""
    try:
        name = codecs.lookup(io.TextIOWrapper(io.BytesIO(), encoding).encoding).name
    except (LookupError, ValueError):
        raise BadInputError(
            f"there is no encoding {encoding[:40]!r}; name one such as utf-8 or windows-1250"
        ) from None
    return "utf-8-sig" if name == "utf-8" else name


def _checked_stream(file: BinaryIO, source: str, encoding: str, newline: str | None) -> TextIO:
    file.seek(0)
    pieces = codecs.iterdecode(iter(lambda: file.read(MEGABYTE), b""), encoding)
    with suppress(UnicodeError):
        if not any("\0" in piece for piece in pieces):
            file.seek(0)
            return io.TextIOWrapper(file, encoding, newline=newline)
    raise BadInputError(f"{source}: this is not {encoding} text; name its true encoding")


def decode_leniently(content: bytes) -> str:
    """For files that games write: a byte that is not UTF-8 is Windows-1252, even beside UTF-8."""
    encoding = _possible_encodings(content)[0]
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    text = io.TextIOWrapper(io.BytesIO(content), encoding, errors).read()
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.translate(_STRAYS)
    return text


def _possible_encodings(content: bytes) -> tuple[str, ...]:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if content.startswith(mark):
            return (encoding,)
    # With no mark, UTF-16 shows in the zero byte beside each digit and separator.
    start = content[:_SNIFFED_BYTES]
    even_zeros, odd_zeros = start[0::2].count(0), start[1::2].count(0)
    if max(even_zeros, odd_zeros) > len(start) / 8:
        return ("utf-16-le" if odd_zeros > even_zeros else "utf-16-be",)
    return ("utf-8", "cp1252")
