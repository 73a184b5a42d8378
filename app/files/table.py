"""The one reader of tables: CSV in any dialect, and xlsx.

A caller names the columns it wants. The header is the first row that has the required ones, which
settles the separator too, and skips a title or a `sep=` line above it.
"""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from operator import itemgetter
from typing import BinaryIO

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.files import workbook
from racereferee.files.cells import may_be_thousands, parse_number
from racereferee.files.text import MEGABYTE, text_stream

MAX_TABLE_BYTES = 64 * MEGABYTE
MAX_ROWS_ABOVE_HEADER = 100
MAX_ROW_CHARACTERS = 131_072
_MAX_HEADINGS = 1024
# The comma comes after the separators that are used where it is the decimal mark.
_SEPARATORS = ";\t|, "

_TOTAL = re.compile(
    r"(grand |sub ?-?)?total[es]?|total général|sum|summe|gesamt|totaal|average|avg|mean|count",
    re.IGNORECASE,
)
_TOTAL_HINT = re.compile("tota|sum|gesamt|av[eg]|mean|count")
"""A quick first test for a row of totals."""
_FIGURE = re.compile(r"[\d\W_]*(drivers?|cars?|entries|laps?|rounds?|points|pts|s)?", re.IGNORECASE)

Row = tuple[str, ...]
_NumberedRows = Iterator[tuple[int, list[str]]]


@attrs.frozen
class Column:
    """A wanted column. Letter case, spaces and punctuation in its heading do not matter."""

    name: str
    synonyms: tuple[str, ...] = ()
    required: bool = True
    needs_its_hash: bool = False
    """Whether only its `#` tells it from another column, as with `Car #` and `Car`."""

    def place_in(self, headings: Sequence[str]) -> int | None:
        """Return this column's index among `headings`, or None."""
        if self.needs_its_hash:
            headings = [heading if "#" in heading else "" for heading in headings]
        keys = list(map(_key, headings[:_MAX_HEADINGS]))
        names = map(_key, (self.name, *self.synonyms))
        return next((keys.index(name) for name in names if name in keys), None)


@attrs.define
class Table:
    """The rows below a header. They can be read only once."""

    source: str
    headings: tuple[str, ...]
    """Empty for a table that has no header."""
    _places: dict[str, int | None]
    _width: int
    _body: _NumberedRows
    _decimal_marks: set[str] = attrs.field(factory=set, init=False)
    _ambiguous: dict[str, tuple[int, str]] = attrs.field(factory=dict, init=False)

    def has(self, column: str) -> bool:
        return self._places[column] is not None

    def rows(self, *, is_entry: Callable[[Row], bool] | None = None) -> Iterator[tuple[int, Row]]:
        """Yield each row's line number and cells, in the order asked for. An absent cell is ''.

        With `is_entry`, rows that hold only a label such as "Total" and figures are left out.
        If it says that the label is someone's name, those rows come last.
        """
        width, header = self._width, list(self.headings)
        labelled: dict[str, list[tuple[int, Row]]] = defaultdict(list)
        wanted = itemgetter(*(width if at is None else at for at in self._places.values()))
        for line, cells in self._body:
            if len(cells) != width:
                cells = self._fit_to_width(line, cells)  # noqa: PLW2901
            if cells == header:
                continue
            cells.append("")
            row = tuple(map(str.strip, wanted(cells)))
            if not any(row) or (cells[0][:1] in "#`" and _is_comment(cells)):
                continue
            if (
                is_entry
                and _TOTAL_HINT.search("".join(cells).lower())
                and (label := _total_label(cells))
            ):
                labelled[label].append((line, row))
            else:
                yield line, row
        for rows in labelled.values():
            if is_entry and any(is_entry(row) for _, row in rows):
                yield from rows

    def number(self, line: int, column: str, cell: str) -> float:
        """Return the number in `cell`, or raise an error that names the line and column."""
        number = parse_number(cell)
        if number is None:
            found = f"is {cell[:40]!r}" if cell else "is empty"
            raise self.error(line, f"{column} {found}, and must be a finite number")
        self._note_decimal_mark(line, cell)
        return number

    def error(self, line: int, problem: str) -> BadInputError:
        return BadInputError(f"{self.source}, line {line}: {problem}")

    def _fit_to_width(self, line: int, cells: list[str]) -> list[str]:
        if _is_comment(cells):
            return [""] * self._width
        if "".join(cells[self._width :]).strip():
            raise self.error(
                line,
                f"there are {len(cells)} cells for {self._width} columns; "
                "put quotes round a cell that holds the separator",
            )
        return (cells + [""] * self._width)[: self._width]

    def _note_decimal_mark(self, line: int, cell: str) -> None:
        mark = max(".,", key=cell.rfind)
        if may_be_thousands(cell):
            self._ambiguous.setdefault(mark, (line, cell))
        elif cell.count(mark) == 1:
            self._decimal_marks.add(mark)
        for mark, (first_line, ambiguous) in self._ambiguous.items():
            if self._decimal_marks - {mark}:
                raise self.error(
                    first_line,
                    f"{ambiguous!r} could be thousands or a decimal, as other cells use the other "
                    "mark; save the table with one decimal mark and no thousands separator",
                )


def parse_table(
    content: bytes,
    source: str,
    columns: Sequence[Column],
    *,
    bare_numbers: bool = False,
    most_rows: int = workbook.MAX_ROWS,
    encoding: str | None = None,
) -> Table:
    """Find the table in `content` that has two or more `columns`. Errors call it `source`.

    With `bare_numbers`, rows of numbers need no header, and hold the columns in their order.
    With no `encoding`, it is detected.
    """
    lines = max(content.count(b"\n"), content.count(b"\r"))
    if lines > most_rows and not workbook.is_workbook(content):
        raise BadInputError(f"{source}: a table of this kind can have at most {most_rows:,} rows")
    return table_in(
        io.BytesIO(content), source, columns, bare_numbers=bare_numbers, encoding=encoding
    )


def table_in(
    file: BinaryIO,
    source: str,
    columns: Sequence[Column],
    *,
    bare_numbers: bool = False,
    encoding: str | None = None,
) -> Table:
    """Do as `parse_table`, but read any number of rows from `file`, as they are wanted."""
    splits = [(list(_top(rows())), rows) for rows in _splitters(file, source, encoding)]
    headers = (
        (places, index, top, rows)
        for top, rows in splits
        for index, (_, cells) in enumerate(top)
        if all(column.place_in(cells) is not None for column in columns if column.required)
        for places in [{column.name: column.place_in(cells) for column in columns}]
    )
    if sum(column.required for column in columns) == 1:
        # One word can be a title too, so the row with the most of the columns is the header.
        headers = (one for one in sorted(headers, key=lambda one: -len({*one[0].values(), None})))
    for places, index, top, rows in headers:
        line, cells = top[index]
        units = sum(_is_units(below) for _, below in top[index + 1 : index + 2])
        table = Table(
            source, tuple(cells), places, len(cells), islice(rows(), index + 1 + units, None)
        )
        plain = (places[column.name] for column in columns if not column.needs_its_hash)
        _require_distinct_headings(table, line, plain)
        return table
    for top, rows in splits if bare_numbers else ():
        if (start := _first_bare_row(top, columns)) is not None:
            width = len(_without_empty_end(top[start][1]))
            places = {column.name: at if at < width else None for at, column in enumerate(columns)}
            return Table(source, (), places, width, islice(rows(), start, None))
    raise _no_header(source, columns, chain.from_iterable(top for top, _ in splits))


def top_rows(content: bytes, source: str, encoding: str | None = None) -> list[list[str]]:
    """Return the rows that could be a header, split in every way that a table can be."""
    splitters = _splitters(io.BytesIO(content), source, encoding)
    return [cells for rows in splitters for _, cells in _top(rows())]


def _splitters(
    file: BinaryIO, source: str, encoding: str | None
) -> Iterator[Callable[[], _NumberedRows]]:
    """Yield each way to split `file` into rows: one for each sheet, or for each separator."""
    file.seek(0)
    if workbook.is_workbook(file.read(workbook.SIGNATURE_BYTES)):
        for sheet in workbook.sheets(file, source):
            yield lambda sheet=sheet: enumerate(map(list, sheet), start=1)  # type: ignore[misc]
        return
    text = text_stream(file, source, encoding)

    def split(separator: str) -> _NumberedRows:
        line, room = 1, MAX_ROW_CHARACTERS

        def lines() -> Iterator[str]:
            nonlocal room
            while piece := text.readline(room):
                room -= len(piece)
                if not room:
                    raise csv.Error
                yield piece

        text.seek(0)
        reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                yield line, cells
                line, room = reader.line_num + 1, MAX_ROW_CHARACTERS
        except csv.Error:
            raise BadInputError(
                f"{source}, line {line}: a row is too long; look for a quote that is not closed"
            ) from None

    for separator in _SEPARATORS:
        yield lambda separator=separator: split(separator)  # type: ignore[misc]


def _top(rows: _NumberedRows) -> _NumberedRows:
    try:
        yield from islice(rows, MAX_ROWS_ABOVE_HEADER + 1)
    except BadInputError:
        return  # The wrong separator can leave a quote open. The right one reports it later.


def _first_bare_row(top: list[tuple[int, list[str]]], columns: Sequence[Column]) -> int | None:
    fewest = sum(column.required for column in columns)
    above: list[str] = []
    for index, (_, row) in enumerate(top):
        cells = _without_empty_end(row)
        if len(cells) >= fewest and all(parse_number(cell.strip()) is not None for cell in cells):
            # A full row just above is a header, for other columns than the wanted ones.
            return None if len(above) == len(cells) else index
        above = cells or above
    return None


def _require_distinct_headings(table: Table, line: int, places: Iterable[int | None]) -> None:
    keys = [_key(heading) for heading in table.headings]
    for place in places:
        if place is not None and keys.count(keys[place]) > 1:
            heading = table.headings[place].strip()
            raise table.error(line, f"two columns are headed {heading!r}; remove or rename one")


def _no_header(
    source: str, columns: Sequence[Column], rows: Iterable[tuple[int, list[str]]]
) -> BadInputError:
    required = [column for column in columns if column.required]
    line, missing = 0, [column.name for column in required]
    fix = f"the table needs a header with the columns {', '.join(missing)}"
    for number, cells in rows:
        absent = [column.name for column in required if column.place_in(cells) is None]
        if len(absent) < len(missing):
            line, missing = number, absent
    if not line:
        return BadInputError(f"{source}: {fix}")
    return BadInputError(f"{source}, line {line}: there is no {' or '.join(missing)} column; {fix}")


@lru_cache(maxsize=4096)
def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold()) or heading.strip()


def _is_comment(cells: list[str]) -> bool:
    """Return whether a row is a comment. It must stand alone, because `#82` can be a car."""
    return bool(cells) and cells[0].startswith(("#", "```")) and not "".join(cells[1:]).strip()


@lru_cache(maxsize=4096)
def is_total(cell: str) -> bool:
    """Return whether `cell` is a label such as "Total" or "Average"."""
    return _TOTAL.fullmatch(cell.strip().rstrip(": ")) is not None


def _total_label(cells: list[str]) -> str | None:
    """Return the label of a row that holds only a label and figures."""
    for at, cell in enumerate(cells):
        if not _FIGURE.fullmatch(cell):
            alone = is_total(cell) and all(map(_FIGURE.fullmatch, cells[at + 1 :]))
            return cell.strip().casefold() if alone else None
    return None


def _is_units(cells: list[str]) -> bool:
    """Return whether a row only names units that need no conversion, unlike `ft`."""
    return all(cell.strip(" []()") in ("", "-", "m") for cell in cells)


def _without_empty_end(cells: list[str]) -> list[str]:
    return cells[: max((at for at, cell in enumerate(cells, start=1) if cell.strip()), default=0)]
