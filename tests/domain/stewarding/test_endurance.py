"""The limits on drive time and the mandatory stops, as an import applies them."""

import attrs
import pytest

from racereferee.domain.race.steward_events import RulingMade
from racereferee.replay.log.links import START, linked
from racereferee.replay.log.race_topics import RACE_TOPICS, race_events
from racereferee.replay.racefile.format import read_race_file, write_race_file
from tests.support.leagues import STEWARD, finishing, summary, table
from tests.support.results import FAULTS, rf2, rf2_car


def laps(*cars):
    """Each car has a letter for each lap's driver, a small one if it pitted. A lap is a minute."""
    rows = (
        f"{name.upper()},{number},{lap},60.{number},{int(name.islower())}"
        for number, car in enumerate(cars)
        for lap, name in enumerate(car, start=1)
    )
    return table("driver,number,lap,time,pit", *rows)


def penalties_s(league, content, rules):
    assert league.import_file(content, "r", rules=rules.encode(), session="race") == []
    assert league.verify("r").verdict == "verified"
    return {row.driver: row.penalty_ms // 1000 for row in league.results("r").rows}


def test_each_member_of_a_crew_that_finishes_must_drive_the_least_time(league):
    content = laps("AABBAA", "CCCCCD", "EFGGGG", "HI")
    assert penalties_s(league, content, "min_drive_s = 120") == {"A": 0, "C": 60, "E": 120, "H": 0}


def test_stints_add_up_to_the_most_time_even_in_a_car_that_retires(league):
    content = laps("AAABBB", "CCDDCC", "EEEE")
    assert penalties_s(league, content, "max_drive_s = 200") == {"A": 0, "C": 60, "E": 60}


def test_each_missed_stop_costs_and_laps_in_and_out_are_one_stop(league):
    content = laps("AaAaAA", "BbbBBB", "CCCCCC", "DDEEDD", "FF")
    expected = {"A": 0, "B": 60, "C": 120, "D": 0, "F": 0}
    assert penalties_s(league, content, "mandatory_stops = 2") == expected


def test_the_games_own_count_of_stops_outranks_a_drive_through_the_pit_lane(league):
    drove_through = rf2_car("A", [60, 70], Pitstops=0).replace('num="2"', 'num="2" pit="1"')
    content = rf2(drove_through, rf2_car("B", [60, 80], Pitstops=1))
    assert penalties_s(league, content, "mandatory_stops = 1") == {"A": 60, "B": 0}


def test_a_league_sets_the_penalty_and_stewards_can_revoke_it(league):
    rules = b'min_drive_s = 100\nladders.drive_time.rungs = [{ kind = "dsq" }]'
    league.import_file(laps("AAAB", "CCDD"), "r", rules=rules)
    assert summary(league, "r", "driver status") == [("C", "finished"), ("A", "dsq")]
    league.stewards("r").revoke("R1", **STEWARD)
    assert summary(league, "r", "driver position") == [("A", 1), ("C", 2)]
    assert league.verify("r").verdict == "verified"


@pytest.mark.parametrize(
    ("content", "rules", "warning"),
    [
        (finishing("A", "B"), b"mandatory_stops = 1", "marks no pit stop"),
        (FAULTS["lapped classes"], b"max_drive_s = 1", "no drive times to check for Al, Bo"),
    ],
    ids=["stops", "drive time"],
)
def test_what_the_file_does_not_say_is_a_warning_and_no_penalty(league, content, rules, warning):
    (found,) = league.import_file(content, "r", rules=rules)
    assert warning in found
    assert not any(row.penalty_ms for row in league.results("r").rows)


@pytest.mark.parametrize("rules", ["min_drive_s = 100", "max_drive_s = 150", "mandatory_stops = 2"])
def test_a_log_without_the_penalty_does_not_verify(league, tmp_path, rules):
    assert penalties_s(league, laps("AAaB"), rules) == {"A": 60}
    league.export("r", file := tmp_path / "r.race")
    log = read_race_file(file)
    kept = [event for event in race_events(log.records) if not isinstance(event, RulingMade)]
    records = list(linked(START, map(RACE_TOPICS.encode, kept)))
    write_race_file(attrs.evolve(log, records=records, batches=lambda: iter(())), file)
    found = league.verify(file)
    assert found.verdict == "mismatch"
    assert "lacks a penalty for drive time or a missed stop" in found.reason
