import attrs
import pytest

from racereferee import Referee, RefusedError
from racereferee.domain.race.reread_events import CarReread, ResultReread
from racereferee.domain.race.steward_events import RulingMade
from racereferee.files.timing.kinds import FORMATS
from racereferee.replay.racefile.format import parse_race_file, race_file_bytes
from racereferee.replay.racefile.tampering import with_events
from tests.support.leagues import STEWARD, finishing, summary, table
from tests.support.old_imports import import_as_before
from tests.support.results import FAULTS, ac, lap_table
from tests.support.service import served

ONLY_DETAIL = ("lapped classes", "zeros", "qualifying")
RESULT = "driver position laps total_ms best_lap_ms status"
SHARED_NUMBER = table(
    "driver,lap,time,number", "Al,1,60,7", "Al,2,60,7", "Bo,3,61,07", "Bo,4,61,07", "Cy,1,62,8"
)


def in_force(stewards):
    return [(p["driver"], p["kind"], p["amount"]) for p in stewards.penalties() if not p["revoked"]]


def use_reader(monkeypatch, version, change):
    """Makes a version of the lap table's reader that changes what version 1 reads."""
    readers = FORMATS["lap table"].readers
    monkeypatch.setitem(readers, version, lambda file: change(readers[1](file)))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_misreading_is_noted_and_rereading_gives_todays_result(league, fault):
    import_as_before(league, FAULTS[fault])
    league.import_file(FAULTS[fault], "today")
    before, verdict = league.results("r"), league.verify("r")
    assert (verdict.verdict, bool(verdict.notes)) == ("verified", fault not in ONLY_DETAIL)
    done = league.reread("r")
    assert bool(done["changes"]) == bool(verdict.notes)
    assert summary(league, "r", RESULT) == summary(league, "today", RESULT)
    assert league.laps("r") == league.laps("today")
    assert (league.verify("r").verdict, league.verify("r").notes) == ("verified", ())
    assert league.results("r", as_of=before.version) == before
    assert league.reread("r") == done | {"id": None, "changes": [], "warnings": []}


def test_a_race_that_was_read_right_is_left_alone(league, cli):
    import_as_before(league, finishing("Al", "Bo"))
    version = league.version("r")
    assert cli("verify", "r", "--json").json["notes"] == []
    assert "nothing was recorded" in cli("reread", "r").out
    assert league.version("r") == version


@pytest.mark.parametrize("apart", [False, True])
def test_rulings_cases_and_seasons_follow_two_cars_into_one(league, cli, tmp_path, apart):
    laps = ("Al", "1", 60_000), ("Bo", "2", 60_500), ("Bo", "2", 59_000)
    hit = {"Type": "COLLISION_WITH_CAR", "CarId": 1, "OtherCarId": 0, "ImpactSpeed": 9}
    hit |= {"Driver": {"Name": "Cy", "Guid": "3"}, "OtherDriver": {"Name": "Bo", "Guid": "2"}}
    file = ac((["1", "2"], *laps), (["3"], *[("Cy", "3", 61_000)] * 3), Events=[hit])
    stewards = import_as_before(league, file, apart=apart)
    stewards.penalty("Bo", {"time": 1000, "licence_points": 2, "deleted_lap": 2}, **STEWARD)
    stewards.penalty("Cy", {"warning": 0}, **STEWARD)
    stewards.protest("Bo", incident=1, by="Cy", reason="hit me")
    league.seasons.new("s", roster=table("driver,player_id", "Al Ash,1", "Bo Birch,2", "Cy,3"))
    league.seasons.add("s", "r", round_number=1)
    before = league.seasons.standings("s")
    assert "Bo and Al are one car" in cli("verify", "r").out

    assert "Recorded C1" in cli("reread", "r", "--by", "Sam").out
    assert summary(league, "r", "driver total_ms best_lap_ms") == [
        ("Al", 180_500, 60_000),
        ("Cy", 183_000, 61_000),
    ]
    assert {p["person"] for p in stewards.penalties() if p["kind"] == "licence_points"} == {"Bo"}
    assert ("Cy", "warning", None) in in_force(stewards)
    assert [(one["id"], one["drivers"]) for one in league.incidents("r")] == [(1, ["Cy", "Al"])]
    assert stewards.cases()[0]["against"] == "Al"
    assert stewards.history()[-1]["id"] == "C1"
    points = {row["driver"]: row["points"] for row in league.seasons.standings("s")["drivers"]}
    assert points == {"Al Ash": 25, "Bo Birch": 25, "Cy": 18}
    assert league.seasons.standings("s", as_of=before["version"]) == before

    stewards.rule("P1", {"time": 5000}, **STEWARD)
    copy = Referee(tmp_path / "copy.db")
    copy.import_file(league.export_bytes("r"), "r")
    for read in (Referee.results, Referee.laps, Referee.incidents, Referee.verify):
        assert read(copy, "r") == read(league, "r")
    assert (copy.verify("r").verdict, copy.results("r").rows[0].driver) == ("verified", "Cy")
    assert cli("events", "r", "--json").status == 0
    if apart:
        assert not any(row.get("player_id") for row in league.events("r"))
        assert "'1'" not in str(list(league.events("r")))


def test_a_car_that_splits_keeps_its_penalties_with_its_first_driver(league, monkeypatch):
    def split(sheet):
        shared, other = sheet.cars
        halves = (
            attrs.evolve(shared, driver=name, co_drivers=(), laps=shared.laps[:laps])
            for name, laps in (("Bo", 4), ("Al", 2))
        )
        return attrs.evolve(sheet, cars=(other, *halves))

    use_reader(monkeypatch, 99, split)
    stewards = import_as_before(league, SHARED_NUMBER, apart=True)
    stewards.penalty("Al", {"time": 1000}, **STEWARD)
    stewards.penalty("Bo", {"licence_points": 3}, **STEWARD)
    assert "Bo no longer shares a car with Al" in league.reread("r")["warnings"][0]
    assert in_force(stewards) == [("Al", "time", 1000), ("Bo", "licence_points", 3)]
    assert league.verify("r").verdict == "verified"


def test_a_penalised_car_that_is_gone_stays_as_a_non_starter(league, monkeypatch):
    use_reader(monkeypatch, 99, lambda sheet: attrs.evolve(sheet, cars=sheet.cars[2:]))
    stewards = import_as_before(league, lap_table(("Al", [60]), ("Bo", [61]), ("Cy", [62])))
    stewards.penalty("Bo", {"warning": 0}, **STEWARD)
    assert "Bo is no longer in the file" in league.reread("r")["warnings"][0]
    assert summary(league, "r", "driver status") == [("Cy", "finished"), ("Bo", "dns")]
    assert (in_force(stewards), league.verify("r").verdict) == (
        [("Bo", "warning", None)],
        "verified",
    )


def test_the_files_own_penalties_follow_and_a_revoked_one_stays_revoked(league, monkeypatch):
    def lenient(sheet):
        first, _ = sheet.imposed
        return attrs.evolve(sheet, imposed=(first, attrs.evolve(first, car=2)))

    use_reader(monkeypatch, 99, lenient)
    file = lap_table(("Al", [60], "dsq"), ("Bo", [61], "dsq"), ("Cy", [62]))
    stewards = import_as_before(league, file)
    stewards.revoke("R1", **STEWARD)
    stewards.finalize(**STEWARD)
    with pytest.raises(RefusedError, match="--review"):
        league.reread("r")
    league.reread("r", review=True)
    assert (in_force(stewards), league.verify("r").verdict) == ([("Cy", "dsq", None)], "verified")


def test_a_vote_follows_its_car(league):
    stewards = import_as_before(league, FAULTS["swap"])
    league.seasons.new("s", rules=table("[panel]", "quorum = 2"))
    league.seasons.add("s", "r", round_number=1)
    stewards.protest("Al", lap=1, by="Cy", reason="hit me")
    stewards.vote("P1", {"time": 5000}, **STEWARD)
    league.reread("r")
    stewards.vote("P1", {"time": 5000}, by="Tess", reason="agreed")
    assert in_force(stewards) == [("Al", "time", 5000)]


@pytest.mark.parametrize(
    ("kind", "forge"),
    [
        (CarReread, lambda e: [CarReread(attrs.evolve(e.timing, team="x"))]),
        (ResultReread, lambda e: [attrs.evolve(e, successors=e.successors[::-1])]),
        (ResultReread, lambda e: [attrs.evolve(e, successors=(7, 7))]),
        (ResultReread, lambda e: [attrs.evolve(e, reader_version=1)]),
        (ResultReread, lambda _: []),
        (RulingMade, lambda _: []),
    ],
)
def test_a_forged_correction_is_a_mismatch(league, tmp_path, kind, forge):
    import_as_before(league, FAULTS["disqualified"])
    league.reread("r")
    log = with_events(
        parse_race_file(league.export_bytes("r"), "r"),
        lambda events: [x for e in events for x in (forge(e) if type(e) is kind else [e])],
    )
    (tmp_path / "forged.race").write_bytes(race_file_bytes(log))
    assert league.verify(tmp_path / "forged.race").verdict == "mismatch"


def test_the_service_notes_a_misreading_and_a_steward_corrects_it(tmp_path):
    with served(tmp_path) as hosted:
        import_as_before(hosted.referee, FAULTS["swap"])
        assert "are one car" in hosted.ok(None, "GET", "/races/r/verdict")["notes"][0]
        assert hosted.ok("steward", "POST", "/races/r/reread")["id"] == "C1"
        assert hosted.ok(None, "GET", "/races/r/verdict")["notes"] == []
        assert hosted.ok(None, "GET", "/races/r/history")[-1]["by"] == "Sam Steward"
