"""Every example in a public docstring runs."""

import doctest
from importlib import import_module

import pytest

from racereferee import Penalty, Referee

MODULES = """
    anticheat.auditor anticheat.boards api.facade api.reading api.recording api.replaying
    api.telling api.tokens api.transfer league.rounds league.seasons live.remote referee
    stewarding.arguments stewarding.stewards catalogue.garages catalogue.lookup
"""
EXAMPLES = [
    found
    for name in MODULES.split()
    for found in doctest.DocTestFinder().find(import_module(f"racereferee.{name}"), globs={})
    if found.examples
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda one: one.name.split(".", 2)[2])
def test_an_example_runs_as_it_is_written(example, stocked):
    example.globs = {"Penalty": Penalty, "Referee": Referee, "referee": stocked}
    example.globs["stewards"] = stocked.stewards("round-1")
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed == 0
