import attrs
import pytest

from racereferee.catalogue.lookup import CATALOGUES, find_mode, find_track, find_vehicle
from racereferee.domain.checks.findings import Readiness
from racereferee.domain.errors import BadInputError

SHIPPED = [(noun, name) for noun, catalogue in CATALOGUES.items() for name in catalogue.ids]


@pytest.fixture
def file(tmp_path):
    def file(text, name="mine.toml", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return file


@pytest.mark.parametrize(("noun", "name"), SHIPPED)
def test_what_show_prints_loads_again_as_an_equal_value(file, noun, name):
    catalogue = CATALOGUES[noun]
    assert catalogue.find(file(catalogue.show(name))) == catalogue.find(name)


@pytest.mark.parametrize(("noun", "name"), SHIPPED)
def test_everything_shipped_is_ready(noun, name):
    check = CATALOGUES[noun].check(name)
    assert (check.findings, check.status) == ((), Readiness.READY)


def test_ids_ignore_letter_case_and_a_mode_needs_no_prefix():
    assert find_mode("timetrial").id == find_mode("RACE.TIMETRIAL").id == "Race.TimeTrial"
    assert (find_vehicle("GT").id, find_track("Four-Gates").id) == ("gt", "four-gates")


def test_an_unknown_id_gets_the_nearest_one():
    with pytest.raises(BadInputError, match="did you mean 'Circuit'"):
        find_mode("Race.Circiut")


def test_extends_changes_only_the_keys_given_and_takes_the_files_name(file):
    vehicle = find_vehicle(file('extends = "formula"\n[base.body]\nmass_kg = 900'))
    stock = find_vehicle("formula").base
    assert vehicle.base == attrs.evolve(stock, body=attrs.evolve(stock.body, mass_kg=900.0))
    assert (vehicle.id, type(vehicle.base.body.mass_kg)) == ("mine", float)


def test_none_clears_a_part(file):
    motor = "{ torque_nm = 500, power_kw = 300, max_rpm = 15000 }"
    base = find_vehicle(file(f'extends = "gt"\n[base]\nengine = "none"\nmotor = {motor}')).base
    assert (base.engine, base.motor.power_kw) == (None, 300)


def test_a_track_can_add_features_to_a_centre_line(file):
    file("0,0\n200,0\n200,200\n0,200\n", "box.csv")
    track = find_track(file('extends = "box.csv"\npuddles = [{ from_m = 5, to_m = 9 }]'))
    assert (track.length_m, track.puddles[0].to_m) == (800, 9)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_toml_reads_the_same_however_it_was_saved(file, encoding, newline):
    lines = ['Extends = "GT"', 'NAME =\xa0"Coupé"', "[Tune]", 'Compound = "Soft"']
    vehicle = find_vehicle(file(newline.join(lines), encoding=encoding))
    assert (vehicle.name, vehicle.tune.compound) == ("Coupé", "soft")


def test_every_fault_in_a_file_is_reported_at_once(file):
    text = """
        extends = "gt"
        base.body = { mass = 900, length_m = nan }
        base.transmission = { drivetrain = "6x6", automatic = 1, gear_ratios = [3, "2"] }
        tune.wing_scale = 9
        customisation = { power = 250.5, grip = true, approved = true }
    """
    check = CATALOGUES["vehicle"].check(file(text))
    found = {finding.field: finding.problem for finding in check.findings}
    assert check.status is Readiness.BLOCKED
    assert found["base.body.mass"].endswith("did you mean 'mass_kg'?")
    assert set(found) == {
        *("base.body.mass", "base.body.length_m", "tune.wing_scale"),
        *(f"base.transmission.{key}" for key in ("drivetrain", "automatic", "gear_ratios[2]")),
        *(f"customisation.{key}" for key in ("power", "grip", "approved")),
    }


@pytest.mark.parametrize(
    ("noun", "text", "message"),
    [
        ("vehicle", 'name = "x"', "base: is missing"),
        ("vehicle", 'extends = "mine.toml"', "goes round in a circle"),
        ("vehicle", 'extends = "gtt"', "did you mean 'gt'"),
        ("vehicle", "extends = 3", "must be a name or a path"),
        ("tune", "wing_scale = 1,1", "not valid TOML.*line 1"),
        ("tune", f"wing_scale = {10**400}", "too large a number"),
        ("tune", "compound = “soft”", "curly quotes"),
        ("tune", "wing_scale = 1\nWing-Scale = 1", "given twice"),
        ("track", "points = [[0, 0], [100, 0]]", "at least 3 points"),
        ("track", "points = [[0, 0], [100], [0, 90]]", r"points\[2\].y_m: is missing"),
        ("mode", 'default_track = "nowhere"', "must be a shipped track"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_file_is_refused_with_its_cause(file, noun, text, message):
    with pytest.raises(BadInputError, match=f"(?s)mine.toml.*{message}"):
        CATALOGUES[noun].find(file(text))
