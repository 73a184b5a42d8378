import io
import json
import zipfile

import pytest

from racereferee import BadInputError, Upload
from racereferee.files.positions import members
from racereferee.races.ids import id_from, require_well_formed
from tests.support.databases import stored_rows
from tests.support.leagues import finishing
from tests.support.results import FAULTS, iracing_car
from tests.support.service import served
from tests.support.tables import WAYS_TO_SAVE


def session(number, name, kind, *drivers):
    cars = (iracing_car(one, "GT", 9, at, at) for at, one in enumerate(drivers))
    rows = [
        car | {"finish_position": at, "best_lap_time": 600_000 + at * 100}
        for at, car in enumerate(cars)
    ]
    about = {"simsession_number": number, "simsession_name": name, "simsession_type_name": kind}
    return about | {"results": rows}


SESSIONS = [
    session(-3, "QUALIFY", "Open Qualifying", "Cy", "Al", "Bo"),
    session(-2, "HEAT 1", "Race"),
    session(-1, "HEAT 2", "Race", "Al", "Bo"),
    session(0, "FEATURE", "Race", "Bo", "Cy", "Al"),
]
HEATS = Upload("heats.json", json.dumps({"session_results": SESSIONS}).encode())


def zipped(files):
    with zipfile.ZipFile(held := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return held.getvalue()


def winners(league):
    return {row["id"]: row["winner"] for row in league.races()}


def test_a_file_of_several_races_lists_those_with_results_and_takes_a_pick(league):
    listed = "race 1 (HEAT 2, 2 cars), race 2 (FEATURE, 3 cars)"
    assert listed in league.import_file(HEATS, "default")[-1]
    assert [league.import_file(HEATS, f"r{pick}", pick=pick) for pick in (1, 2)] == [[], []]
    assert winners(league) == {"default": "Bo", "r1": "Al", "r2": "Bo"}
    assert league.verify("r1").verdict == "verified"
    for pick in (0, 3):
        with pytest.raises(BadInputError, match=r"no race . to pick: heats.json holds race 1 \("):
            league.import_file(HEATS, "none", pick=pick)


def test_all_makes_a_race_of_each_session_with_results(league, cli, tmp_path):
    (tmp_path / "heats.json").write_bytes(HEATS.content)
    assert cli("import", "heats.json", "--all", "--id", "r4").status == 0
    assert winners(league) == {"r4-qualify": "Cy", "r4-heat-2": "Al", "r4-feature": "Bo"}
    for flag in (("--pick", "1"), ("--session", "race"), ("--decisions", "heats.json")):
        assert cli("import", "heats.json", "--all", *flag).status == 2


@pytest.mark.parametrize("given", ["season", "season.zip"])
def test_the_good_files_are_imported_and_each_bad_one_is_reported(league, cli, tmp_path, given):
    workbook = next(save for way, save in WAYS_TO_SAVE.items() if "xlsx" in way.lower())
    league.import_file(finishing("Di", "Al"), "exported")
    files = {
        "one/race.csv": finishing("Al", "Bo"),
        "two/race.csv": finishing("Bo", "Al"),
        "swap.json": FAULTS["swap"],
        "sheet.xlsx": workbook([["driver", "lap", "time"], ["Cy", "1", "60"]]),
        "more.zip": zipped({"last.race": league.export_bytes("exported")}),
        "cut.json": FAULTS["swap"][:99],
        "empty.csv": b"",
        **dict.fromkeys((".DS_Store", "one/Thumbs.db", "desktop.ini"), b"hidden"),
    }
    (tmp_path / "season.zip").write_bytes(zipped(files | {"one/": b""}))
    for name, content in files.items():
        (path := tmp_path / "season" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    done = cli("import", given, "--json")
    failed = {row["file"]: row["error"] for row in done.json["races"] if not row["race"]}
    assert (done.status, list(failed)) == (2, ["cut.json", "empty.csv"])
    assert ("cut off" in failed["cut.json"], "is empty" in failed["empty.csv"]) == (True, True)
    expected = {"one-race": "Al", "two-race": "Bo", "swap": "Al", "sheet": "Cy", "last": "Di"}
    assert winners(league) == expected | {"exported": "Di"}
    before = stored_rows(league.store)
    assert "5 races imported, 2 failed" in cli("import", given).out
    assert stored_rows(league.store) == before


def test_a_damaged_or_huge_archive_fails_alone(league, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(members, "MAX_BYTES", 100_000)
    (folder := tmp_path / "season").mkdir()
    (folder / "bomb.zip").write_bytes(zipped({"a.csv": bytes(200_000)}))
    (folder / "cut.zip").write_bytes(zipped({"b.csv": finishing("Al")})[:-30])
    (folder / "good.csv").write_bytes(finishing("Al"))
    bomb, cut, good = cli("import", "season", "--json").json["races"]
    assert ("when unpacked" in bomb["error"], "damaged" in cut["error"]) == (True, True)
    assert (good["race"], cli("import", "season/bomb.zip").status) == ("good", 2)


def test_no_name_in_an_archive_is_a_path_or_a_bad_id(league, tmp_path):
    names = ["../../up.csv", "/abs.csv", "a\\b.csv", "-x.csv", "x.race.csv", "\x1b[2J.csv", "x.txt"]
    names += ["l" * 200 + ".csv", "l" * 201 + ".csv"]
    done = league.import_races(zipped(dict.fromkeys(names, finishing("Al"))), "s")
    assert [row["error"] for row in done["races"]] == [None] * len(names)
    assert {"s-up", "s-abs", "s-b", "s-x", "s-x-2", "s-x-race"} < set(winners(league))
    assert len(winners(league)) == len(names)
    assert not [*tmp_path.parent.parent.glob("up.csv"), *tmp_path.rglob("*.csv")]


@pytest.mark.parametrize("words", [("..",), ("", " "), ("a" * 99, "b c"), ("a" * 99 + " b",)])
def test_any_words_make_a_well_formed_id(words):
    require_well_formed(made := id_from(*words))
    assert made.strip(".") == made


def test_the_service_takes_a_zip_a_pick_and_all(tmp_path):
    with served(tmp_path) as hosted:

        def upload(file, **data):
            return hosted.ok("steward", "POST", "/races", data=data, files={"file": tuple(file)})

        good, bad = upload(("s.zip", zipped({"a.csv": finishing("Cy"), "b.csv": b"?"})), id="s")[
            "races"
        ]
        assert (good["race"], bad["race"], bool(bad["error"])) == ("s-a", None, True)
        assert upload(HEATS, id="h", pick=1) == {"race": "h", "warnings": []}
        assert len(upload(HEATS, id="heats", all="on")["races"]) == 3
        assert winners(hosted.referee)["heats-heat-2"] == winners(hosted.referee)["h"] == "Al"
