"""What commands print: one JSON value or a table on stdout, and everything else on stderr.

Rich is imported only when something is drawn, which keeps `--json` commands quick to start.
"""

import io
import json
import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TextIO

_UNPRINTABLE = frozenset({"Cc", "Cs", "Zl", "Zp"})
_DIRECTION_OVERRIDES = frozenset(map(chr, [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]))
_MOST_ROWS_FITTED = 100
_GUTTER = 2
_LONGEST_WORD = 32
"""A longer one, such as a link or a digest, may be broken."""


class Column(NamedTuple):
    heading: str
    right: bool = False
    """Whether to align right, as numbers and times are."""


def plain(text: object) -> str:
    """`text` on one line, with whatever could steer a terminal written out as an escape."""
    if str(text).isprintable():
        return str(text)
    return "".join(
        char.encode("unicode_escape").decode()
        if unicodedata.category(char) in _UNPRINTABLE or char in _DIRECTION_OVERRIDES
        else char
        for char in str(text)
    )


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_text(text: str) -> None:
    """Print lines that may hold a user's words."""
    print(_plain_lines(text))


def warn(text: str) -> None:
    print(f"warning: {_plain_lines(text)}", file=sys.stderr)


def print_error(text: str) -> None:
    print(f"error: {_plain_lines(text)}", file=sys.stderr)


def print_table(
    columns: Sequence[Column | str], rows: Iterable[Sequence[object]], title: str = ""
) -> None:
    """Cells are shown as text, never as markup, and None as a blank."""
    heads = [Column(column) if isinstance(column, str) else column for column in columns]
    cells = [["" if cell is None else plain(cell) for cell in row] for row in rows]
    if title:
        print(plain(title))
    if sys.stdout.isatty() and len(cells) <= _MOST_ROWS_FITTED:
        _print_fitted(heads, cells)
    else:
        _print_padded(heads, cells)


def fit_the_terminal(columns: Mapping[Column, Sequence[object]]) -> bool:
    """Whether `print_columns` has room to keep each row on one line. A pipe always has."""
    from rich.cells import cell_len

    widths = (
        max(cell_len(plain(text)) for text in (*column.heading.split(), *filter(None, cells)))
        for column, cells in _used(columns).items()
    )
    room = shutil.get_terminal_size().columns + _GUTTER
    return not sys.stdout.isatty() or sum(width + _GUTTER for width in widths) <= room


def print_columns(
    columns: Mapping[Column, Sequence[object]], title: str, *, markdown: bool
) -> None:
    """A table without the columns that are blank all the way down."""
    used = _used(columns)
    rows = zip(*used.values(), strict=True)
    if markdown:
        from racereferee.files.postable import to_markdown

        file_output().write(to_markdown(list(used), rows, title))
    else:
        print_table(list(used), rows, title)


def print_csv(rows: Sequence[Mapping[str, object]]) -> None:
    from racereferee.files.postable import to_csv

    file_output().write(to_csv(rows))


def file_output() -> TextIO:
    """Stdout, in UTF-8 unless it is a terminal: a name must read back the same in any locale."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")
    return sys.stdout


def print_fields(fields: Mapping[str, object]) -> None:
    """One `name  value` line for each field that is not None."""
    shown = {name: value for name, value in fields.items() if value is not None}
    width = max(map(len, shown), default=0)
    for name, value in shown.items():
        print(f"{name:<{width}}  {plain(value)}")


def _used(columns: Mapping[Column, Sequence[object]]) -> dict[Column, Sequence[object]]:
    return {name: cells for name, cells in columns.items() if any(c is not None for c in cells)}


def _plain_lines(text: str) -> str:
    return "\n".join(plain(line) for line in text.split("\n"))


def _print_fitted(columns: list[Column], rows: list[list[str]]) -> None:
    """Wraps long cells to the terminal's width, at about a millisecond a row."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console, headings = Console(), [plain(column.heading) for column in columns]
    if not (widths := _widths([headings, *rows], console.width)):
        _print_stacked(headings, rows, console.width)
        return
    padding = (0, _GUTTER - 1, 0, 0)  # The box adds one more.
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=padding, pad_edge=False)
    for column, heading, width in zip(columns, headings, widths, strict=True):
        table.add_column(
            Text(heading), justify="right" if column.right else "left", overflow="fold", width=width
        )
    for row in rows:
        table.add_row(*map(Text, row))
    console.print(table)


def _widths(lines: list[list[str]], room: int) -> list[int] | None:
    """The widest columns give way first. None if that would break an id or a number."""
    from rich.cells import cell_len

    columns = list(zip(*lines, strict=True))
    widths = [max(map(cell_len, cells)) for cells in columns]
    words = [max(map(cell_len, " ".join(cells).split()), default=0) for cells in columns]
    least = [min(width, _LONGEST_WORD) for width in words]
    room -= _GUTTER * (len(columns) - 1)
    if sum(least) > room:
        return None
    widths = [min(width, room) for width in widths]
    while sum(widths) > room:
        widths[max(range(len(widths)), key=lambda at: widths[at] - least[at])] -= 1
    return widths


def _print_stacked(headings: list[str], rows: list[list[str]], room: int) -> None:
    """Each row as a paragraph under its first cell."""
    for first, *rest in rows:
        named = (f"{name}: {cell}" for name, cell in zip(headings[1:], rest, strict=True) if cell)
        lines = textwrap.wrap("; ".join(named), max(room - 2, 1), break_on_hyphens=False)
        print(first, *lines, sep="\n  ")


def _print_padded(columns: list[Column], rows: list[list[str]]) -> None:
    """One line for each row, as grep needs."""
    from rich.cells import cell_len

    lines = [[plain(column.heading) for column in columns], *rows]
    widths = [max(map(cell_len, cells)) for cells in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        padded = (
            (str.rjust if column.right else str.ljust)(cell, width + len(cell) - cell_len(cell))
            for column, width, cell in zip(columns, widths, line, strict=True)
        )
        print("   ".join(padded).rstrip())
