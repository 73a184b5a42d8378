import pytest
from rich.cells import cell_len

from racereferee.cli.tables import Table, by_position, left, right

TABLE = Table([left("Driver"), right("Laps")])


@pytest.fixture
def printed(capsys, monkeypatch):
    """Prints a table to a pipe, or to a terminal of some width, and returns its lines."""

    def run(table, rows, width=None):
        monkeypatch.setenv("COLUMNS", str(width or 80))
        monkeypatch.setenv("TERM", "dumb")
        monkeypatch.setattr("sys.stdout.isatty", lambda: width is not None)
        table.print(rows)
        return capsys.readouterr().out.splitlines()

    return run


@pytest.mark.parametrize("width", [None, 80, 20])
@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("[red]A[/red]", "[red]A[/red]"),
        (":smile:", ":smile:"),
        ("A\x1b[2J", "A\\x1b[2J"),
        ("A\nB\u202e", "A\\nB\\u202e"),
    ],
)
def test_a_users_text_stays_text(printed, text, shown, width):
    lines = printed(Table(by_position("Driver", text), title=text), [[text, text]], width)
    assert "".join("".join(lines).split()).count(shown) == 4


@pytest.mark.parametrize("width", [None, 80])
def test_wide_characters_line_up(printed, width):
    rows = [{"driver": name, "laps": 1} for name in ("角田裕毅", "Zoe\u0308", "Ada")]
    assert len({cell_len(line) for line in printed(TABLE, rows, width)}) == 1


def test_a_pipe_gets_each_row_whole_and_in_ascii(printed):
    name = "a long name " * 30 + "end"
    heading, rule, row = printed(TABLE, [{"driver": name, "laps": 0}])
    assert (heading.split(), set(rule), row) == (["Driver", "Laps"], {"-", " "}, f"{name}      0")


def test_a_terminal_wraps_sentences_and_keeps_ids_whole(printed):
    sentence, digest = "this reason is too long for one line of the terminal", "f" * 30
    lines = printed(Table(by_position("Id", "Reason")), [[digest, sentence]], 50)
    assert max(map(len, lines)) <= 50
    assert " ".join(lines[2:]).split() == [digest, *sentence.split()]


def test_a_long_table_has_one_line_for_each_row_even_in_a_terminal(printed):
    rows = [{"driver": "a long name " * 9, "laps": lap} for lap in range(101)]
    assert printed(TABLE, rows, 50) == printed(TABLE, rows)
