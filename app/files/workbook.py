"""The sheets of an xlsx workbook as rows of text, so that they read like any other table."""

import datetime as dt
import io
import warnings
import zipfile
from collections.abc import Iterator

from racereferee.domain.errors import BadInputError
from racereferee.files.text import MEGABYTE

MAX_UNPACKED_BYTES = 256 * MEGABYTE
MAX_ROWS = 1_048_576
_MAX_COLUMNS = 256
_ZIP_SIGNATURE = b"PK\x03\x04"
_OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP_SIGNATURE, _OLD_EXCEL_SIGNATURE))


def sheets(content: bytes, source: str) -> Iterator[list[list[str]]]:
    """Each visible sheet's rows. A formula gives the value that was saved with it."""
    import openpyxl  # Slow to import, and most tables are text.

    try:
        _require_modest_size(content, source)
        with warnings.catch_warnings(action="ignore"):  # They are about styles, not values.
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                # Some writers state a wrong size, which would cut the table short.
                sheet.reset_dimensions()
                rows = []
                with warnings.catch_warnings(action="ignore"):
                    for row in sheet.iter_rows(values_only=True):
                        rows.append([_as_text(cell) for cell in row[:_MAX_COLUMNS]])
                        if len(rows) > MAX_ROWS:
                            raise BadInputError(f"{source}: a sheet has over {MAX_ROWS:,} rows")
                yield rows
    except BadInputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise.
        raise BadInputError(
            f"{source}: this is not an xlsx workbook, or it is damaged; save it as xlsx or CSV"
        ) from error


def _require_modest_size(content: bytes, source: str) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            limit = f"{MAX_UNPACKED_BYTES // MEGABYTE} MB"
            raise BadInputError(f"{source}: the workbook unpacks to over {limit}; save it as CSV")


def _as_text(cell: object) -> str:
    """A time cell reads as `h:mm:ss.mmm`."""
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
