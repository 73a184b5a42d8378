"""One clean table, saved again in each of the ways that people and spreadsheets save it."""

import io

import openpyxl


def _text(rows, separator=",", newline="\n"):
    return "".join(separator.join(row) + newline for row in rows)


def _decimal_commas(rows):
    return [[cell.replace(".", ",") for cell in row] for row in rows]


def _typed(cell):
    try:
        return float(cell)
    except ValueError:
        return cell


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def clean(rows):
    return _text(rows).encode()


WAYS_TO_SAVE = {
    "decimal commas": lambda rows: _text(_decimal_commas(rows), ";").encode(),
    "quoted decimal commas": lambda rows: clean(
        [[f'"{cell}"' for cell in row] for row in _decimal_commas(rows)]
    ),
    "tabs": lambda rows: _text(rows, "\t").encode(),
    "byte-order mark": lambda rows: _text(rows).encode("utf-8-sig"),
    "UTF-16": lambda rows: _text(rows, "\t", "\r\n").encode("utf-16"),
    "UTF-16LE, no mark": lambda rows: _text(rows).encode("utf-16-le"),
    "UTF-16BE, no mark": lambda rows: _text(rows).encode("utf-16-be"),
    "Windows-1252": lambda rows: _text([["Données"], *rows]).encode("cp1252"),
    "CRLF": lambda rows: _text(rows, newline="\r\n").encode(),
    "bare CR": lambda rows: _text(rows, newline="\r").encode(),
    "no last newline": lambda rows: clean(rows).rstrip(),
    "sep line": lambda rows: ("sep=;\n" + _text(rows, ";")).encode(),
    "padding": lambda rows: clean([[f"  {cell}\xa0" for cell in row] for row in rows]),
    "title": lambda rows: clean([["Round 3; final", " 2026"], [], *rows]),
    "empty rows": lambda rows: clean([one for row in rows for one in (row, [], [""] * len(row))]),
    "comment": lambda rows: clean([*rows[:2], ["# checked"], *rows[2:]]),
    "one-word title": lambda rows: clean([["Drivers"], ["Penalty"], *rows]),
    "Markdown fence": lambda rows: clean([["```csv"], *rows, ["```"]]),
    "header again": lambda rows: clean([*rows[:2], rows[0], *rows[2:]]),
    "units row": lambda rows: clean([rows[0], ["[-]"] * len(rows[0]), *rows[1:]]),
    "upper case": lambda rows: clean([[cell.upper() for cell in rows[0]], *rows[1:]]),
    "extra column": lambda rows: clean([["note", *row] for row in rows]),
    "reordered columns": lambda rows: clean([row[::-1] for row in rows]),
    "trailing separator": lambda rows: clean([rows[0], *([*row, ""] for row in rows[1:])]),
    "xlsx": lambda rows: workbook([["Notes"]], [list(map(_typed, row)) for row in rows]),
}
