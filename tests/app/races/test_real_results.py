"""Real races, seasons and simulator files give their official results."""

import csv

import pytest


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def number(cell):
    return int(cell) if cell else None


def test_every_grand_prix_matches_its_classification_to_the_millisecond(shared_data, league):
    folders = sorted((shared_data / "f1-races").iterdir())
    assert folders
    for folder in folders:
        warnings = league.import_file(
            folder / "laps.csv", folder.name, rules="f1", decisions=folder / "decisions.csv"
        )
        assert warnings == []
        ours = {row.driver: row for row in league.results(folder.name).rows}
        for official in rows_of(folder / "expected.csv"):
            where = folder.name, official["driver"]
            if (row := ours.get(official["driver"])) is None:
                assert not number(official["laps"]), where
                continue
            assert row.position == number(official["position"]), where
            assert (row.status == "dsq") == (official["status"] == "dsq"), where
            assert row.status == "dsq" or row.laps == int(official["laps"]), where
            assert number(official["total_ms"]) in (None, row.total_ms), where
        assert league.verify(folder.name).verdict == "verified"


def test_every_season_matches_its_standings(shared_data, league):
    folders = sorted((shared_data / "f1-seasons").iterdir())
    assert folders
    for folder in folders:
        league.seasons.new(folder.name, rules=folder / "rules.toml", results=folder / "results.csv")
        drivers = league.seasons.standings(folder.name)["drivers"]
        ours = {row["driver"]: (row["position"], row["points"]) for row in drivers}
        official = {
            row["driver"]: (number(row["position"]), float(row["points"]))
            for row in rows_of(folder / "expected.csv")
        }
        assert {name: ours[name] for name in official} == official, folder.name
        assert not any(points for name, (_, points) in ours.items() if name not in official)


AC_RACE = [("Driver 10", 10, 1003035), ("Driver 08", 9, 972763), ("Driver 05", 8, 823824)]
ACC_RACE = [(82, 23, 2329129), (107, 21, 2181760), (17, 21, 2236216)]
RF2_RACE = [("Driver 01", 10, 1250232), ("Driver 02", 10, 1252631), ("Driver René 05", 10, 1253647)]
FIRST_THREE = {
    "ac-race.json": ("driver laps total_ms", AC_RACE),
    "ac-null-events.json": ("driver laps total_ms", AC_RACE),
    "ac-qualifying.json": (
        "driver best_lap_ms",
        [("Driver 05", 97435), ("Driver 10", 98745), ("Driver 01", 98910)],
    ),
    "acc-race.json": ("number laps total_ms", ACC_RACE),
    "acc-driver-swaps.json": ("number laps total_ms", ACC_RACE),
    "acc-two-classes.json": (
        "number laps total_ms class_position",
        [(*row, place) for row, place in zip(ACC_RACE, (1, 1, 2), strict=True)],
    ),
    "acc-qualifying.json": ("number best_lap_ms", [(17, 82863), (107, 83121), (82, 83862)]),
    "rf2-race.xml": ("driver laps total_ms", RF2_RACE),
    "rf2-bare-ampersand.xml": ("driver laps total_ms", RF2_RACE),
    "rf2-wrong-positions.xml": (
        "driver laps total_ms",
        [("Driver 01", 12, 1302693), ("Driver 02", 12, 1319365), ("Driver 04", 12, 1338025)],
    ),
    "rf2-penalties.xml": (
        "driver laps total_ms",
        [("Driver 01", 13, 1235725), ("Driver 03", 13, 1248837), ("Driver 02", 13, 1304146)],
    ),
    "rf2-qualifying.xml": (
        "driver best_lap_ms",
        [("Driver 04", 122124), ("Driver 01", 124265), ("Driver 02", 124869)],
    ),
    "iracing-race.json": (
        "driver laps total_ms gap_ms",
        [("Driver 01", 5, None, 0), ("Driver 02", 5, None, 605), ("Driver 03", 5, None, 4056)],
    ),
}


@pytest.mark.parametrize("name", FIRST_THREE)
def test_a_simulators_file_gives_its_stated_result(shared_data, league, name):
    fields, expected = FIRST_THREE[name]
    league.import_file((shared_data / "sim-results" / name).read_bytes(), "r")
    rows = league.results("r").rows[:3]
    assert [tuple(getattr(row, field) for field in fields.split()) for row in rows] == expected
    assert [row.position for row in rows] == [1, 2, 3]
    assert league.verify("r").verdict == "verified"


@pytest.mark.parametrize("name", FIRST_THREE)
def test_a_simulators_file_that_is_cut_off_is_refused(shared_data, cli, tmp_path, name):
    content = (shared_data / "sim-results" / name).read_bytes()
    for size in (1, 30, len(content) // 2 + 1, len(content) - 12):
        (tmp_path / "cut").write_bytes(content[:size])
        ran = cli("import", "cut")
        assert (ran.status, "These kinds can be read" in ran.err) == (2, True), size
    assert not (tmp_path / "referee.db").exists()


def test_drivers_whose_slot_was_reused_keep_their_laps(shared_data, league):
    league.import_file(shared_data / "sim-results" / "ac-race.json", "r")
    laps = {row.driver: row.laps for row in league.results("r").rows if row.laps}
    assert (len(laps), laps["Driver 18"], laps["Driver 13"]) == (16, 6, 1)


def test_both_stop_gos_are_listed_and_neither_is_added_again(shared_data, league):
    league.import_file(shared_data / "sim-results" / "rf2-penalties.xml", "r")
    given = [
        (one["lap"], one["drivers"]) for one in league.incidents("r") if "Stop" in one["detail"]
    ]
    assert given == [(11, ["Driver 02"]), (13, ["Driver 02"])]
    assert league.results("r").rows[2].penalty_ms == 0


def test_a_le_mans_ultimate_race_matches_its_classification(shared_data, league):
    folder = shared_data / "more-results"
    assert league.import_file(folder / "lmu-race.xml", "r") == []
    ours = {row.driver: row for row in league.results("r").rows}
    for official in rows_of(folder / "lmu-race.expected.csv"):
        row = ours.pop(official["driver"])
        assert (row.laps, row.status) == (int(official["laps"]), official["status"])
        assert number(official["position"]) in (None, row.position)
        assert number(official["total_ms"]) in (None, row.total_ms)
    assert not ours
