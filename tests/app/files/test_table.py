import contextlib
import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from racereferee.domain.errors import BadInputError
from racereferee.files.cells import inert, original, parse_number
from racereferee.files.table import Column, parse_table
from racereferee.files.text import read_bytes
from tests.support.tables import WAYS_TO_SAVE, workbook

COLUMNS = (Column("driver", ("name",)), Column("time"), Column("team", required=False))


def timed(content):
    table = parse_table(content, "laps.csv", COLUMNS)
    return [(name, table.number(line, "time", time)) for line, (name, time, _) in table.rows()]


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_a_table_reads_the_same_however_it_was_saved(way):
    content = WAYS_TO_SAVE[way]([["driver", "time"], ["René", "83.456"], ["#82", "-0.5"]])
    assert timed(content) == [("René", 83.456), ("#82", -0.5)]


def test_a_columns_own_name_wins_over_its_synonym():
    assert timed(b"Name,time\nAna,1\n") == [("Ana", 1)]
    assert timed(b"name,driver,time\nMonza,Ana,1\n") == [("Ana", 1)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'Title\n\ndriver,time\n"A\nB",1\nC,fast\n', "line 6: time is 'fast'"),
        (b"driver,time\nA,83,456\n", "line 2: there are 3 cells for 2 columns"),
        (b"driver;time\nA;1.234\nB;2,5\n", "line 2: '1.234' could be thousands"),
        (b"driver,time,Time\nA,1,2\n", "line 1: two columns are headed 'time'"),
        (b"Title\ndriver,lap\nA,1\n", "line 2: there is no time column"),
        (b'driver,time\n"A,1\n' + b"B,2\n" * 40_000, "line 2: .* quote that is not closed"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        ("driver,time\nA,1\n".encode("utf-16")[:-1], "cut off"),
        (workbook([["driver", "time"]])[:-40], "not an xlsx workbook, or it is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_error_names_the_file_the_line_and_the_cause(content, message):
    with pytest.raises(BadInputError, match=f"^laps.csv.*{message}"):
        timed(content)


def test_a_time_cell_keeps_its_milliseconds():
    cells = [["A", dt.time(0, 1, 23, 456_000)], ["B", dt.timedelta(hours=26, milliseconds=7)]]
    table = parse_table(workbook([["driver", "time"], *cells]), "laps.xlsx", COLUMNS)
    assert [row[1] for _, row in table.rows()] == ["0:01:23.456", "26:00:00.007"]


def test_a_file_is_read_up_to_its_size_limit_and_no_further(tmp_path):
    path = tmp_path / "laps.csv"
    size = path.write_bytes(b"driver,time\nA,1\n")
    assert len(read_bytes(path, size)) == size
    with pytest.raises(BadInputError, match="at most"):
        read_bytes(path, size - 1)


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        *[("1,5", 1.5), ("1,234.5", 1234.5), ("1.234,5", 1234.5), ("1\xa0234,5", 1234.5)],
        *[("−2", -2), ("1E-3", 0.001), ("50%", 0.5), ("'7", 7), ("４．５", 4.5)],
        *[("nan", None), ("1e999", None), ("1_0", None), ("1.2.3", None), ("1,234,5", None)],
    ],
)
def test_numbers_are_read_as_people_write_them(cell, number):
    assert parse_number(cell) == number


@given(st.text("'=+-@\t a"))
def test_text_never_becomes_a_formula_and_comes_back_unchanged(text):
    assert not inert(text).lstrip().startswith(tuple("=+-@"))
    assert original(inert(text)) == text


@given(st.binary() | st.text(',;"\r\n\t#1.a ').map(lambda body: f"driver,time\n{body}".encode()))
def test_any_bytes_give_finite_numbers_or_a_message(content):
    with contextlib.suppress(BadInputError):
        assert all(abs(time) < float("inf") for _, time in timed(content))
