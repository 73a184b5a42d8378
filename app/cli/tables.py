"""Tables for people to read. Rich is imported only when one is printed."""

import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple, Self

from racereferee.cli.output import file_output, plain, print_lines, words

Show = Callable[[Any], str | None]

_MOST_ROWS_WRAPPED = 100
"""Rich's table takes about a millisecond a row, so a longer table is printed line by line."""
_NARROWEST_WRAPPED = 16
_GUTTER = 2


class Column(NamedTuple):
    """A heading, and the function that gives a row's cell. None is shown as a blank."""

    heading: str
    cell: Callable[[Any], str | None]
    right: bool


def left(heading: str, key: str | Callable[[Any], object] = "", show: Show = str) -> Column:
    """Return a column of text.

    `key` is a row's key, by default the heading's own words, or a function of the row.
    `show` formats a value that is not None.
    """
    read = key if callable(key) else itemgetter(key or heading.lower().replace(" ", "_"))
    return Column(heading, lambda row: None if (one := read(row)) is None else show(one), False)


def right(heading: str, key: str | Callable[[Any], object] = "", show: Show = str) -> Column:
    """Return a column of numbers or times, as `left` does for text."""
    return left(heading, key, show)._replace(right=True)


def keyed(*keys: str) -> list[Column]:
    """Return a column of text for each key, headed by that key."""
    return [left(words(key).capitalize(), key) for key in keys]


def by_position(*headings: str) -> list[Column]:
    """Return columns of text for rows that are lists of cells."""
    return [left(heading, itemgetter(at)) for at, heading in enumerate(headings)]


class Table(NamedTuple):
    """The columns in which to print some rows. A cell is always text, never markup."""

    columns: Sequence[Column]
    title: str = ""
    if_empty: str = ""
    """What to say in place of a table with no rows."""

    def without_blank_columns(self, rows: Sequence[Any]) -> Self:
        used = [one for one in self.columns if any(one.cell(row) is not None for row in rows)]
        return self._replace(columns=used)

    def fits(self, rows: Sequence[Any]) -> bool:
        """Return whether each row has room on one line. In a pipe or a file it always has."""
        return not sys.stdout.isatty() or _fit(_tight_widths(self._lines(rows)))

    def print(self, rows: Iterable[Any], *, markdown: bool = False) -> None:
        if markdown:
            from racereferee.files.postable import to_markdown

            headings = [(column.heading, column.right) for column in self.columns]
            cells = ([column.cell(row) for column in self.columns] for row in rows)
            file_output().write(to_markdown(headings, cells, self.title))
            return
        lines = self._lines(rows)
        if len(lines) == 1 and self.if_empty:
            print_lines(self.if_empty)
            return
        if self.title:
            print_lines(self.title)
        wrapped = sys.stdout.isatty() and len(lines) - 1 <= _MOST_ROWS_WRAPPED
        (_print_wrapped if wrapped else _print_unwrapped)(self.columns, lines)

    def _lines(self, rows: Iterable[Any]) -> list[list[str]]:
        """Return the headings, and then each row's cells."""
        cells = ([plain(column.cell(row) or "") for column in self.columns] for row in rows)
        return [[plain(column.heading) for column in self.columns], *cells]


def _widths(lines: list[list[str]]) -> list[int]:
    from rich.cells import cell_len

    return [max(map(cell_len, cells)) for cells in zip(*lines, strict=True)]


def _tight_widths(lines: list[list[str]]) -> list[int]:
    """Return the columns' widths when their headings are wrapped."""
    return _widths([[max(heading.split(" "), key=len) for heading in lines[0]], *lines[1:]])


def _fit(widths: Sequence[int]) -> bool:
    return sum(widths) + _GUTTER * (len(widths) - 1) <= shutil.get_terminal_size().columns


def _print_wrapped(columns: Sequence[Column], lines: list[list[str]]) -> None:
    """Print a Rich table as wide as the terminal. Sentences wrap, but ids and numbers do not."""
    from rich import box, console, padding, table, text

    size, (headings, *rows) = shutil.get_terminal_size(), lines
    terminal = console.Console(width=size.columns, height=size.lines)
    widths = _widths(lines) if _fit(_widths(lines)) else _tight_widths(lines)
    least = [
        min(width, _NARROWEST_WRAPPED) if any(" " in row[at] for row in rows) else width
        for at, width in enumerate(widths)
    ]
    if not _fit(least):  # Then each row is a paragraph under its first cell.
        for first, *rest in rows:
            named = "; ".join(f"{h}: {c}" for h, c in zip(headings[1:], rest, strict=True) if c)
            terminal.print(text.Text(first), padding.Padding.indent(text.Text(named), _GUTTER))
        return
    grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
    for at, column in enumerate(columns):
        grid.add_column(
            text.Text(headings[at]),
            justify="right" if column.right else "left",
            overflow="fold",
            width=widths[at] if least[at] == widths[at] else None,
        )
    for row in rows:
        grid.add_row(*map(text.Text, row))
    terminal.print(grid)


def _print_unwrapped(columns: Sequence[Column], lines: list[list[str]]) -> None:
    """Print one line for each row, as grep needs, with only spaces and hyphens around the cells."""
    from rich.cells import cell_len

    widths = _widths(lines)
    for line in [lines[0], ["-" * width for width in widths], *lines[1:]]:
        padded = (
            (str.rjust if column.right else str.ljust)(cell, width + len(cell) - cell_len(cell))
            for column, width, cell in zip(columns, widths, line, strict=True)
        )
        print("   ".join(padded).rstrip())
