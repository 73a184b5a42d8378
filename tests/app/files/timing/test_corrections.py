"""What reader version 1 got wrong or left out, as a new import reads it."""

from pathlib import Path

import pytest

from racereferee.files.timing.kinds import read_timesheet
from tests.support.leagues import table
from tests.support.results import FAULTS, ac, acc, iracing, iracing_car, lap_table, rf2, rf2_car

SIGNED = ("--by", "Sam", "--reason", "as seen")


@pytest.fixture
def race(cli):
    """Drives one race through the command line."""

    class Race:
        def imported(self, content, *flags, race="r"):
            Path("result").write_bytes(content)
            return self.run("import", "result", "--id", race, *flags)["warnings"]

        def penalty(self, *arguments):
            self.run("penalty", "r", *arguments, *SIGNED)

        def rows(self, fields):
            assert self.run("verify", "r")["verdict"] == "verified"
            rows = self.run("results", "r")["rows"]
            return [" ".join(str(row[field]) for field in fields.split()) for row in rows]

        def run(self, *arguments):
            ran = cli(*arguments, "--json")
            assert ran.status == 0, ran.err
            return ran.json

    return Race()


def cars(content, session=""):
    return read_timesheet(content, "result", session).cars


def crew(car):
    ids = [one.player_id for one in car.members]
    return [car.driver, *car.co_drivers], ids, [lap.member for lap in car.laps]


@pytest.mark.parametrize("fault", ["swap", "joined ids"])
def test_a_driver_swap_in_assetto_corsa_leaves_one_car(race, fault):
    race.imported(FAULTS[fault])
    assert race.rows("driver laps gap_ms status team") == [
        "Al 3 0 finished Team 0",
        "Cy 3 3000 finished Team 1",
    ]
    shares = race.run("results", "r")["rows"][0]["crew"]
    assert [(one["laps"], one["drive_ms"]) for one in shares] == [(1, 60_000), (2, 120_000)]


def test_two_slots_that_allow_the_same_guids_are_two_cars():
    guids = ["1", "2", "3"]
    hit = {"Type": "COLLISION_WITH_CAR", "CarId": 0, "OtherCarId": 1}
    hit |= {"Driver": {"Name": "Bo", "Guid": "2"}, "OtherDriver": {"Name": "Cy", "Guid": "3"}}
    shared = (guids, ("Al", "1", 60_000), ("Bo", "2", 60_000))
    sheet = read_timesheet(ac(shared, (guids, ("Cy", "3", 130_000)), Events=[hit]), "result")
    assert crew(sheet.cars[0]) == (["Al", "Bo"], ["1", "2"], [0, 1])
    assert [(car.player_id, car.grid) for car in sheet.cars] == [("1", 2), ("3", 1)]
    assert [(one.car, one.other_car) for one in sheet.reports] == [(0, 1)]


def test_a_crew_under_one_name_is_told_apart_by_guid():
    (car,) = cars(ac((["1", "2"], ("Gannet", "2", 60_000), ("Gannet", "1", 60_000))))
    assert crew(car) == (["Gannet", "Gannet #2"], ["2", "1"], [0, 1])


def test_laps_stamped_in_unix_seconds_give_an_exact_result_at_a_lap(race):
    Path("decisions.csv").write_text("kind,lap\nresult_at_lap,2\n")
    race.imported(FAULTS["unix seconds"], "--decisions", "decisions.csv")
    assert race.rows("driver laps total_ms") == ["Al 2 120700", "Bo 2 120800"]


def test_a_server_that_has_run_for_weeks_still_stamps_milliseconds():
    laps = [("Al", "1", 60_000)] * 3
    (car,) = cars(ac((["1"], *laps), stamp=lambda ms: 1_700_000_000 + ms))
    assert [lap.elapsed_ms for lap in car.laps] == [60_000, 120_000, 180_000]


def test_a_car_that_competizione_disqualified_loses_by_a_ruling_that_can_be_revoked(race):
    assert race.imported(FAULTS["disqualified"]) == []
    assert race.rows("position driver status") == ["1 Bo finished", "None Al dsq"]
    race.run("revoke", "r", race.run("penalties", "r")[0]["id"], *SIGNED)
    assert race.rows("position driver") == ["1 Al", "2 Bo"]


def test_competiziones_own_file_leaves_cars_on_their_last_lap_running(race):
    (warning,) = race.imported(FAULTS["snapshot"])
    assert "before every car took the flag" in warning
    assert race.rows("position status") == ["1 finished", "2 running", "3 retired"]


def test_competiziones_own_drive_times_outrank_laps_that_include_the_wait(race):
    driven = [(2, 300_000), (0, 90_000), (0, 90_000)]
    laps = [{"carId": 0, "driverIndex": index, "laptime": ms} for index, ms in driven]
    content = acc((["Al", "", "Bo"], 3, 275_000, 180_000.4, 0, 95_000), laps=laps)
    assert crew(cars(content)[0]) == (["Al", "Bo"], ["SAl", "SBo"], [1, 0, 0])
    race.imported(content)
    shares = race.run("results", "r")["rows"][0]["crew"]
    assert [(one["laps"], one["drive_ms"]) for one in shares] == [(2, 180_000), (1, 95_000)]


def test_equal_times_are_parted_as_the_game_parts_them(race):
    race.imported(FAULTS["equal times"])
    assert race.rows("position driver") == ["1 Bo", "2 Al"]


@pytest.mark.parametrize(
    ("last_s", "positions", "order"),
    [(60.0003, (1, 2), ["1 Bo", "2 Al"]), (60, ("", ""), ["1 Al", "1 Bo"])],
)
def test_a_finer_time_outranks_position_and_with_neither_it_is_a_dead_heat(
    race, last_s, positions, order
):
    al, bo = positions
    race.imported(rf2(rf2_car("Al", [last_s], Position=al), rf2_car("Bo", [60], Position=bo)))
    assert race.rows("position driver") == order


def test_best_laps_are_ranked_before_they_are_rounded(race):
    race.imported(FAULTS["close pole"])
    assert race.rows("position driver best_lap_ms") == ["1 Bo 70000", "2 Al 70000"]


@pytest.mark.parametrize(
    "content",
    [
        rf2(rf2_car("Al", [70.0004, 71]), rf2_car("Bo", [75, 69.9996])),
        iracing(
            iracing_car("Al", "", 2, 0, 0, best_lap_time=700_004, best_lap_num=1),
            iracing_car("Bo", "", 2, 1, 1, best_lap_time=699_996, best_lap_num=2),
        ),
    ],
    ids=["rFactor 2", "iRacing"],
)
def test_a_races_fastest_lap_is_found_before_rounding(league, content):
    league.import_file(content, "r")
    assert [row.driver for row in league.results("r").rows if row.fastest_lap] == ["Bo"]


def test_a_file_saved_in_mid_race_warns_and_retires_only_who_had_stopped(race):
    (warning,) = race.imported(FAULTS["mid-race"])
    assert "saved in mid-race" in warning
    assert race.rows("driver status") == ["Al running", "Bo running", "Cy retired"]


def test_a_car_left_running_can_no_longer_serve_a_drive_through(race):
    Path("decisions.csv").write_text("driver,kind\nAl,drive_through\n")
    race.imported(FAULTS["mid-race"], "--decisions", "decisions.csv")
    assert race.rows("penalty_ms")[0] == "20000"


def test_after_the_flag_a_car_with_no_status_is_running_unless_it_stopped_long_before():
    others = rf2_car("Bo", [61] * 5, "None"), rf2_car("Cy", [61], "None")
    found = cars(rf2(rf2_car("Al", [60] * 6), *others))
    assert [car.ending for car in found] == ["finished", "running", "retired"]


def test_a_car_whose_last_lap_is_untimed_can_still_be_running():
    untimed = rf2_car("Bo", [61, 61, 61, 61, 63], "None").replace(">63<", ">--.----<")
    assert cars(rf2(rf2_car("Al", [60] * 6), untimed))[1].ending == "running"


def swaps(*stints):
    return "".join(f'<Swap startLap="{a}" endLap="{b}">{name}</Swap>' for name, a, b in stints)


def test_rfactors_swaps_say_who_drove_and_its_id_is_the_last_drivers():
    more = swaps(("Al", 1, 1), ("Bo", 2, 3), ("Al", 4, 4))
    (car,) = cars(rf2(rf2_car("Cy", [60] * 5, more=more, SteamID=76, GridPos=4, CarNumber="04")))
    assert crew(car) == (["Al", "Bo", "Cy"], ["", "", "76"], [0, 1, 1, 0, 2])
    assert (car.grid, car.number, car.number_text) == (4, 4, "04")


def test_both_members_score_whoever_started(race):
    race.run("season", "new", "cup")
    for number, (first, last) in enumerate([("Al", "Bo"), ("Bo", "Al")], start=1):
        shared = rf2_car(last, [60, 60], more=swaps((first, 1, 1), (last, 2, 2)))
        race.imported(rf2(shared, rf2_car("Cy", [61, 61])), race=f"r{number}")
        race.run("season", "add", "cup", f"r{number}", "--round", number)
    drivers = race.run("season", "standings", "cup")["drivers"]
    assert {one["driver"]: one["points"] for one in drivers} == {"Al": 50, "Bo": 50, "Cy": 36}


def test_namesakes_keep_their_points_by_number_whatever_the_rows_order(race):
    Path("roster.csv").write_text("driver,number,team\nAl,7,Ash\nAl,07,Elm\n")
    race.run("season", "new", "cup", "--roster", "roster.csv")
    namesakes = [("Al", [61], "7"), ("Al", [60], "07")]
    for number, order in enumerate([namesakes, namesakes[::-1]], start=1):
        race.imported(lap_table(*order, more="number"), race=f"r{number}")
        race.run("season", "add", "cup", f"r{number}", "--round", number)
    standings = race.run("season", "standings", "cup")
    assert [one["points"] for one in standings["drivers"]] == [50, 36]
    assert [one["team"] for one in standings["teams"]] == ["Elm", "Ash"]


def test_a_place_penalty_counts_only_the_cars_own_class(race):
    entries = ("Al", [60], "Pro"), ("Bo", [61], "Am"), ("Cy", [62], "Pro"), ("Di", [63], "Am")
    race.imported(lap_table(*entries, more="class"))
    race.penalty("Al", "--places", 1)
    assert race.rows("driver class_position") == ["Bo 1", "Cy 1", "Al 2", "Di 2"]


@pytest.mark.parametrize(
    ("seconds", "order"),
    [(3, "Al Bo Cy Di Ed Flo"), (5, "Al Cy Di Bo Ed Flo"), (500, "Al Cy Di Ed Bo Flo")],
)
def test_a_lapped_class_takes_a_time_penalty_by_its_own_gaps(race, seconds, order):
    race.imported(FAULTS["lapped classes"])
    race.penalty("Bo", "--time", seconds)
    assert race.rows("driver") == order.split()


def test_an_iracing_team_has_each_members_id_and_laps():
    people = [{"display_name": n, "cust_id": i, "laps_complete": i} for i, n in enumerate("AB", 2)]
    (car,) = cars(
        iracing(iracing_car("T", "", 5, 0, 0, driver_results=people, starting_position=0))
    )
    assert [(one.player_id, one.laps) for one in car.members] == [("2", 2), ("3", 3)]
    assert car.grid == 1


NUMBERED = {"Al": "7", "Bo": "07", "Cy": "007"}


@pytest.mark.parametrize(
    "content",
    [
        FAULTS["zeros"],
        rf2(*(rf2_car(name, [60 + len(no)], CarNumber=no) for name, no in NUMBERED.items())),
        iracing(*(iracing_car(name, "", 1, len(no), 0, no) for name, no in NUMBERED.items())),
    ],
    ids=["lap table", "rFactor 2", "iRacing"],
)
def test_leading_zeros_tell_cars_apart_in_commands_and_decisions(race, content):
    Path("decisions.csv").write_text("driver,kind,seconds\n7,time,10\n007,time,20\n")
    race.imported(content, "--decisions", "decisions.csv")
    race.penalty("#07", "--disqualify")
    assert race.rows("driver number number_text penalty_ms status") == [
        "Al 7 7 10000 finished",
        "Cy 7 007 20000 finished",
        "Bo 7 07 0 dsq",
    ]


def test_a_part_lap_is_neither_a_lap_nor_the_fastest(race):
    (warning,) = race.imported(FAULTS["part-lap"])
    assert warning.endswith("does not count: Bo")
    assert race.rows("driver laps best_lap_ms status")[-1] == "Bo 1 61000 retired"


def test_a_cool_down_lap_does_not_win(race):
    (warning,) = race.imported(FAULTS["cool-down"])
    assert "cool-down lap" in warning
    assert race.rows("driver laps status") == ["Al 3 finished", "Bo 3 finished", "Cy 3 finished"]


@pytest.mark.parametrize(
    ("second", "laps", "warned"),
    [
        (([61, 61, 20],), 2, "too quick"),
        (([61, 40],), 1, "too quick"),
        (([61, 59], "dnf"), 2, "see if it is whole"),
        (([61, 61], "dnf"), 2, None),
        (([65, 65, 55],), 3, None),
        (([61, 61, 61, 95], "finished"), 4, "a lap more than the others"),
        (([61, 61, 61, 62],), 4, "a lap more than the others"),
    ],
)
def test_only_a_plainly_false_last_lap_is_left_out(second, laps, warned):
    content = lap_table(("Al", [60] * 3), ("Bo", *second), ("Cy", [62] * 3))
    sheet = read_timesheet(content, "result", "race")
    assert len(sheet.cars[1].laps) == laps
    assert [warned in one for one in sheet.warnings] == [True] * bool(warned)


def test_a_part_lap_is_judged_by_its_own_class():
    entries = ("Al", [60] * 6, "P"), ("Bo", [90] * 4, "GT"), ("Cy", [91, 70], "GT")
    assert [len(car.laps) for car in cars(lap_table(*entries, more="class"))] == [6, 4, 1]


def test_a_finish_behind_the_safety_car_keeps_its_last_lap():
    entries = ("Al", [60, 60, 90]), ("Bo", [61, 61, 89]), ("Cy", [62, 62], "dnf")
    sheet = read_timesheet(lap_table(*entries), "result")
    assert ([len(car.laps) for car in sheet.cars], sheet.warnings) == ([3, 3, 2], ())


def test_a_lead_that_changes_while_every_car_is_slow_gets_a_warning():
    content = lap_table(("Al", [60, 60, 99]), ("Bo", [61, 61, 80]))
    assert "the lead changed on a slow last lap" in read_timesheet(content, "result").warnings[0]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (FAULTS["qualifying"], "laps.csv"),
        (lap_table(("Al", [60] * 9), ("Bo", [61] * 4), ("Cy", [62] * 2)), "laps.csv"),
        (lap_table(("Al", [60]), ("Bo", [61])), "Round 2 quali.csv"),
    ],
)
def test_a_table_that_looks_like_a_qualifying_warns_unless_its_session_is_named(content, name):
    assert "--session qualifying" in read_timesheet(content, name).warnings[0]
    assert read_timesheet(content, name, "race").warnings == ()


def test_a_lap_table_says_who_drove_who_pitted_and_who_started_where():
    rows = ["Al,1,60,5,a,no,3", "Al,2,80,5,a,Yes,", "Bo,3,61,5,b,0,", "AL,4,85,5,a,24.5,"]
    (car,) = cars(table("driver,lap,time,number,guid,pit,grid", *rows))
    assert crew(car) == (["Al", "Bo"], ["a", "b"], [0, 0, 1, 0])
    assert ([lap.pit_lane for lap in car.laps], car.grid) == ([False, True, False, True], 3)
