"""Each setting of a season, worked out by hand on a table of 10, 6, 4 and 1 points."""

import pytest

from racereferee import BadInputError, RefusedError
from tests.support.databases import stored_rows
from tests.support.leagues import STEWARD, finishing, table
from tests.support.tables import WAYS_TO_SAVE

POINTS = "points.race = [10, 6, 4, 1]"


def season(league, rounds, *rules, roster=None):
    """A round is a race file, or its drivers' initials in finishing order. Its id is r1, r2..."""
    league.seasons.new("s", rules=table(POINTS, *rules), roster=roster)
    for number, race in enumerate(rounds, start=1):
        add(league, f"r{number}", number, race)


def add(league, name, number, race, session="race", **options):
    league.import_file(race if type(race) is bytes else finishing(*race), name, session=session)
    return league.seasons.add("s", name, round_number=number, session=session, **options)


def points(league, what="driver", **options):
    rows = league.seasons.standings("s", **options)[f"{what}s"]
    return {row[what]: row["points"] for row in rows}


def positions(league):
    return [(row["position"], row["driver"]) for row in league.seasons.standings("s")["drivers"]]


def penalty(league, race, driver, **penalties):
    return league.stewards(race).penalty(driver, penalties, **STEWARD)


def due(league):
    found = league.seasons.sanctions("s")["sanctions"]
    return [(one["driver"], one["kind"], one["amount"]) for one in found if one["due"]]


def test_standings_follow_a_later_ruling_and_each_version_stays_readable(league):
    season(league, ["AB", "AB"])
    before = league.seasons.standings("s")
    penalty(league, "r1", "A", time=5000)
    assert points(league) == {"A": 16, "B": 16}
    league.stewards("r2").void(**STEWARD)
    assert points(league) == {"B": 10, "A": 6}
    assert league.seasons.standings("s", as_of=before["version"]) == before
    assert points(league, as_of=before["version"] + 1) == {"A": 16, "B": 16}
    assert [row["what"] for row in league.seasons.history("s")[-2:]] == [
        "r1: ruling R1 made",
        "r2: voided",
    ]


def test_a_race_that_was_driven_here_scores_too(referee):
    referee.seasons.new("s", rules=table(POINTS))
    referee.seasons.add("s", "short", round_number=1)
    order = [row.driver for row in referee.results("short").rows]
    assert points(referee) == dict(zip(order, (10, 6, 4, 1), strict=True))


def test_a_dead_heat_pools_its_points_and_the_next_car_is_third(league):
    league.seasons.new("s")
    add(league, "r", 1, table("driver,lap,time", "A,1,60", "B,1,60", "C,1,61"))
    assert points(league) == {"A": 21.5, "B": 21.5, "C": 15}
    assert positions(league) == [(1, "A"), (1, "B"), (3, "C")]


def test_a_place_penalty_comes_before_points(league):
    league.seasons.new("s")
    add(league, "r", 1, "ABC")
    penalty(league, "r", "A", places=2)
    assert points(league) == {"B": 25, "C": 18, "A": 15}


def test_points_are_exact_so_three_thirds_tie_with_a_whole(league):
    season(league, [], "points.sprint = [0.1]", "points.qualifying = [0.3]")
    for number in (1, 2, 3):
        add(league, f"third{number}", number, "A", scale="1/3")
        add(league, f"sprint{number}", number, "A", "sprint")
    add(league, "whole", 4, "B")
    add(league, "q", 4, "B", "qualifying")
    assert points(league) == {"A": 10.3, "B": 10.3}


def test_pole_goes_to_the_rounds_qualifying_after_its_rulings(league):
    season(league, ["AB"], "pole.points = 2")
    add(league, "q", 1, "AB", "qualifying")
    assert points(league) == {"A": 12, "B": 6}
    penalty(league, "q", "A", dsq=0)
    assert points(league) == {"A": 10, "B": 8}


@pytest.mark.parametrize(
    ("rule", "expected"), [("within_top = 2", 5), ("within_top = 3", 6), ("in_sprints = true", 7)]
)
def test_the_fastest_lap_can_need_a_place_and_can_count_in_sprints(league, rule, expected):
    race = finishing(*"ABC", fastest="C")
    season(league, [race], "points.sprint = [3, 2, 1]", "[fastest_lap]", "points = 1", rule)
    add(league, "sprint", 1, race, "sprint")
    assert points(league)["C"] == expected


def test_bonuses_count_when_choosing_the_best_results(league):
    rounds = ["BA", finishing(*"BCA", fastest="A"), "BCA"]
    season(league, rounds, "best_results = 1", "fastest_lap.points = 3", "pole.points = 4")
    assert points(league)["A"] == 4 + 3
    add(league, "q", 3, "ABC", "qualifying")
    assert points(league)["A"] == 4 + 4


def test_a_dropped_round_goes_whole_and_an_absence_scores_zero(league):
    season(league, ["AB", "BA", "A"], "drop_rounds = 1", "points.sprint = [3, 2]")
    add(league, "sprint", 2, "BA", "sprint")
    assert points(league) == {"A": 10 + 10, "B": 6 + 13}


@pytest.mark.parametrize("dropping", ["drop_rounds = 1", "best_results = 2"])
@pytest.mark.parametrize(("keep", "expected"), [("false", 16), ("true", 10)])
def test_a_disqualification_can_be_made_impossible_to_drop(league, dropping, keep, expected):
    season(league, ["AB", "BA", "AB"], dropping, f"keep_disqualifications = {keep}")
    penalty(league, "r3", "A", dsq=0)
    assert points(league)["A"] == expected


def test_a_points_penalty_applies_once_though_its_round_is_scaled_or_dropped(league):
    season(league, ["BA"], "drop_rounds = 1", 'deductions = [{driver = "b", points = 0.5}]')
    add(league, "double", 2, "AB", scale=2)
    penalty(league, "r1", "A", championship_points=3)
    penalty(league, "double", "A", championship_points=1)
    assert points(league) == {"A": 20 - 4, "B": 12 - 0.5}


@pytest.mark.parametrize(
    ("depth", "expected"), [(0, [(1, "B"), (2, "A")]), (4, [(1, "A"), (1, "B")])]
)
def test_ties_go_by_full_races_to_a_set_depth(league, depth, expected):
    season(league, ["AB", "BA", "CDEFBA"], f"countback_depth = {depth}", "points.sprint = [0]")
    add(league, "sprint", 1, "AB", "sprint")
    assert positions(league)[:2] == expected


ROSTER = table(
    "driver,team,rounds,reserve", "A,Red,1,", "A,Blue,2-,", "B,Red,,", "C,Red,,no", "R,Blue,2,yes"
)


def test_points_stay_with_the_team_they_were_scored_for(league):
    season(league, ["ABC", "ABC"], roster=ROSTER)
    assert points(league, "team") == {"Red": 20 + 10, "Blue": 10}


def test_only_a_teams_best_cars_can_count(league):
    season(league, ["ABC"], "team_best_cars = 2", roster=ROSTER)
    assert points(league, "team") == {"Red": 16}


def test_a_team_can_be_excluded_or_lose_points(league):
    rules = ['excluded_teams = ["red"]', 'deductions = [{team = "Blue", points = 4}]']
    season(league, ["ABC", "ABC"], *rules, roster=ROSTER)
    teams = league.seasons.standings("s")["teams"]
    assert [(t["position"], t["team"], t["points"]) for t in teams] == [
        (1, "Blue", 6),
        (None, "Red", 30),
    ]


def test_a_reserve_can_score_for_the_team_alone(league):
    season(league, ["B", "RB"], "reserves_score = false", roster=ROSTER)
    assert (points(league), points(league, "team")) == ({"B": 16}, {"Red": 16, "Blue": 10})


@pytest.mark.parametrize(
    ("rule", "expected"), [("true", {"G": 10, "R": 6, "A": 4}), ("false", {"A": 10})]
)
def test_those_not_on_a_rounds_roster_score_or_let_the_others_move_up(league, rule, expected):
    season(league, ["GRA"], f"guests_score = {rule}", roster=ROSTER)
    assert points(league) == expected
    assert league.seasons.standings("s")["warnings"] == [
        "not on the roster for a round they drove in: G, R"
    ]


@pytest.mark.parametrize(
    ("by_class", "expected"),
    [("true", {"B": 10, "D": 7, "A": 11, "C": 6}), ("false", {"A": 10, "B": 6, "C": 4, "D": 1})],
)
def test_each_class_has_its_own_points_and_fastest_lap(league, by_class, expected):
    roster = table("driver,class", "A,Pro", "B,Am", "C,Pro", "D,Am")
    times = {"A": (55, 65), "B": (60, 61), "C": (60, 62), "D": (57, 66)}
    laps = [f"{name},{n},{s}" for name, its in times.items() for n, s in enumerate(its, 1)]
    bonus = f"fastest_lap.points = {int(by_class == 'true')}"
    season(
        league, [table("driver,lap,time", *laps)], f"by_class = {by_class}", bonus, roster=roster
    )
    assert points(league) == expected


def test_a_one_make_series_that_changes_cars_has_no_classes(league):
    season(league, [table("driver,lap,time,class", f"A,1,60,{car}") for car in ("GT3", "F4")])
    assert points(league) == {"A": 20}


def with_ids(*drivers):
    rows = (f"{driver},{lap},6{at}" for at, driver in enumerate(drivers) for lap in (1, 2))
    return table("driver,guid,lap,time", *rows)


def test_a_player_id_follows_a_renamed_driver_and_parts_namesakes(league):
    rounds = [with_ids("xX_Al_Xx,S1", "Kim,2"), with_ids("Al again,S1", "Kim,3")]
    season(league, rounds, roster=table("driver,player id", "Alan,1"))
    assert points(league) == {"Alan": 20, "Kim": 6, "Kim #2": 6}


def test_two_names_are_merged_and_unmerged_by_events(league):
    season(league, [["Bob", "A"], ["Robert", "A"]])
    merged = league.seasons.amend("s", merge=[("bob", "Robert")])
    assert points(league) == {"Robert": 20, "A": 12}
    with pytest.raises(RefusedError, match="already merged"):
        league.seasons.amend("s", merge=[("Robert", "Bob")])
    with pytest.raises(BadInputError, match="did you mean 'Robert'"):
        league.seasons.amend("s", merge=[("Bob", "Robret")])
    league.seasons.amend("s", merge=[("Bob", "Bob")])
    assert points(league) == {"A": 12, "Bob": 10, "Robert": 10}
    assert points(league, as_of=merged["version"]) == {"Robert": 20, "A": 12}


def test_amended_rules_and_roster_apply_to_past_rounds(league):
    season(league, ["AB"])
    version = league.seasons.standings("s")["version"]
    league.seasons.amend("s", rules=table("points.race = [2, 1]"), roster=ROSTER)
    assert (points(league), points(league, "team")) == ({"A": 2, "B": 1}, {"Red": 3})
    assert points(league, as_of=version) == {"A": 10, "B": 6}


def test_licence_points_climb_to_a_ban_and_leave_championship_points_alone(league):
    ladder = [
        "grid_drop_at = 3",
        "grid_drop_places = 4",
        "qualifying_ban_at = 5",
        "race_ban_at = 8",
    ]
    season(league, ["AB"], "[licence]", *ladder)
    penalty(league, "r1", "A", licence_points=5)
    assert due(league) == [("A", "grid_drop", 4), ("A", "qualifying_ban", 1)]
    add(league, "r2", 2, "AB")
    penalty(league, "r2", "A", licence_points=4)
    assert due(league) == [("A", "race_ban", 1)]
    assert league.seasons.sanctions("s")["licences"] == [{"driver": "A", "points": 1}]
    assert points(league)["A"] == 20
    league.stewards("r1").revoke("R1", **STEWARD)
    assert due(league) == [("A", "grid_drop", 4)]


def test_licence_points_can_expire(league):
    season(league, ["A", "A", "A"], "licence = {race_ban_at = 6, last_rounds = 2}")
    penalty(league, "r1", "A", licence_points=4)
    penalty(league, "r3", "A", licence_points=3)
    assert (due(league), league.seasons.sanctions("s")["licences"][0]["points"]) == ([], 3)


def test_a_sanction_carries_forward_until_it_is_served(league):
    season(league, ["ABC"])
    penalty(league, "r1", "A", grid_drop=3)
    penalty(league, "r1", "B", race_ban=1)
    penalty(league, "r1", "C", qualifying_ban=1)
    add(league, "q2", 2, "BC", "qualifying")
    add(league, "r2", 2, "BC")
    assert due(league) == [("A", "grid_drop", 3), ("B", "race_ban", 1), ("C", "qualifying_ban", 1)]
    assert [one["ignored_in"] for one in league.seasons.sanctions("s")["sanctions"]] == [
        [],
        [2],
        [2],
    ]
    add(league, "r3", 3, "AC")
    assert (due(league), league.seasons.sanctions("s")["next_round"]) == ([], 4)


def test_a_race_counts_once_and_can_be_taken_out(league):
    season(league, ["AB", "BA"])
    before = stored_rows(league.store)
    league.seasons.add("s", "r1", round_number=1)
    with pytest.raises(RefusedError, match="already has r1, as the race of round 1"):
        league.seasons.add("s", "r1", round_number=3)
    with pytest.raises(RefusedError, match="season amend"):
        league.seasons.new("s", rules=table("points.race = [1]"))
    assert stored_rows(league.store) == before
    league.seasons.remove("s", "r2")
    assert points(league) == {"A": 10, "B": 6}


def test_a_second_race_in_a_round_scores_with_a_warning_unless_the_first_is_void(league):
    season(league, ["AB"])
    assert add(league, "again", 1, "AB")["warnings"] == ["r1 and again each score in round 1"]
    assert points(league)["A"] == 20
    league.stewards("r1").void(**STEWARD)
    assert league.seasons.add("s", "again", round_number=1)["warnings"] == []


PLACES = [
    ["round", "session", "driver", "position", "pole", "points_scale"],
    ["1", "race", "Zoë", "1", "0", "0.5"],
    ["1", "race", "B", "2", "1", "0.5"],
    ["2", "race", "B", "DNF", "0", "1"],
    ["2", "race", "Zoë", "3", "0", "1"],
]


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_places_and_a_roster_read_the_same_however_they_were_saved(league, way):
    save = WAYS_TO_SAVE[way]
    roster = save([["driver", "team", "rounds"], ["Zoë", "Red", "1-2"], ["B", "Red", "1"]])
    league.seasons.new(
        "s", rules=table(POINTS, "pole.points = 2"), roster=roster, results=save(PLACES)
    )
    assert (points(league), points(league, "team")) == ({"Zoë": 9, "B": 4}, {"Red": 13})


def test_a_table_that_has_grown_adds_only_its_new_rounds(league):
    rows = ["round,driver,position", "1,A,1", "2,A,2"]
    league.seasons.new("s", rules=table(POINTS), results=table(*rows[:2]))
    league.seasons.new("s", results=table(*rows))
    assert points(league) == {"A": 16}
    with pytest.raises(RefusedError, match="race of round 1, with other places"):
        league.seasons.new("s", results=table(rows[0], "1,A,3"))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"results": table("round,driver,pos", "1,A,1", "1,a,2")}, "line 3: a is in the race"),
        ({"results": table("round,driver,pos", "1,A,-1")}, "line 2: the position is '-1'"),
        ({"results": table("round,driver,pos,scale", "1,A,1,1", "1,B,2,2")}, "line 3: points_sc"),
        ({"roster": table("driver,team", "A,Red", "A,Blue")}, "line 3: A is listed twice"),
        ({"roster": table("driver,guid", "A,1", "B,1")}, "line 3: B has the same player id"),
        ({"roster": table("driver,guid", "A,7.65612E+16")}, "line 2: a spreadsheet has rounded"),
        ({"rules": table("best_result = 3")}, "did you mean 'best_results'"),
        ({"rules": table("best_results = 3", "drop_rounds = 1")}, "not both"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause_and_leaves_no_store(league, given, message):
    with pytest.raises(BadInputError, match=message):
        league.seasons.new("s", **given)
    assert not league.store.exists()


def test_a_row_of_totals_is_no_driver_and_a_driver_or_team_of_that_name_is(league):
    roster = table("team,driver,number", "Total,Ada,7", "Red,Sum,8", ",Total,2")
    places = table("round,driver,position", "1,Ada,1", "1,Sum,2", ",Total,3", "Total,2,")
    league.seasons.new("s", roster=roster, results=places)
    seats = league.seasons.show("s")["roster"]
    assert [(seat["driver"], seat["team"]) for seat in seats] == [("Ada", "Total"), ("Sum", "Red")]
    assert points(league) == {"Ada": 25, "Sum": 18}
