"""A season scores people: crews, namesakes, licences, and rules that change."""

import json
import shutil

import pytest

from racereferee import BadInputError, Referee, RefusedError
from scripts.compatibility.fixtures import FOLDER
from tests.support.leagues import STEWARD, finishing, table


def endurance(*cars):
    """Each car is its number and then who drove each lap. They finish in this order."""
    rows = (
        f"{name},{number},{lap},{90 + place},Team {number}"
        for place, (number, *names) in enumerate(cars)
        for lap, name in enumerate(names, start=1)
    )
    return table("driver,number,lap,time,team", *rows)


def season(league, *races, rules="", roster=None, name="cup"):
    league.seasons.new(name, rules=rules.encode() or None, roster=roster and table(*roster))
    for number, race in enumerate(races, start=1):
        league.import_file(race, f"{name}{number}")
        league.seasons.add(name, f"{name}{number}", round_number=number)
    return league.seasons


def points(seasons, what="drivers", name="cup"):
    return {row[what[:-1]]: row["points"] for row in seasons.standings(name)[what]}


ANN_STARTS = endurance((1, "Ann", "Ann", "Ann", "Bob"), (2, "Cy", "Cy", "Cy", "Cy"))
BOB_STARTS = endurance((1, "Bob", "Bob", "Ann", "Ann"), (2, "Cy", "Cy", "Cy", "Cy"))


def test_every_member_scores_whoever_started_and_the_team_scores_once(league):
    seasons = season(league, ANN_STARTS, BOB_STARTS)
    assert points(seasons) == {"Ann": 50, "Bob": 50, "Cy": 36}
    assert points(seasons, "teams") == {"Team 1": 50, "Team 2": 36}


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("crews.min_share_percent = 30", {"Ann": 50, "Bob": 25, "Cy": 36}),
        ('crews.score = "cars"', {"#1": 50, "#2": 36}),
    ],
)
def test_a_league_can_ask_for_a_share_or_score_cars(league, rules, expected):
    assert points(season(league, ANN_STARTS, BOB_STARTS, rules=rules)) == expected


def test_licence_points_go_to_who_was_driving_or_who_is_named(league):
    seasons, stewards = season(league, ANN_STARTS), league.stewards("cup1")
    stewards.protest("Ann", lap=4, by="Cy", reason="hit me")
    stewards.rule("P1", {"time": 1000, "licence_points": 3, "championship_points": 2}, **STEWARD)
    stewards.penalty("ann", {"licence_points": 1}, **STEWARD)
    assert seasons.sanctions("cup")["licences"] == [
        {"driver": "Bob", "points": 3},
        {"driver": "Ann", "points": 1},
    ]
    assert points(seasons) == {"Ann": 23, "Bob": 23, "Cy": 18}


@pytest.mark.parametrize("ban", [{"race_ban": 1}, {"season_ban": 0}])
def test_racing_in_any_seat_breaks_a_ban(league, ban):
    seasons = season(league, BOB_STARTS, ANN_STARTS, finishing("Ann", "Cy"))
    league.stewards("cup1").penalty("Bob", ban, **STEWARD)
    [owed] = seasons.sanctions("cup")["sanctions"]
    assert (owed["driver"], owed["ignored_in"], owed["served_in"]) == ("Bob", [2], [3])
    assert owed["due"] == ("season_ban" in ban)


@pytest.mark.parametrize("roster", [None, ["driver,number", "Ada,5", "Ada,6"]])
def test_namesakes_keep_their_own_points_even_when_one_is_away(league, roster):
    five, six = (5, "Ada", "Ada"), (6, "Ada", "Ada")
    races = endurance(five, six), endurance(six, five), endurance(six)
    assert points(season(league, *races, roster=roster)) == {"Ada #6": 68, "Ada": 43}


def test_a_person_is_matched_by_id_then_by_number_then_by_name(league):
    roster = ["driver,number,player_id", "Ann,1,76561198000000001", "Bob,2,", "Cy,3,"]
    race = table(
        "driver,number,player_id,lap,time",
        *("xAx,2,76561198000000001,1,60", "B0b,3,,1,61", "Bob,9,,1,62"),
    )
    assert points(season(league, race, roster=roster)) == {"Ann": 25, "Cy": 18, "Bob": 15}


def test_a_merge_can_be_undone(league):
    seasons = season(league, finishing("Ann", "Bob"), finishing("Anne", "Bob"))
    assert {one["driver"] for one in seasons.amend("cup", merge=[("Anne", "Ann")])["moved"]} == {
        *("Ann", "Anne", "Bob")
    }
    seasons.amend("cup", merge=[("Anne", "Anne")])
    assert points(seasons) == {"Bob": 36, "Ann": 25, "Anne": 25}


def test_rules_from_a_round_leave_the_past_alone_and_plain_rules_say_who_moved(league, cli):
    seasons = season(league, finishing("Ann", "Bob"), finishing("Bob", "Ann"))
    seasons.amend("cup", rules=b"points.race = [50, 10]", from_round=2)
    assert points(seasons) == {"Bob": 68, "Ann": 35}
    (league.store.parent / "rules.toml").write_text("points.race = [50, 10]")
    shown = cli("season", "amend", "cup", "--rules", "rules.toml").out.split()
    assert shown[-12:] == ["Ann", "2", "to", "1", "35", "to", "60", "Bob", "1", "68", "to", "60"]
    assert "Nobody moved" in cli("season", "amend", "cup", "--rules", "rules.toml").out


def test_a_roster_from_a_round_leaves_the_past_alone(league):
    seasons = season(league, *[finishing("Ann")] * 2, roster=["driver,team", "Ann,Old"])
    seasons.amend("cup", roster=table("driver,team", "Ann,New"), from_round=2)
    assert points(seasons, "teams") == {"Old": 25, "New": 25}


def test_an_edit_of_an_older_version_erases_nothing(league):
    seasons = season(league, finishing("Ann", "Bob"))
    version = seasons.show("cup")["version"]
    league.stewards("cup1").penalty("Bob", {"warning": 0}, **STEWARD)
    for _ in range(2):
        seasons.amend("cup", rules=b"pole.points = 1", version=version, by="Kim")
    with pytest.raises(RefusedError, match="Kim changed the rules"):
        seasons.amend("cup", rules=b"drop_rounds = 1", version=version)
    assert seasons.show("cup")["rules"]["pole"] == {"points": 1}


def test_a_row_adds_up_with_drops_bonuses_and_deductions(league, cli):
    seasons = season(
        league, finishing("Ann", "Bob"), finishing("Bob", "Ann"), rules="drop_rounds=1"
    )
    league.stewards("cup2").penalty("Ann", {"bonus_points": 2}, **STEWARD)
    assert cli("season", "adjust", "cup", "ann", "--points", "-7.5").status == 0
    for _ in range(2):
        seasons.adjust("cup", "Ann", 1, request="once")
    line = next(one for one in cli("season", "standings", "cup").out.splitlines() if "Ann" in one)
    assert line.split() == ["2", "Ann", "20.5", "25", "(18)", "+3", "-7.5"]


def test_licence_points_and_bans_carry_into_the_next_season_and_then_expire(league):
    rules = "[licence]\nlast_rounds = 3\nrace_ban_at = 6"
    seasons = season(league, *[finishing("Ann", "Bob")] * 2, rules=rules, name="old")
    league.stewards("old1").penalty("Ann", {"licence_points": 2}, **STEWARD)
    league.stewards("old2").penalty("Ann", {"licence_points": 3}, **STEWARD)
    league.stewards("old2").penalty("Bob", {"race_ban": 1, "season_ban": 0}, **STEWARD)
    seasons.new("cup", rules=rules.encode(), carry_from="old")
    found = seasons.sanctions("cup")
    assert found["licences"] == [{"driver": "Ann", "points": 5}]
    assert [(one["driver"], one["kind"]) for one in found["sanctions"]] == [("Bob", "race_ban")]
    league.import_file(finishing("Ann"), "new1")
    seasons.add("cup", "new1", round_number=1)
    found = seasons.sanctions("cup")
    assert (found["licences"][0]["points"], found["sanctions"][0]["due"]) == (3, False)


def test_a_season_of_release_1_scores_first_drivers_until_it_is_upgraded(tmp_path):
    shutil.copytree(FOLDER / "format-1", tmp_path, dirs_exist_ok=True)
    league = Referee(tmp_path / "referee.db")
    league.import_file(endurance((1, "Xi", "Yo")), "crewed")
    assert "--upgrade" in league.seasons.add("cup", "crewed", round_number=9)["warnings"][-1]
    assert "Yo" not in points(league.seasons)
    moved = league.seasons.amend("cup", upgrade=True)["moved"]
    assert [one["points"] for one in moved if one["driver"] == "Yo"] == [25]


def order(seasons, number=2, **options):
    return " ".join("/".join(row["crew"]) for row in seasons.grid("cup", number, **options)["rows"])


def test_a_grid_is_reversed_then_dropped_in_order_then_cleared_of_bans(league):
    seasons, stewards = season(league, finishing(*"ABCDEF")), league.stewards("cup1")
    assert order(seasons, reverse=4) == "D C B A E F"
    stewards.penalty("C", {"grid_drop": 1}, **STEWARD)
    stewards.penalty("D", {"grid_drop": 2}, **STEWARD)
    assert order(seasons, reverse=4) == "B C D A E F"
    stewards.penalty("B", {"qualifying_ban": 1}, **STEWARD)
    stewards.penalty("A", {"race_ban": 1}, **STEWARD)
    grid = seasons.grid("cup", 2, source="race", reverse=4)
    assert [row["driver"] for row in grid["rows"]] == list("CDEFB")
    assert grid["rows"][1]["why"] == "P4 in cup1; top 4 reversed; 2 places back, ruled in cup1"
    assert grid["left_out"] == [{"driver": "A", "why": "race ban, ruled in cup1"}]


def test_a_grid_comes_from_the_rounds_qualifying_with_each_class_apart_if_asked(league):
    roster = ["driver,class", "A,Pro", "B,Am", "C,Pro", "D,Am", "E,Pro"]
    seasons = season(league, finishing(*"ABCD"), roster=roster)
    with pytest.raises(RefusedError, match="no qualifying in round 2"):
        seasons.grid("cup", 2, source="qualifying")
    league.import_file(table("driver,lap,time", "C,1,60", "D,1,61", "A,1,62"), "q", session="q")
    seasons.add("cup", "q", round_number=2)
    assert order(seasons) == "C D A B E"
    assert order(seasons, by_class=True, reverse=2) == "A C E D B"
    league.stewards("q").penalty("C", {"grid_drop": 1}, **STEWARD)
    assert order(seasons) == "D C A B E"


def test_a_crew_is_one_car_on_the_grid_and_starts_without_a_banned_member(league):
    seasons = season(league, endurance((1, "Ann", "Bob"), (2, "Cy", "Cy"), (3, "Di", "Di")))
    league.stewards("cup1").penalty("#1", {"grid_drop": 1}, **STEWARD)
    assert order(seasons) == "Cy Ann/Bob Di"
    league.stewards("cup1").penalty("Ann", {"race_ban": 1}, **STEWARD)
    assert order(seasons) == "Cy Bob Di"


def test_the_calendar_takes_sign_ups_until_the_round_is_raced(league, cli):
    seasons = season(league, finishing(*"ABC"))
    seasons.schedule("cup", 2, date="2030-05-17 20:00+02:00", venue="Monza")
    assert cli("season", "sign-up", "cup", "B", "--round", 2, "--absent").status == 0
    seasons.sign_up("cup", "Newcomer", round_number=2, number="07")
    assert (order(seasons), order(seasons, only_signed_up=True)) == ("A C Newcomer", "Newcomer")
    assert "2030-05-17T20:00+02:00   Monza   Newcomer    B" in cli("season", "show", "cup").out
    with pytest.raises(RefusedError, match="sign-up is closed"):
        seasons.sign_up("cup", "B", round_number=1)


def test_a_grid_is_written_as_each_games_entry_list(league, cli, tmp_path):
    roster = [
        "driver,number,player_id,team,car",
        *("Ann Łoś,1,76561198000000001,A;[B],bmw", "Bob,1,S76561198000000002,,", "Cy,2,,,30"),
    ]
    season(league, endurance((2, "Cy", "Cy"), (1, "Ann Łoś", "Bob")), roster=roster)
    ran = cli("season", "grid", "cup", "--round", 2, "--format", "ac")
    assert "no player id is known for Cy" in ran.err
    second = ran.out.partition("[CAR_1]\n")[2].splitlines()
    assert {"MODEL=bmw", "TEAM=A,[B]", "GUID=76561198000000001;76561198000000002"} <= set(second)
    cli("season", "grid", "cup", "--round", 2, "--format", "acc", "-o", "list.json")
    cy, crew = json.loads((tmp_path / "list.json").read_text("utf-16"))["entries"]
    assert (cy["forcedCarModel"], crew["raceNumber"], crew["defaultGridPosition"]) == (30, 1, 2)
    assert [(one["lastName"], one["playerID"]) for one in crew["drivers"]] == [
        ("Łoś", "S76561198000000001"),
        ("Bob", "S76561198000000002"),
    ]


def test_the_faster_class_starts_first_whoever_has_more_points_or_one_wet_pole(league):
    roster = ["driver,class", "A,Am", "B,Am", "P,Pro", "Q,pro"]
    seasons = season(league, finishing(*"PQAB"), finishing(*"QPAB"), roster=roster)
    assert order(seasons, 3, by_class=True) == "P Q A B"
    league.import_file(table("driver,lap,time", "B,1,60", "Q,1,61"), "wet", session="q")
    seasons.add("cup", "wet", round_number=3)
    assert order(seasons, 3, by_class=True) == "Q P B A"


def test_a_table_of_places_shows_the_faster_class_too(league):
    places = table("round,driver,position,class", "1,P,1,Pro", "1,A,2,Am")
    league.seasons.new("cup", results=places)
    assert order(league.seasons, by_class=True) == "P A"


def test_a_number_is_one_car_where_cars_are_shared(league):
    rested = endurance((1, "Ann", "Bob"), (2, "Cy", "Cy"))
    seasons = season(league, rested, endurance((1, "Ann", "Ed"), (2, "Cy", "Cy")))
    for name, number, team in [("Sub", "2", ""), ("N", "9", ""), ("O", "9", ""), ("X", "2", "Own")]:
        seasons.sign_up("cup", name, round_number=3, number=number, team=team)
    assert order(seasons, 3) == "Ann/Ed/Bob Cy/Sub N/O X"


def test_a_stand_in_takes_a_seat_but_two_solo_drivers_share_none(league):
    seasons = season(league, roster=["driver,number,class", "Ann,1,Pro", "Bob,1,Pro"])
    seasons.sign_up("cup", "Bob", round_number=1, attending=False)
    seasons.sign_up("cup", "Sub", round_number=1, number="1")
    assert order(seasons, 1) == "Ann/Sub"
    seasons.amend("cup", roster=table("driver,number", "Ann,1", "Bob,2"))
    assert order(seasons, 1) == "Ann Sub"


def test_a_change_that_counts_for_nobody_gets_a_warning(league):
    seasons = season(league, endurance((1, "Ann", "Bó")), rules='crews.score = "cars"')

    def answer(name, attending):
        return seasons.sign_up("cup", name, round_number=2, attending=attending)["warnings"]

    assert "'Ann'" in answer("Anne", False)[0]
    assert "not for Bó" in answer("Bo", True)[0]
    assert answer("ann", False) == answer("Newcomer", True) == []
    assert "no row in the standings" in seasons.adjust("cup", "Ann", 5)["warnings"][0]
    assert seasons.adjust("cup", "#1", 5)["warnings"] == []


@pytest.mark.parametrize(
    "content",
    [
        b"Ada, 7, Basalt, Pro\nBen, 8",
        b"\r\n7;Ada;Basalt;Pro\r\n8;Ben\r\n",
        "Ada\t7\tBasalt\tPro\nBen\t8\n".encode("utf-16"),
        b"Ada,7,Basalt,Pro\nBen,8,,,,,,Racer",
        b"Roster,2026\nname,no,team,class\nAda,7,Basalt,Pro\nBen,8",
    ],
)
def test_a_roster_file_needs_no_header(league, content):
    league.seasons.new("cup", roster=content)
    seats = league.seasons.show("cup")["roster"]
    assert [(one["driver"], one["number"], one["team"], one["car_class"]) for one in seats] == [
        ("Ada", 7, "Basalt", "Pro"),
        ("Ben", 8, "", ""),
    ]


@pytest.mark.parametrize(
    ("content", "error"),
    [
        (b"Ada,7\nBen,eight", "line 2: the car's number"),
        *(
            (other, "needs a header")
            for other in (b"who,squad\nAda,A", b"drop_rounds = 1", b"{\n}")
        ),
    ],
)
def test_a_roster_with_no_header_is_not_guessed_at(league, content, error):
    with pytest.raises(BadInputError, match=error):
        league.seasons.new("cup", roster=content)
