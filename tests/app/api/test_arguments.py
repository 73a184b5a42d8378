"""What the API makes of arguments that are wrong, unusual or easy to misread."""

import gc
import inspect
import io
import pickle
import tempfile

import attrs
import numpy as np
import pytest

from racereferee import BadInputError, Penalty, Referee, RefereeError, WrongTypeError
from racereferee.domain.penalties import PenaltyKind, has_amount
from racereferee.stewarding.arguments import amounts_of
from tests.support.leagues import STEWARD, finishing
from tests.support.public import public_methods
from tests.support.service import served

RIGHT = {
    "race": "clash",
    "race_or_file": "clash",
    "file": "laps.csv",
    "files": ["trace.csv"],
    "folder": "site",
    "target": "copy.db",
    "out": io.StringIO(),
    "incident": 1,
    "frame": 1,
    "frames": [1],
    "run": 1,
    "round_number": 2,
    "driver": "#1",
    "against": "#1",
    "case": "P1",
    "ruling": "R1",
    "penalty": "R1",
    "penalties": {"warning": 0},
    "ghost": "ghost.race",
    "role": "driver",
    "season_or_board": "cup",
    "confirmed": True,
    "approved": True,
}
"""A value for each argument that must be given. Any other takes text."""
RIGHT_FOR = {
    "Boards": {"name": "hot-laps"},
    "Seasons": {"name": "cup"},
    "Seasons.new": {"name": "new"},
    "Boards.new": {"name": "new"},
    "Auditor.audit": {"races": ["round-1"]},
    "Auditor.review": {"race": "suspect", "kind": "implausible_time"},
    "Referee.export": {"file": "new.race"},
    "Referee.import_file": {"race": "new"},
    "Referee.resume": {"race": "interrupted"},
    "Referee.abort": {"race": "interrupted"},
    "Referee.run": {"bots": 1, "laps": 1},
    "Referee.stage": {"kind": "squeeze", "race": "new"},
    "Referee.watch": {"race_or_file": "round-1", "html": "page.html"},
    "Stewards.protest": {"against": "Ann", "lap": 1},
    "Stewards.penalty": {"driver": "Ann"},
    "Seasons.remove": {"race": "round-1"},
    "Seasons.amend": {"rules": b"drop_rounds = 1"},
}


@pytest.mark.parametrize("name", public_methods(Referee()))
def test_an_argument_of_the_wrong_type_never_ends_in_a_bare_error(name, stocked):
    parameters = inspect.signature(method := public_methods(stocked)[name]).parameters
    needed = [
        key for key, one in parameters.items() if one.default is one.empty and key != "choices"
    ]
    right = {key: RIGHT.get(key, "gt") for key in needed}
    right |= RIGHT_FOR.get(name.partition(".")[0], {}) | RIGHT_FOR.get(name, {})
    right = {key: value for key, value in right.items() if key in parameters}
    errors = {}
    for key, one in parameters.items():
        # Any value serves as a bool, and Dask is slow to start.
        if one.annotation is not bool and key not in ("scheduler", "choices"):
            try:
                method(**right | {key: object()})
            except RefereeError as error:
                errors[key] = error
    for key, error in errors.items():
        assert not isinstance(error, TypeError) or f"{key} takes " in str(error)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda r: r.results(5), "results(): race takes str | PathLike[str], not 5"),
        (lambda r: r.results("clash", as_of="2"), "results(): as_of takes int | None, not '2'"),
        (lambda r: r.run(laps="2", seed=np.int64(1)), "run(): laps takes int | None, not '2'"),
        (lambda r: r.run(vehicle=7), "run(): vehicle takes Vehicle | str | PathLike[str] | None"),
        (lambda r: r.seasons.new("new", by=None), "new(): by takes str, not None"),
        (lambda r: r.service(limits=3), "service(): limits takes ServiceLimits | None, not 3"),
        (lambda r: r.remote(5, "token").start(), "start(): url takes str, not 5"),
        (lambda r: Referee(5), "Referee(): store takes str | PathLike[str]"),
        (lambda r: Referee(progress=3).verify("clash"), "verify(): progress takes Callable"),
    ],
)
def test_a_wrong_type_is_named_with_what_the_argument_takes(stocked, call, message):
    with pytest.raises(WrongTypeError) as raised:
        call(stocked)
    assert str(raised.value).startswith(message)
    assert isinstance(raised.value, TypeError)
    assert isinstance(raised.value, BadInputError)


def test_a_value_that_works_is_accepted_whatever_its_type(stocked):
    assert stocked.seek("clash", np.int64(60)) == stocked.seek("clash", 60)
    assert stocked.tower("clash", np.array([0, 60])) == stocked.tower("clash", (0, 60))
    assert stocked.boards.ghost("hot-laps", "1") == stocked.boards.ghost("hot-laps", 1)


def test_a_type_error_in_the_caller_s_own_code_is_left_as_it_is(stocked):
    def progress(work, share):
        raise TypeError("my own")

    with pytest.raises(TypeError, match=r"^my own$"):
        Referee(progress=progress).verify("clash")


@pytest.fixture
def stewards(league):
    league.import_file(finishing("Ann", "Bob"), "r1")
    return league.stewards("r1")


def test_a_time_that_looks_like_seconds_is_stored_as_milliseconds_with_a_warning(stewards):
    stewards.protest("Ann", lap=1, by="Bob", reason="cut")
    with pytest.warns(UserWarning, match=r"5 means 0.005 s.*Penalty\(time_s=5\)") as caught:  # noqa: PT031
        stewards.penalty("Ann", {"time": 5}, **STEWARD)
        stewards.rule("P1", {"time": 5}, **STEWARD)
    assert [warning.filename for warning in caught] == [__file__] * 2
    assert [row["amount"] for row in stewards.penalties()] == [5, 5]


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_time_whose_unit_is_clear_brings_no_warning(stewards, cli, tmp_path):
    stewards.penalty("Ann", {"time": 5000}, **STEWARD)
    stewards.penalty("Ann", Penalty(time_s=0.005), **STEWARD)
    assert cli("penalty", "r1", "Ann", "--time", "0.005", "--by", "S", "--reason", "x").err == ""
    with served(tmp_path, store=tmp_path / "referee.db") as hosted:
        ruling = {"driver": "Ann", "penalties": {"time": 5}, "reason": "cut"}
        hosted.ok("steward", "POST", "/races/r1/rulings", json=ruling)
    assert [row["amount"] for row in stewards.penalties()] == [5000, 5, 5, 5]


def test_a_typed_penalty_has_a_field_for_every_kind():
    every = Penalty(**{one.name: True if one.type is bool else 2 for one in attrs.fields(Penalty)})
    expected = {kind: 2 * has_amount(kind) for kind in PenaltyKind} | {
        "time": 2000,
        "time_credit": 2000,
    }
    assert (amounts_of(every), amounts_of(Penalty())) == (expected, {})


@pytest.mark.parametrize("time_s", ["5", True, float("nan"), 1e308, -5, 0.0001])
def test_a_typed_penalty_refuses_what_is_no_time(stewards, time_s):
    with pytest.raises(RefereeError, match="time"):
        stewards.penalty("Ann", Penalty(time_s=time_s), **STEWARD)


def test_a_store_in_memory_lasts_while_it_is_used_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    referee = Referee(":memory:")
    referee.import_file(finishing("Ann", "Bob"), "r1")
    assert Referee(":memory:").races() == []
    assert pickle.loads(pickle.dumps(referee.auditor)).audit()["checked"] == 1  # As for a worker.
    stewards = referee.stewards("r1")
    del referee
    gc.collect()
    assert stewards.penalty("Ann", Penalty(dsq=True), **STEWARD).after[0].driver == "Bob"
    del stewards
    gc.collect()
    assert list(tmp_path.iterdir()) == []
