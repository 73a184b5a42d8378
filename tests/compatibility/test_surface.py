"""The Python API, the commands and the routes only ever grow."""

import pytest

from racereferee import Referee
from racereferee.races.archive import File
from scripts.compatibility import surface
from scripts.compatibility.python_api import python_lines


@pytest.fixture(scope="module")
def offered():
    return surface.offered()


def test_nothing_that_was_released_is_removed_or_changed(offered):
    assert surface.lost(offered) == []


def test_everything_that_is_offered_is_pinned(offered):
    new = sorted(set(offered) - set(surface.pinned()))
    assert new == [], "to promise these for ever: python3 scripts/run.py compatibility surface"


def with_an_option(self, race: File, *, tidy: bool = False) -> int: ...
def with_a_requirement(self, race: File, *, by: str) -> int: ...
def with_another_name(self, race_id: File) -> int: ...


@pytest.mark.parametrize(
    ("version", "compatible"),
    [(with_an_option, True), (with_a_requirement, False), (with_another_name, False)],
)
def test_a_change_loses_a_line_only_if_it_breaks_a_caller(version, compatible, monkeypatch):
    before = set(python_lines())
    monkeypatch.setattr(version, "__module__", Referee.__module__)
    monkeypatch.setattr(Referee, "version", version)
    after = set(python_lines())
    assert after - before
    assert (before <= after) is compatible
