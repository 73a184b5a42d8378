"""The readers that came after release 1, on real files and on the faults that such files have."""

import csv
import json

import pytest

from racereferee import BadInputError
from racereferee.domain.race.timesheet import Session
from racereferee.files.timing.kinds import FORMATS, read_timesheet, sessions_in
from tests.support import more_results as files
from tests.support.leagues import table
from tests.support.more_results import SAMPLES, raceroom_player, stats_record, stats_stage

REAL = """
    ac-offline-quick-race.json ac-offline-three-sessions.json alkamel-laps.csv alkamel-results.csv
    ams2-pcars2-five-races.json ams2-race.json ea-f1-race.json gtr-gtr2-no-finishers.txt
    gtr-race07-race.txt iracing-csv-teams.csv iracing-csv-three-classes.csv iracing-laps-race.json
    raceroom-missing-laps.json raceroom-race.json
"""


def sheet(content, session=""):
    return read_timesheet(content, "file", session)


def rows(league, fields="driver"):
    assert league.verify("r").verdict == "verified"
    found = league.results("r").rows
    return [" ".join(str(getattr(row, field)) for field in fields.split()) for row in found]


def result(league, content, fields="driver", **options):
    league.import_file(content, "r", **options)
    return rows(league, fields)


def decided(*lines):
    return {"decisions": table("driver,kind,seconds,lap", *lines)}


@pytest.mark.parametrize("name", REAL.split())
def test_a_real_file_gives_its_own_classification(cli, shared_data, name):
    path = shared_data / "more-results" / name
    session = ["--session", "race1 of lobby 50"] * ("five-races" in name)
    assert cli("import", path, "--id", "r", *session).status == 0
    assert cli("export", "r").status == cli("verify", "r.race").status == 0
    found = cli("results", "r", "--json").json["rows"]
    for row in found:
        row["driver"] = row["team"] if "teams" in name else row["driver"]
    text = path.with_suffix(".expected.csv").read_text("utf-8").replace("\xa0", " ")
    expected = list(csv.DictReader(text.splitlines()))
    assert len(found) == len(expected)
    for row, due in zip(found, expected, strict=True):
        own = row if due["position"] else next(r for r in found if r["driver"] == due["driver"])
        stated = {key: value for key, value in due.items() if value}
        assert {key: str(own[key]) for key in stated} == stated


def test_al_kamels_laps_with_the_stewards_penalties_give_its_results(league, shared_data):
    folder = shared_data / "more-results"
    league.import_file(folder / "alkamel-results.csv", "official")
    official = [f"{row.number_text} {row.total_ms}" for row in league.results("official").rows]
    penalties = decided("22,time,5,", "8,time,68,", "72,time,68,")
    laps = result(league, folder / "alkamel-laps.csv", "number_text total_ms", **penalties)
    assert laps == official


def test_formats_lists_every_reader_and_each_new_one_has_a_sample(cli):
    assert [one["name"] for one in cli("formats", "--json").json] == list(FORMATS)
    assert "order, laps, sectors" in cli("formats").out
    new = {name for name, one in FORMATS.items() if list(one.readers) == [1]}
    assert {sheet(content).kind for content in SAMPLES.values()} >= new


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(("seconds", "order"), [(1, ["Ada", "Bo"]), (3, ["Bo", "Ada"])])
def test_a_time_penalty_loses_a_place_only_if_it_exceeds_the_gap(league, name, seconds, order):
    assert result(league, SAMPLES[name], **decided(f"Ada,time,{seconds},")) == order


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_that_is_cut_off_is_refused_as_such(name):
    content = SAMPLES[name].removesuffix(b"// EOF //\n")
    with pytest.raises(BadInputError, match="cut off"):
        sheet(content[:-12])


@pytest.mark.parametrize("name", SAMPLES)
def test_each_listed_session_is_read_back_by_its_name(name):
    (listed,) = sessions_in(SAMPLES[name], "file")
    found = sheet(SAMPLES[name], listed.name.casefold())
    assert (found.session, found.track, len(found.cars)) == (Session.RACE, listed.track, 2)


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (files.raceroom(Race=[{}] * 1001), "1,000 cars"),
        (files.stats(stats_stage(*[("A", [], "DNF")] * 1001)), "1,000 cars"),
        (files.race_07("Laps=20001"), "20,000 laps"),
        (files.race_07("\n" * 200_000), "200,000 lines"),
        (files.ac_offline([], **dict.fromkeys(map(str, range(1001)), ())), "1,000 cars"),
        (files.ea_f1(*[("A", [], "", 0)] * 1001), "1,000 cars"),
        (files.iracing_csv(*["1"] * 10_001), "10,000 rows"),
        (files.lap_chart(*((car, True, ("A", car, 9)) for car in range(1001))), "1,000 cars"),
        (files.al_kamel_results(*["1"] * 1001), "1,000 rows"),
        (files.al_kamel_laps(*["1"] * 200_001), "200,000 rows"),
    ],
    ids=range(10),
)
def test_a_file_over_a_limit_is_refused_with_the_limit(content, limit):
    with pytest.raises(BadInputError, match=f"at most {limit}"):
        sheet(content)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (table("Time,Lap,Driver,Team,Incident,Penalty", "1:30,1,Ada,Red,Cut,Warning"), "EA F1"),
        (table("NUMBER;BESTLAP_1;BESTLAP_1_LAPNUM", "7;1:30.000;4"), "table of best laps"),
        (b'{"chunk_info": {"rows": 600}}', "index of a lap chart"),
    ],
)
def test_a_known_file_with_no_result_is_refused_by_name(league, content, name):
    with pytest.raises(BadInputError, match=name):
        league.import_file(content, "r")


def test_no_time_penalty_puts_a_finisher_behind_a_car_that_retired_below_it(league):
    players = [raceroom_player("Ada", [60_000]), raceroom_player("Bo", [59_000], "DidNotFinish")]
    found = result(league, files.raceroom(Race=players), "driver status", **decided("Ada,time,9,"))
    assert found == ["Ada finished", "Bo retired"]


def test_a_finisher_whose_laps_were_lost_keeps_its_place_and_its_gap(league):
    players = [
        raceroom_player("Ada", [60_000, -1000], TotalTime=180_000),
        raceroom_player("Bo", [61_000] * 3),
        raceroom_player("Cy", [90_500] * 2),
    ]
    content = files.raceroom(Race=players)
    assert "every lap of Ada" in sheet(content).warnings[0]
    assert result(league, content, **decided("Ada,time,4,")) == ["Bo", "Ada", "Cy"]


def test_a_result_can_be_taken_at_a_lap_if_the_file_says_when_laps_ended(league):
    players = [raceroom_player("Ada", [61_000, 60_000]), raceroom_player("Bo", [60_000, 70_000])]
    found = result(league, files.raceroom(Race=players), **decided(",result_at_lap,,1"))
    assert found == ["Bo", "Ada"]
    with pytest.raises(BadInputError, match="does not say when each lap ended"):
        league.import_file(SAMPLES["race-07"], "other", **decided(",result_at_lap,,1"))


def test_a_penalty_that_costs_a_lap_is_ranked_by_the_time_of_the_lap_before(league):
    players = [raceroom_player("Ada", [60_000] * 3), raceroom_player("Bo", [95_000] * 2)]
    content, rules = files.raceroom(Race=players), b"penalty_costs_laps = true"
    found = result(league, content, "driver laps", rules=rules, **decided("Ada,time,60,"))
    assert found == ["Ada 2", "Bo 2"]


def test_the_oldest_raceroom_files_are_placed_without_laps_and_take_no_time_penalty(league):
    players = [
        {"Username": name, "BestLapTime": ms} for name, ms in (("Ada", 61_000), ("Bo", 60_000))
    ]
    found = result(league, files.raceroom(Race=players), "position driver best_lap_ms status")
    assert found == ["1 Ada 61000 finished", "2 Bo 60000 finished"]
    with pytest.raises(BadInputError, match="no total or gap"):
        league.import_file(files.raceroom(Race=players), "other", **decided("Ada,time,5,"))


def test_raceroom_gives_sectors_ids_the_grid_and_each_contact_once():
    players = [raceroom_player(name, [60_000], UserId=at + 1) for at, name in enumerate("AB")]
    players[0]["StartPosition"] = 2
    for player, other in zip(players, (2, 1), strict=True):
        player["RaceSessionLaps"][0]["Incidents"] = [{"Type": 0, "OtherUserId": other}, {"Type": 6}]
    found = sheet(files.raceroom(Race=[raceroom_player("C", [1])], Race2=players), "race2")
    first = found.cars[0]
    assert (first.player_id, first.grid, first.laps[0].sectors_ms) == ("1", 2, (20_000, 40_000))
    assert [(one.kind, one.car, one.other_car, one.lap) for one in found.reports] == [
        ("contact", 0, 1, 1)
    ]


def test_a_servers_history_lists_only_races_with_results_and_reads_the_latest():
    first, last = (stats_stage((name, [60], "Finished")) for name in ("Ada", "Bo"))
    content = files.stats(first, stats_stage(), last)
    names = [one.name for one in sessions_in(content, "file")]
    assert names == ["race1 of lobby 10", "race1 of lobby 12"]
    assert [sheet(content, name).cars[0].driver for name in (*names, "")] == ["Ada", "Bo", "Bo"]


def test_a_servers_history_of_the_wrong_shape_is_refused_by_its_field():
    with pytest.raises(BadInputError, match="stats must be an object"):
        sheet(b'{"stats": 5}')


def test_a_finisher_whom_the_servers_result_lacks_is_placed_and_a_leaver_is_named(league):
    cars = [
        ("Ada", [60, 60], "Finished"),
        ("Bo", [61, 61], "Finished"),
        ("Cy", [62, 62], "Finished"),
    ]
    content = files.stats(stats_stage(*cars, ("Di", [70], "Retired"), unlisted=("Bo", "Di")))
    assert result(league, content) == ["Ada", "Bo", "Cy"]
    assert "lacks Di, who left after lap 1" in sheet(content).warnings[1]


def test_automobilista_gives_ids_pit_laps_and_each_impact_once_with_its_time():
    events = [
        stats_record(0, "", "Impact", 70, OtherParticipantId=1),
        stats_record(1, "Bo", "Impact", 71, OtherParticipantId=0),
        stats_record(0, "", "State", 110, NewState="EnteringPits"),
    ]
    cars = ("", [60, 60], "Finished"), ("Bo", [61], "DNF")
    found = sheet(files.stats(stats_stage(*cars, events=events)))
    first = found.cars[0]
    assert (first.driver, first.player_id) == ("Ada", "7656")
    assert [lap.pit_lane for lap in first.laps] == [False, True]
    assert [(one.other_car, one.lap, one.elapsed_ms) for one in found.reports] == [(1, 2, 70_000)]


def test_f1_challenge_keeps_its_own_order_and_needs_no_end_mark(league):
    slots = (
        "Driver=Cy RacePlace=3 RaceLaps=4 RaceTime=DQ",
        "Driver=Bo RacePlace=2 RaceLaps=2 RaceTime=DNF",
        "Driver=Ada RacePlace=1 RaceLaps=7 RaceBestLap=1:15.645 RaceTime=0:09:41.649",
    )
    content = files.race_07(*slots, game="F1 Challenge 99-02", end="")
    assert result(league, content, "driver laps total_ms status") == [
        *("Ada 7 581649 finished", "Bo 2 None retired", "Cy 4 None dsq")
    ]


def test_offline_racerooms_repeated_slots_and_negative_times_are_no_cars_or_totals(league):
    slot = "Driver={} Laps=3 LapDistanceTravelled={} RaceTime=-2147483648:-21474:-3402823466.000"
    content = files.race_07(slot.format("Bo", 10.5), slot.format("Ada", 900.25), end="")
    content += b"\n[Slot000]\nDriver=Bo\n[END]\n[Slot009]\nDriver=Old\n"
    assert result(league, content, "driver total_ms status") == [
        *("Ada None running", "Bo None running")
    ]


@pytest.mark.parametrize(("number", "laps_ms"), [(0, [61_000, None]), (2, [None, 61_000])])
def test_race_07_counts_laps_from_0_and_gtr2_from_1(number, laps_ms):
    content = files.race_07(f"Driver=Ada SteamId=Unknown Laps=2 Lap=({number},5,1:01.000)")
    (car,) = sheet(content).cars
    assert ([lap.lap_ms for lap in car.laps], car.player_id) == (laps_ms, "")


def test_an_offline_car_that_the_order_lacks_is_placed_by_its_laps(league):
    content = files.ac_offline([2, -1, 0, 3], Cy=[62_000], Bo=[61_000], Ada=[60_000])
    assert result(league, content) == ["Ada", "Bo", "Cy"]


def test_an_ea_f1_penalty_is_a_ruling_whose_revocation_restores_the_order(cli, league):
    cars = (
        ("Bo", [62], "FINISHED", 0),
        ("Ada", [60], "FINISHED", 3),
        ("Cy", [59], "DISQUALIFIED", 0),
    )
    assert result(league, files.ea_f1(*cars), "driver total_ms status") == [
        *("Bo 62000 finished", "Ada 63000 finished", "Cy 59000 dsq")
    ]
    assert cli("revoke", "r", "R1", "--by", "Sam", "--reason", "as seen").status == 0
    assert rows(league)[:2] == ["Ada", "Bo"]


def test_an_ea_f1_file_with_no_classification_gives_the_cars_as_they_stood(league):
    content = files.ea_f1(("Ada", [60, 60, 0], "", 0), ("Bo", [61, 0], "", 0), classified=False)
    assert result(league, content, "driver laps status") == ["Ada 2 running", "Bo 1 running"]


def test_a_sprint_shootout_is_a_qualifying():
    content = files.ea_f1(("Ada", [60], "FINISHED", 0), session="Sprint Shootout 1")
    assert sheet(content).session is Session.QUALIFYING


def test_iracings_csv_gives_a_team_its_crew_and_tells_namesakes_apart_by_id():
    content = files.iracing_csv(
        *("1,GT,-5,-5,Red,2,07,0,Running,-00.000,9", "1,GT,-5,51,René,2,07,0,Running,-,4"),
        *("1,GT,-5,52,Bo,2,07,0,Running,-,5", "2,GT,-6,-6,Red,1,7,29,Black flag,-1 L,8"),
        "2,GT,-6,61,Cy,1,7,29,Black flag,-,8",
    )
    found = sheet(content)
    first, second = found.cars
    assert (first.driver, first.co_drivers, first.team) == ("René", ("Bo",), "Red")
    assert (first.number_text, first.grid, second.driver) == ("07", 2, "Cy")
    assert [(one.player_id, one.laps) for one in first.members] == [("51", 4), ("52", 5)]
    assert (found.track, [one.car for one in found.imposed]) == ("Spa", [1])


def test_a_lap_chart_says_who_drove_each_lap_and_times_a_lap_that_the_game_did_not():
    chart = json.loads(files.lap_chart((-5, True, ("Ada", 1, 60), ("Bo", 2, 90), ("Ada", 1, 61))))
    chart[2] |= {"lap_time": -1, "lap_events": ["pitted", "car contact"]}
    found = sheet(files.encoded({"content": chart}))
    (car,) = found.cars
    assert (car.team, car.co_drivers, found.reports[0].lap) == ("Red", ("Bo",), 2)
    assert [(lap.member, lap.lap_ms, lap.pit_lane) for lap in car.laps] == [
        *((0, 60_000, False), (1, 90_000, True), (0, 61_000, False))
    ]


@pytest.mark.parametrize("chunk", [slice(500), slice(500, None)])
def test_one_chunk_of_a_longer_lap_chart_is_refused(chunk):
    chart = json.loads(files.lap_chart((1, True, *[("Ada", 1, 60)] * 600)))
    with pytest.raises(BadInputError, match="chunks of 500 rows"):
        sheet(files.encoded(chart[chunk]))


def test_al_kamels_results_give_crews_every_status_and_names_for_nameless_cars(league):
    content = files.al_kamel_results(
        *("1;21;Classified;9;1:00'01.868;;;Ada;Bo;GT;", "2;021;Not classified;2;3:00.000;;;;;GT;"),
        *(";3;Excluded;9;59:00.000;;;Cy;;GT;", ";4;Not started;0;;;;Di;;GT;"),
    )
    assert result(league, content, "driver total_ms status") == [
        *("Ada 3601868 finished", "Car #021 180000 retired", "Cy 3540000 dsq", "Di None dns")
    ]
    assert sheet(content).cars[0].co_drivers == ("Bo",)


def test_al_kamels_qualifying_is_no_lap_table(league):
    lines = (
        "POS;NUMBER;DRIVER;LAPS;LAP;TIME;GAP_FIRST",
        "1;7;Ada;3;1;1:30.000;-",
        "2;8;Bo;9;1;1:31.000;",
    )
    assert result(league, table(*lines), "driver best_lap_ms") == ["Ada 90000", "Bo 91000"]
    assert sheet(table(*lines)).session is Session.QUALIFYING


def test_al_kamels_laps_end_at_the_flag_and_say_who_drove():
    content = files.al_kamel_laps(
        *("7;1;1:00.000;1:00.000;B;Ada;GF;", "7;2;1:00.000;2:00.000;;Bo;FF;"),
        "7;3;2:00.000;4:00.000;B;Bo;FF;",
    )
    laps = sheet(content).cars[0].laps
    assert [(lap.member, lap.pit_lane) for lap in laps] == [(0, True), (1, False)]


@pytest.mark.parametrize("bo", [["1:01.000", "2:02.000"], ["2:10.000"]], ids=["close", "lapped"])
def test_al_kamels_winner_has_finished_even_if_its_own_lap_is_not_marked(league, bo):
    laps = [f"8;{at};;{end};;Bo;{'FF' * (end == bo[-1])};" for at, end in enumerate(bo, 1)]
    content = files.al_kamel_laps("7;1;;1:00.000;;Ada;GF;", "7;2;;2:00.000;;Ada;GF;", *laps)
    assert result(league, content, "driver status") == ["Ada finished", "Bo finished"]


def test_iracings_event_log_is_no_lap_chart():
    row = {"event_seq": 1, "group_id": 5, "cust_id": 5, "lap_number": 0, "session_time": 9}
    with pytest.raises(BadInputError, match="iRacing's event log"):
        sheet(files.encoded([row, row | {"lap_number": 3}]))


@pytest.mark.parametrize(
    ("ids", "crews"),
    [(("5,5", "5,51"), [("Bo",)]), (("-1,-1", "-1,-1"), [("Ada",), ("Bo",)])],
    ids=["a team's id with no minus", "two cars with one id"],
)
def test_iracings_csv_neither_splits_a_crew_nor_loses_a_car(ids, crews):
    lines = (f"1,GT,{own},{name},1,7,0,,-,9" for own, name in zip(ids, ("Ada", "Bo"), strict=True))
    assert [(car.driver, *car.co_drivers) for car in sheet(files.iracing_csv(*lines)).cars] == crews


def test_two_of_iracings_tables_in_one_file_are_not_one_race():
    with pytest.raises(BadInputError, match="line 7: this car is on line 5 too"):
        sheet(files.iracing_csv(*[f"{at},GT,{at},{at},A{at},1,7,0,,-,9" for at in (1, 2)] * 2))


@pytest.mark.parametrize(
    ("ada_ms", "statuses"),
    [([], "finished finished running"), ([-1000], "running running running")],
    ids=["ended", "abandoned"],
)
def test_a_raceroom_race_with_no_statuses_ended_if_its_leader_began_no_other_lap(ada_ms, statuses):
    laps_ms = [60_000, 60_000, *ada_ms], [61_000, 61_000], [62_000, -1000]
    players = [raceroom_player(name, own, "None") for name, own in zip("ABC", laps_ms, strict=True)]
    assert [car.ending for car in sheet(files.raceroom(Race=players)).cars] == statuses.split()


def test_a_servers_race_with_laps_and_no_result_is_not_passed_over_in_silence():
    cars = ("Cy", [70], "Retired"), ("Bo", [61, 61], "InPits"), ("Di", [60, 60], "Racing")
    unfinished = stats_stage(*cars, unlisted=("Bo", "Cy", "Di"))
    content = files.stats(stats_stage(("Ada", [60], "Finished")), unfinished)
    assert len(sessions_in(content, "file")) == 1
    assert sheet(content).cars[0].driver == "Ada"
    assert '--session "race1 of lobby 11"' in sheet(content).warnings[0]
    for found in sheet(content, "race1 of lobby 11"), sheet(files.stats(unfinished)):
        assert [f"{car.driver} {car.ending}" for car in found.cars] == [
            *("Di running", "Bo running", "Cy retired")
        ]
        assert "wrote no result" in found.warnings[0]


def test_a_driver_who_did_every_lap_has_finished_though_the_server_never_said_so(league):
    cars = ("Ada", [60, 60], "Racing"), ("Bo", [61, 61], "Finished")
    content = files.stats(stats_stage(*cars, unlisted=["Ada"]))
    assert result(league, content, "driver status") == ["Ada finished", "Bo finished"]


def test_lobbies_with_no_index_are_numbered():
    content = files.stats(*[stats_stage(("Ada", [60], "Finished"))] * 2).replace(b'"index', b'"x')
    assert [one.name[-7:] for one in sessions_in(content, "file")] == ["lobby 1", "lobby 2"]


def test_a_stopped_car_with_no_time_leaves_the_finishers_behind_it_their_gaps(league):
    cars = ("Ada", [60], "DNF"), ("Bo", [61], "Finished"), ("Cy", [62], "Finished")
    content = files.stats(stats_stage(*cars) | {"events": {}})
    assert result(league, content, **decided("Bo,time,5,")) == ["Ada", "Cy", "Bo"]
