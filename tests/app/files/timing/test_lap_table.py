import datetime as dt

import pytest

from racereferee import BadInputError
from racereferee.files.timing.kinds import read_timesheet
from racereferee.files.timing.lap_times import parse_time_ms
from tests.support.leagues import table
from tests.support.tables import WAYS_TO_SAVE, clean, workbook

ROWS = [
    ["driver", "lap", "time"],
    ["José", "1", "1:23.456"],
    ["Ann", "1", "84.5"],
    ["José", "2", "1:22.001"],
    ["Ann", "2", "1:25.25"],
]
LAPS = {"José": [83456, 82001], "Ann": [84500, 85250]}


def laps(content, session=""):
    cars = read_timesheet(content, "laps.csv", session).cars
    return {car.driver: [lap.lap_ms for lap in car.laps] for car in cars}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_a_table_reads_the_same_however_it_was_saved(way):
    assert laps(WAYS_TO_SAVE[way](ROWS)) == LAPS


def test_the_order_of_rows_does_not_matter():
    backwards = clean([ROWS[0], *ROWS[:0:-1]])
    assert read_timesheet(backwards, "f") == read_timesheet(clean(ROWS), "f")


@pytest.mark.parametrize(
    "header", ["Driver Name,Lap #,Lap Time", "NAME,lap_number,Time (s)", "Pilot,Lap No.,LapTime"]
)
def test_usual_headings_are_understood(header):
    assert laps(clean([header.split(","), *ROWS[1:]])) == LAPS


def test_a_lap_time_column_outranks_a_time_of_day():
    assert laps(table("time,driver,lap,lap time", "20:01:23,A,1,83.456")) == {"A": [83456]}


def test_a_column_of_milliseconds_says_so_in_its_heading():
    assert laps(table("driver,lap,Time (ms)", "A,1,83456")) == {"A": [83456]}


@pytest.mark.parametrize(
    "cell",
    [
        *("83.456", "83,456", "1:23.456", "1:23,456", "01:23.456", "0:01:23.456", "1'23.456"),
        *("1’23,456", "1'23\"456", "1:23:456", "1.23.456", "1m 23.456s", "83.456 s", "83456 ms"),
        *("83.4555", "0.000965925925925926", "12:01:23.456 AM", "1899-12-30 00:01:23.456000"),
    ],
)
def test_every_way_of_writing_a_time_gives_the_same_one(cell):
    assert parse_time_ms(cell) == 83456


def test_a_lap_under_a_red_flag_can_last_hours():
    assert parse_time_ms("125:07.547") == parse_time_ms("2:05:07.547") == 7507547


@pytest.mark.parametrize("cell", [dt.time(0, 1, 23, 456000), dt.timedelta(seconds=83.456)])
def test_a_spreadsheets_time_cell_is_a_time(cell):
    assert laps(workbook([ROWS[0], ["A", 1, cell]])) == {"A": [83456]}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("A,1,61", "line 3: lap 1 of A is given twice, as 1:00.000 and 1:01.000 (see line 2)"),
        ("A,3,60", "line 3: A has lap 3, and lap 2 is missing"),
        ("A,,60", "line 3: the lap number is missing"),
        ("A,1.5,60", "line 3: the lap number is '1.5'"),
        ("A,2,-1:00.0", "line 3: the time is '-1:00.0', which is negative"),
        ("A,2,0", "line 3: the time is '0', which no lap can take"),
        ("A,2,", "line 3: the time is missing"),
        ("A,2,1:75.0", "line 3: the time is '1:75.0', which has more than 59"),
        ("A,2,83456", "line 3: the time is '83456', which could be seconds or milliseconds"),
        ("A,2,1:23,456", "line 3: there are 4 cells for 3 columns"),
        (",2,60", "line 3: the driver is missing"),
    ],
)
def test_an_inconsistent_row_is_refused_by_its_line(row, message):
    with pytest.raises(BadInputError) as refusal:
        laps(table("driver,lap,time", "A,1,60", row))
    assert f"laps.csv, {message}" in str(refusal.value)


def test_a_row_that_is_repeated_exactly_counts_once():
    assert laps(clean([*ROWS, ROWS[1]])) == LAPS


@pytest.mark.parametrize(("column", "second"), [("number", "Kim #9"), ("steam id", "Kim #2")])
def test_namesakes_stay_apart_where_the_table_tells_them_apart(column, second):
    rows = ["Kim,1,60,7", "Kim,1,61,9", "Kim,2,60,7", "Kim,2,61,9"]
    found = laps(table(f"driver,lap,time,{column}", *rows))
    assert found == {"Kim": [60000, 60000], second: [61000, 61000]}


@pytest.mark.parametrize(("column", "cells"), [("id", "123"), ("No.", "123"), ("id", "777")])
def test_a_column_about_the_rows_or_the_race_is_not_about_a_driver(column, cells):
    rows = map(",".join, zip(cells, ["A,1,60", "A,2,61", "B,1,62"], strict=True))
    cars = read_timesheet(table(f"{column},driver,lap,time", *rows), "f").cars
    assert [(len(car.laps), car.number, car.player_id) for car in cars] == [
        (2, None, ""),
        (1, None, ""),
    ]


@pytest.mark.parametrize(
    "times", [([60] * 5, [150] * 5), ([60, 60, 900, 60, 60], [60, 60, 1000, 60, 60])]
)
def test_every_lap_counts_where_sums_of_laps_are_no_common_clock(times):
    rows = [f"{at},{lap},{s}" for at, its in enumerate(times) for lap, s in enumerate(its, 1)]
    sheet = read_timesheet(table("driver,lap,time", *rows), "f")
    assert [len(car.laps) for car in sheet.cars] == [5, 5]
    assert sheet.warnings[0].startswith("every lap counts")


def test_a_shared_car_is_one_entry_under_its_first_driver():
    content = table("driver,lap,time,number", "Bo,2,61,7", "Cy,1,60,7", "CY,3,62,7")
    (car,) = read_timesheet(content, "f").cars
    assert (car.driver, car.co_drivers, len(car.laps)) == ("Cy", ("Bo",), 3)


def test_with_no_status_a_car_finished_if_it_crossed_the_line_after_the_winner():
    rows = ["A,1,60", "A,2,60", "Lapped,1,121", "Lapped,2,100", "Stopped,1,119"]
    sheet = read_timesheet(table("driver,lap,time", *rows), "f")
    assert {car.driver: (len(car.laps), car.ending) for car in sheet.cars} == {
        "A": (2, "finished"),
        "Lapped": (1, "finished"),
        "Stopped": (1, "retired"),
    }
    assert sheet.warnings[0].endswith("does not count, unless the status is finished: Lapped")


def test_a_status_outranks_the_flag_and_needs_no_lap():
    rows = ["A,1,60,", "B,1,61,DNF", "C,,,DNS", "D,1,62,", "D,2,DNF,"]
    cars = read_timesheet(table("driver,lap,time,status", *rows), "f").cars
    assert [(car.driver, len(car.laps), car.ending) for car in cars] == [
        ("A", 1, "finished"),
        ("B", 1, "retired"),
        ("D", 1, "retired"),
        ("C", 0, "dns"),
    ]


def test_a_car_cannot_have_two_statuses():
    with pytest.raises(BadInputError, match="line 3: the status of A is retired, and on line 2"):
        laps(table("driver,lap,time,status", "A,1,60,dsq", "A,2,60,retired"))


def test_qualifying_may_leave_laps_out():
    assert laps(table("driver,lap,time", "A,1,", "A,3,60"), "qualifying") == {
        "A": [None, None, 60000]
    }


@pytest.mark.parametrize("session", ["race", "qualifying"])
@pytest.mark.parametrize(
    "row",
    [
        ["Total", "", ""],
        ["TOTAL:", "4", "5:35.207"],
        ["Grand total", "4 laps", "335.207"],
        ["", "Average", "83.8"],
        ["Ann", "Total", "2:49.75"],
    ],
)
def test_a_row_of_totals_is_no_driver(row, session):
    assert laps(clean([*ROWS, row]), session) == LAPS


def test_a_driver_named_total_keeps_every_lap():
    rows = [*ROWS, ["Total", "2", "91"], ["Total", "1", "90"]]
    assert laps(clean(rows)) == LAPS | {"Total": [90000, 91000]}
