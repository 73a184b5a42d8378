import pytest

from racereferee.catalogue.lookup import find_mode, find_vehicle
from racereferee.catalogue.race_plan import read_race_plan
from racereferee.domain.errors import BadInputError
from racereferee.domain.setup.race_setup import Difficulty, Specialist


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "race.toml").write_text(text)
        return read_race_plan(tmp_path / "race.toml", **options)

    return read


def test_files_are_found_beside_the_race_file(read, tmp_path):
    (tmp_path / "box.csv").write_text("0,0\n200,0\n200,200\n0,200\n")
    (tmp_path / "mine.toml").write_text('extends = "rally"')
    (tmp_path / "low.toml").write_text("wing_scale = 0.7")
    plan = read('track = "box.csv"\n[[entries]]\nvehicle = "mine.toml"\ntune = "low.toml"')
    vehicle = plan.entries[0].vehicle_or(find_vehicle("gt"))
    assert plan.track.length_m == 800
    assert (vehicle.base, vehicle.tune.wing_scale) == (find_vehicle("rally").base, 0.7)


def test_each_entry_has_its_own_settings(read):
    first, second = read("""
        [[entries]]
        name = "Ana"
        class = "GT3"
        driver = "mine:drive"
        specialist = "mechanic"
        tune = { wing_scale = 1.2 }
        assists = { abs = 0 }
        [[entries]]
        difficulty = "Expert"
    """).entries
    assert (first.name, first.car_class, first.driver) == ("Ana", "GT3", "mine:drive")
    assert (first.specialist, first.assists.abs) == (Specialist.MECHANIC, 0)
    assert first.vehicle_or(find_vehicle("gt")).tune.wing_scale == 1.2
    assert (second.difficulty, second.driver, second.assists) == (Difficulty.EXPERT, None, None)


@pytest.mark.parametrize("ruleset", ["ruleset = { dial = 5 }", 'ruleset = "rules.toml"'])
def test_ruleset_overrides_keep_the_rest_of_the_modes_rules(read, tmp_path, ruleset):
    (tmp_path / "rules.toml").write_text("dial = 5")
    own = read(f'mode = "timetrial"\n{ruleset}').mode
    assert (own.id, own.ruleset.dial, own.ruleset.contact) == ("Race.TimeTrial", 5, False)
    assert read(f'mode = "circuit"\n{ruleset}', mode=find_mode("timetrial")).mode == own


def test_every_fault_is_reported_at_once(read):
    with pytest.raises(BadInputError) as refusal:
        read("""
            lap = 3
            seed = -1
            track = "absent.csv"
            ruleset = { dial = 101 }
            entries = [{ vehicle = "formla" }, { driver = "a:b", difficulty = "pro", dial = "x" }]
        """)
    for fault in (
        "lap: is not a known key; did you mean 'laps'?",
        "seed: -1 is not",
        "absent.csv: there is no such file",
        "ruleset.dial: 101 is not",
        "entries[1].vehicle: there is no vehicle or file named 'formla'; did you mean 'formula'?",
        "entries[2].difficulty: is for a bot",
        "entries[2].dial: must be a whole number",
    ):
        assert fault in str(refusal.value)
