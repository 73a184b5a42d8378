"""What real result files do, beyond the samples: each in the smallest file that shows it."""

import json

import pytest

from racereferee import BadInputError, RefusedError
from tests.support.leagues import STEWARD, summary


def imported(league, data, fields="driver laps total_ms", **options):
    league.import_file(data if type(data) is bytes else json.dumps(data).encode(), "r", **options)
    assert league.verify("r").verdict == "verified"
    return summary(league, "r", fields)


def ac(results, laps, events=None):
    """Rows begin with name, GUID and slot."""
    who = ("DriverName", "DriverGuid", "CarId")
    return {
        "TrackName": "monza",
        "Type": "RACE",
        "Result": [dict(zip((*who, "TotalTime"), row, strict=False)) | row[4] for row in results],
        "Laps": [dict(zip((*who, "Timestamp", "LapTime"), row, strict=True)) for row in laps],
        "Events": events,
    }


AC_LAPS = [("Kim", "1", 0, 61000, 60000), ("Kim", "2", 1, 62000, 61000)]
AC_RESULTS = [("Kim", "1", 0, 60000, {}), ("Kim", "2", 1, 61000, {}), ("", "", 2, 0, {})]


def test_assetto_corsa_namesakes_stay_two_drivers_and_empty_slots_are_none(league):
    assert imported(league, ac(AC_RESULTS, AC_LAPS)) == [("Kim", 1, 60000), ("Kim #2", 1, 61000)]


def test_a_driver_listed_in_two_slots_has_all_laps_and_the_later_total(league):
    results = [("A", "1", 0, 60000, {}), ("A", "1", 5, 200000, {})]
    laps = [("A", "1", 0, 61000, 60000), ("A", "1", 5, 201000, 70000)]
    assert imported(league, ac(results, laps)) == [("A", 2, 200000)]


def test_a_server_managers_penalties_become_rulings_that_can_be_revoked(league):
    penalty = {"HasPenalty": True, "PenaltyTime": 5_000_000_000}
    results = [("A", "1", 0, 60000, penalty), ("B", "2", 1, 61000, {"Disqualified": True})]
    laps = [("A", "1", 0, 61000, 60000), ("B", "2", 1, 62000, 61000)]
    assert imported(league, ac(results, laps), "driver position total_ms") == [
        ("A", 1, 65000),
        ("B", None, 61000),
    ]
    league.stewards("r").revoke("R2", **STEWARD)
    assert summary(league, "r", "driver position") == [("B", 1), ("A", 2)]


def test_a_collision_that_both_cars_report_is_one_incident_with_no_time(league):
    kim, other = ({"Name": "Kim", "Guid": guid} for guid in "12")
    events = [
        {"Type": "COLLISION_WITH_CAR", "Driver": a, "OtherDriver": b, "ImpactSpeed": speed}
        for a, b, speed in ((kim, other, 20.2), (other, kim, 31.0))
    ]
    imported(league, ac(AC_RESULTS, AC_LAPS, events))
    (one,) = league.incidents("r")
    assert (one["drivers"], one["lap"], one["frame"]) == (["Kim", "Kim #2"], None, None)
    assert one["detail"] == "impact at 31 km/h"
    assert league.stewards("r").protest("Kim #2", incident=1, by="Kim", reason="hit me").id == "P1"


def acc(*lines, **rest):
    """Each line is a name, a lap count and a total."""
    board = [
        {
            "car": {"carId": 1000 + at, "raceNumber": at, "drivers": [{"lastName": name}]},
            "timing": {"lapCount": laps, "totalTime": total, "bestLap": 2147483647},
        }
        for at, (name, laps, total) in enumerate(lines)
    ]
    return {"sessionType": "R2", "sessionResult": {"leaderBoardLines": board}, **rest}


def test_competiziones_order_stands_even_where_a_stopped_cars_total_is_lower(league):
    data = acc(
        ("A", 9, 900000), ("Further", 5, 560000), ("Sooner", 5, 510000), ("Z", 0, 2147483647)
    )
    assert imported(league, data) == [
        ("A", 9, 900000),
        ("Further", 5, 560000),
        ("Sooner", 5, 510000),
        ("Z", 0, None),
    ]


def test_a_post_race_penalty_is_reported_and_not_added_again(league):
    penalty = {"carId": 1001, "penalty": "PostRaceTime", "penaltyValue": 30, "reason": "Cutting"}
    data = acc(("A", 9, 900000), ("B", 9, 925000), post_race_penalties=[penalty])
    assert imported(league, data) == [("A", 9, 900000), ("B", 9, 925000)]
    assert league.incidents("r")[0]["detail"] == "30 s, already in the total, for cutting"
    league.stewards("r").penalty("A", {"time": 26_000}, **STEWARD)
    assert summary(league, "r", "driver gap_ms") == [("B", 0), ("A", 1000)]


def test_competizione_may_lack_a_car_id_name_a_strange_car_and_break_a_name(league):
    data = acc(("Two\nLines", 2, 200000), laps=[{"carId": 7, "laptime": 90000}])
    del data["sessionResult"]["leaderBoardLines"][0]["car"]["carId"]
    content = json.dumps(data).replace("\\n", "\n").encode("utf-16-le")
    assert league.import_file(content, "r") == [
        "laps of cars that the result does not list were left out: 1"
    ]
    assert summary(league, "r") == [("Two Lines", 2, 200000)]


def test_a_result_cannot_be_taken_at_a_lap_whose_end_is_unknown(league):
    imported(league, acc(("A", 9, 900000)))
    with pytest.raises(RefusedError, match="does not say when each lap ended"):
        league.stewards("r").penalty(None, {"result_at_lap": 5}, **STEWARD)


def test_a_session_of_an_unknown_type_is_not_guessed(league):
    data = ac(AC_RESULTS, AC_LAPS) | {"Type": "DRIFT"}
    with pytest.raises(BadInputError, match="type is 'DRIFT'; say with --session"):
        imported(league, data)
    assert imported(league, data, "best_lap_ms", session="practice") == [(60000,), (61000,)]


def test_a_wrong_value_is_refused_by_its_field(league):
    with pytest.raises(BadInputError, match=r"leaderBoardLines\[0\].timing.lapCount is 'many'"):
        imported(league, acc(("A", "many", 900000)))


def test_a_wrong_value_that_the_result_does_not_need_is_let_be(league):
    empty_slot = ("", "", "none", [], {"BestLap": "never"})
    assert imported(league, ac([*AC_RESULTS, empty_slot], AC_LAPS), "laps") == [(1,), (1,)]


def iracing():
    def row(name, place, laps, interval, **rest):
        fields = {"finish_position": place, "laps_complete": laps, "interval": interval}
        return {"display_name": name, **fields, **rest}

    crew = [{"display_name": "First", "cust_id": 1}, {"display_name": "Second", "cust_id": 2}]
    race = [
        *(row("Lapped 2", 3, 4, -1), row("Lapped 1", 2, 4, -1), row("B", 1, 5, 20005)),
        row("The Team", 0, 5, 0, driver_results=crew),
    ]
    qualifying = [row("B", 0, 2, 0, best_qual_lap_time=901234)]
    return {
        "session_results": [
            {"simsession_number": -1, "simsession_name": "QUALIFY", "results": qualifying},
            {"simsession_number": 0, "simsession_name": "RACE", "results": race},
        ]
    }


@pytest.mark.parametrize("wrapper", ["data", "content"])
def test_iracings_main_race_is_read_wherever_it_stands(league, wrapper):
    assert imported(league, {wrapper: iracing()}, "position driver total_ms gap_ms") == [
        (1, "First", None, 0),
        (2, "B", None, 2001),
        (3, "Lapped 1", None, None),
        (4, "Lapped 2", None, None),
    ]


def test_iracings_qualifying_is_read_when_asked_for(league):
    assert imported(league, iracing(), "driver best_lap_ms", session="qualifying") == [("B", 90123)]


def test_time_is_added_to_a_gap_and_refused_for_a_lapped_car(league):
    imported(league, iracing())
    room = league.stewards("r")
    room.penalty("First", {"time": 5000}, **STEWARD)
    with pytest.raises(RefusedError, match="a time penalty cannot be ranked; drop places"):
        room.penalty("Lapped 1", {"time": 5000}, **STEWARD)
    room.penalty("Lapped 1", {"places": 1}, **STEWARD)
    assert summary(league, "r", "driver gap_ms") == [
        ("B", 0),
        ("First", 2999),
        ("Lapped 2", None),
        ("Lapped 1", None),
    ]


def rf2(*names, stream="", doctype="", after=""):
    drivers = "".join(
        f'<Driver><Name>{name}</Name><Lap num="1" et="10">--.----</Lap>'
        f'<Lap num="2" et="70">6{at}</Lap><FinishTime>12{at}</FinishTime></Driver>'
        for at, name in enumerate(names)
    )
    return (
        f'<?xml version="1.0" encoding="utf-8"?>{doctype}<rFactorXML><RaceResults><Race>'
        f"<Stream>{stream}</Stream>{drivers}</Race></RaceResults></rFactorXML>{after}"
    ).encode()


def test_entities_stay_text_and_nothing_is_fetched(league, tmp_path):
    (tmp_path / "other.txt").write_text("fetched")
    outside = f'<!ENTITY out SYSTEM "{(tmp_path / "other.txt").as_uri()}">'
    doctype = f'<!DOCTYPE rF [<!ENTITY in "expanded">{outside}]>'
    names = imported(league, rf2("&in;", "&out;", "A &amp; B & <C>", doctype=doctype), "driver")
    assert names == [("&in;",), ("&out;",), ("A & B & <C>",)]


def test_latin_1_beside_utf_8_and_junk_after_the_root_are_read(league):
    content = rf2("Ren?", "山田", after="\0\0<junk").replace(b"n?", b"n\xe9")
    assert imported(league, content) == [("René", 2, 120000), ("山田", 2, 121000)]


def test_of_many_reports_only_walls_and_each_contact_between_cars_are_incidents(league):
    reports = [
        (20.0, "A (x)(1)", "Cone"),
        (75.0, "A (x)(1)", "another vehicle B(3)"),
        (75.1, "B(3)", "another vehicle A (x)(1)"),
        (90.0, "B(3)", "Immovable"),
    ]
    stream = "".join(
        f'<Incident et="{at}">{who} reported contact (0.42) with {what}</Incident>'
        for at, who, what in reports
    )
    imported(league, rf2("A (x)", "B", stream=stream))
    assert [(one["kind"], one["lap"], one["drivers"]) for one in league.incidents("r")] == [
        ("contact", 2, ["A (x)", "B"]),
        ("wall_hit", 2, ["B"]),
    ]


@pytest.mark.parametrize(
    ("content", "holds"),
    [
        (rf2("A", stream="<Chat>gg <3</Chat>"), "chat"),
        (json.dumps(ac(AC_RESULTS, AC_LAPS)).encode(), "player ids"),
        (rf2("A"), None),
    ],
)
def test_export_warns_of_ids_and_chat(league, cli, content, holds):
    league.import_file(content, "r")
    warned = cli("export", "r").err
    assert f"holds {holds};" in warned if holds else warned == ""


@pytest.mark.parametrize(
    "content",
    [
        *(
            b"",
            b"\x89RACE\r\n\x1a cut",
            b"{}",
            b"[1, 2]",
            b'{"a": [1',
            b"<html><body>",
            b"\x89PNG\r\n\0\0",
            b"hello",
            b"a,b\n1,2",
        ),
        *(b"PK\x03\x04 cut", b'{"sessionType": "R"}', b"driver,lap,time\n", rf2("A")[:-5]),
    ],
)
def test_a_cut_off_or_unknown_file_lists_the_kinds_and_leaves_no_store(cli, tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    ran = cli("import", "file")
    assert ran.status == 2
    assert all(kind in ran.err for kind in ("lap table", "Competizione", "rFactor 2", "iRacing"))
    assert not (tmp_path / "referee.db").exists()
