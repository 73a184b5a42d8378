"""The sheets of an xlsx workbook as rows of text, so that they read like any other table."""

import datetime as dt
import warnings
import zipfile
from collections.abc import Iterator
from typing import BinaryIO

from racereferee.domain.errors import BadInputError
from racereferee.files.text import MEGABYTE

MAX_UNPACKED_BYTES = 128 * MEGABYTE
MAX_ROWS = 1_048_576
MAX_TAGS = 16_000_000
MAX_CELLS = 5_000_000
SIGNATURE_BYTES = 4
_MAX_COLUMNS = 256
_ZIP_SIGNATURE = b"PK\x03\x04"
_OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP_SIGNATURE, _OLD_EXCEL_SIGNATURE))


def sheets(file: BinaryIO, source: str) -> Iterator[list[list[str]]]:
    """Yield each visible sheet's rows. A formula gives the value that was saved with it."""
    import openpyxl  # Slow to import, and most tables are text.

    try:
        _require_within_limits(file, source)
        cells = 0
        with warnings.catch_warnings(action="ignore"):  # They are about styles, not values.
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                # Some writers state a wrong size, which would cut the table short.
                sheet.reset_dimensions()
                rows = []
                with warnings.catch_warnings(action="ignore"):
                    for row in sheet.iter_rows(values_only=True):
                        rows.append([_as_text(cell) for cell in row[:_MAX_COLUMNS]])
                        cells += len(row) or 1
                        if len(rows) > MAX_ROWS or cells > MAX_CELLS:
                            raise _too_large(source)
                yield rows
    except BadInputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise.
        raise BadInputError(
            f"{source}: this is not an xlsx workbook, or it is damaged; save it as xlsx or CSV"
        ) from error


def _require_within_limits(file: BinaryIO, source: str) -> None:
    """Refuse a workbook that is too large. It is unpacked, because a zip can state false sizes."""
    size = tags = cells = 0
    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile  # The others unpack all at once, and no xlsx has them.
            rows, member.file_size = 0, MAX_UNPACKED_BYTES * 2
            with archive.open(member) as part:
                while piece := part.read(MEGABYTE):
                    size, tags = size + len(piece), tags + piece.count(b"<")
                    rows += piece.count(b"<row")
                    cells += piece.count(b"<c") - piece.count(b"<co")
                    if (
                        size > MAX_UNPACKED_BYTES
                        or tags > MAX_TAGS
                        or rows > MAX_ROWS
                        or cells > MAX_CELLS
                    ):
                        raise _too_large(source)


def _too_large(source: str) -> BadInputError:
    return BadInputError(
        f"{source}: the workbook unpacks to over {MAX_UNPACKED_BYTES // MEGABYTE} MB, "
        f"{MAX_TAGS:,} tags, {MAX_CELLS:,} cells or {MAX_ROWS:,} rows in a sheet; save it as CSV"
    )


def _as_text(cell: object) -> str:
    """Return a cell as text. A time becomes `h:mm:ss.mmm`."""
    if isinstance(cell, dt.time):
        cell = dt.timedelta(
            hours=cell.hour, minutes=cell.minute, seconds=cell.second, microseconds=cell.microsecond
        )
    if isinstance(cell, dt.timedelta):
        total_ms = round(cell / dt.timedelta(milliseconds=1))
        minutes, ms = divmod(abs(total_ms), 60_000)
        return f"{'-' * (total_ms < 0)}{minutes // 60}:{minutes % 60:02}:{ms / 1000:06.3f}"
    if isinstance(cell, float):
        return f"{cell:.15g}"  # The digits that a spreadsheet shows.
    return "" if cell is None else str(cell)
