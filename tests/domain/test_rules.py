"""A rules version 3, made here alone, stands beside the others."""

import attrs
import pytest

from racereferee.domain.decisions.race import decide, race_from
from racereferee.domain.errors import RefusedError, UnknownVersionError
from racereferee.domain.league.board import Board, Pool
from racereferee.domain.league.scrutineering import departures
from racereferee.domain.rules import RULES
from racereferee.domain.stewarding.commands import Void
from racereferee.replay.log.race_log import stored_log
from racereferee.replay.log.race_topics import race_events
from racereferee.replay.log.store import Store
from racereferee.replay.racefile.format import race_file_bytes
from racereferee.replay.racefile.tampering import with_events
from racereferee.replay.verify.verifier import verify
from tests.support.hearing import KIM
from tests.support.paper_race import counting_down, registration


def never_void(race, request):
    if isinstance(request, Void):
        raise RefusedError("one steward cannot void a race")
    return RULES[1].decide_request(race, request)


def double_drops(race):
    cars = RULES[1].penalised_cars(race)
    return [attrs.evolve(car, places_dropped=2 * car.places_dropped) for car in cars]


@pytest.fixture(autouse=True)
def _version_3(monkeypatch):
    stricter = attrs.evolve(RULES[1], decide_request=never_void, penalised_cars=double_drops)
    monkeypatch.setitem(RULES, 3, stricter)


def under_version(version, log, *more):
    return with_events(
        log, lambda all_: [attrs.evolve(all_[0], rules_version=version), *all_[1:], *more]
    )


def test_two_versions_classify_and_verify_in_one_store(referee, short_log):
    referee.import_file(race_file_bytes(under_version(3, short_log)), race="strict")
    winner = referee.results("short").rows[0].driver
    places = {}
    for race in ("short", "strict"):
        referee.stewards(race).penalty(winner, {"places": 1}, by="Kim", reason="cut")
        places[race] = next(r.position for r in referee.results(race).rows if r.driver == winner)
        assert referee.verify(race).verdict == "verified"
    assert places == {"short": 2, "strict": 3}


def test_a_decision_is_judged_by_the_version_that_its_race_recorded(short_log):
    voided = decide(race_from(race_events(short_log.records)), Void(KIM))
    with pytest.raises(RefusedError, match="cannot void"):
        decide(race_from(race_events(under_version(3, short_log).records)), Void(KIM))
    old, new = (verify(lambda v=v: under_version(v, short_log, *voided)) for v in (1, 3))
    assert (old.verdict, new.verdict) == ("verified", "mismatch")
    assert "cannot void" in new.reason


def test_a_race_cannot_be_registered_under_an_unknown_version():
    with pytest.raises(UnknownVersionError, match=r"rules version 4.* version 1.* and 3"):
        decide(None, attrs.evolve(registration(), rules_version=4))


def test_a_board_takes_runs_under_any_version_that_times_them_alike(monkeypatch):
    monkeypatch.setitem(RULES, 4, attrs.evolve(RULES[1], claims_from=lambda race, seen: []))
    setup = counting_down("A").race.setup
    fixed = {"mode": setup.mode, "track": setup.track, "seed": setup.seed}
    board = Board(vehicle=setup.entries[0].vehicle, rules_version=1, **fixed)
    for version in (1, 2):
        assert list(departures(attrs.evolve(setup, rules_version=version), board, Pool.BOT)) == []
    (flag,) = departures(attrs.evolve(setup, rules_version=4), board, Pool.BOT)
    assert flag.detail == "rules_version is 4, and the board's is 1"


def test_an_imported_race_keeps_its_version(referee):
    referee.import_file(b"driver,lap,time\nA,1,61\nB,1,62\nC,1,63\n", race="table")
    with Store(referee.store) as store:
        strict = race_file_bytes(under_version(3, stored_log(store, "table")))
    referee.import_file(strict, race="strict")
    referee.stewards("strict").penalty("A", {"places": 1}, by="Kim", reason="cut")
    assert [row.driver for row in referee.results("strict").rows] == ["B", "C", "A"]
    with pytest.raises(RefusedError, match="cannot void"):
        referee.stewards("strict").void(by="Kim", reason="rain")
    referee.stewards("table").void(by="Kim", reason="rain")
    assert {referee.verify(race).verdict for race in ("table", "strict")} == {"verified"}
