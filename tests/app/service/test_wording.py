import ast
import re
from pathlib import Path

import pytest

from racereferee.service.wording import without_commands
from tests.support.leagues import finishing
from tests.support.old_imports import import_as_before
from tests.support.results import FAULTS

ROOT = Path(__file__).resolve().parents[3]
COMMAND_LINE = re.compile(r"(?<![^\s(])--[a-z]|`referee ")
BEHIND_THE_ROUTES = ("domain", "projections", "app/league", "app/stewarding", "app/races")


def messages_in(folder):
    for file in (ROOT / folder).rglob("*.py"):
        nodes = list(ast.walk(ast.parse(file.read_text("utf-8"))))
        parts = {one for node in nodes if isinstance(node, ast.JoinedStr) for one in node.values}
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in set(nodes) - parts - docstrings:
            if isinstance(node, ast.JoinedStr):
                yield "".join(map(_text, node.values))
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value


def _text(part):
    return part.value if isinstance(part, ast.Constant) else "x"


def test_no_message_behind_the_routes_keeps_a_flag_or_a_command():
    advice = [m for one in BEHIND_THE_ROUTES for m in messages_in(one) if COMMAND_LINE.search(m)]
    assert len(advice) > 20
    # A hint on its own is joined to its message with a semicolon.
    reworded = [without_commands(f"a cause; {one}") for one in advice]
    assert [one for one in reworded if COMMAND_LINE.search(one)] == []


def test_no_page_names_a_command():
    pages = [*ROOT.glob("app/*/static/*.js"), *ROOT.glob("app/*/templates/*.html")]
    named = re.compile(r"""(["'`>])referee [a-z]""")
    assert [page.name for page in pages if named.search(page.read_text("utf-8"))] == []


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("the reason (--reason) must not be empty", "the reason must not be empty"),
        ("a.race is not a .race file; `referee export` writes one", "a.race is not a .race file"),
        ("no driver is named 'Max --fast'", "no driver is named 'Max --fast'"),
    ],
)
def test_the_cause_and_the_users_own_text_stay(message, shown):
    assert without_commands(message) == shown


def test_a_qualifying_table_that_is_read_as_a_race_gets_a_warning_in_the_rooms_words(hosted):
    upload = {"data": {"id": "q"}, "files": {"file": ("qualifying.csv", finishing("Ann", "Bob"))}}
    (warning,) = hosted.ok("steward", "POST", "/races", **upload)["warnings"]
    assert "looks like a qualifying" in warning
    assert warning.endswith("under a new id with the session set to qualifying")


def test_a_verdicts_notes_are_in_the_rooms_words(hosted):
    import_as_before(hosted.referee, FAULTS["swap"])
    file = {"file": ("r.race", hosted.referee.export_bytes("r"))}
    for found in (
        hosted.ok(None, "GET", "/races/r/verdict"),
        hosted.ok(None, "POST", "/verdicts", files=file),
    ):
        assert found["notes"][1:] == ["a steward can correct the result, and the rulings are kept"]
