"""Sound, effects and level of detail, run in the browser that they are written for."""

import math

import pytest

from racereferee import Referee
from racereferee.viewer.packing import packed

ENGINE = {"idle_rpm": 1000, "redline_rpm": 9000}
ROAD = {"arena": False, "length_m": 1000}


@pytest.fixture(scope="module")
def call(browser, short_race_folder, tmp_path_factory):
    file = tmp_path_factory.mktemp("pure") / "short.html"
    page = browser.new_page()
    page.goto(Referee().watch(short_race_folder / "short.race", file).as_uri() + "#frame=0")
    script = (
        "async ([module, name, given]) => (await import(`viewer/${module}.js`))[name](...given)"
    )
    return lambda function, *given: page.evaluate(script, [*function.split("."), list(given)])


def car(**readings):
    return dict.fromkeys(("x_m", "y_m", "heading_rad", "progress_m", "speed_mps"), 0) | readings


def sound(call, now, before=None):
    return call("sound.soundOf", now, before or now, ENGINE, now, ROAD)


@pytest.mark.parametrize(
    ("rpm", "bands"),
    [
        (0, [1, 0, 0, 0, 0]),
        (2000, [0.5, 0.5, 0, 0, 0]),
        (5000, [0, 0, 1, 0, 0]),
        (8500, [0, 0, 0, 0.25, 0.75]),
        (12000, [0, 0, 0, 0, 1]),
    ],
)
def test_the_engine_is_a_blend_of_five_bands(call, rpm, bands):
    assert sound(call, car(rpm=rpm))["bands"] == bands


@pytest.mark.parametrize(
    ("heading_rad", "pitch"), [(0, 343 / 293), (math.pi, 343 / 393), (math.pi / 2, 1)]
)
def test_pitch_rises_as_a_car_comes_and_falls_as_it_goes(call, heading_rad, pitch):
    source = car(speed_mps=50, heading_rad=heading_rad)
    assert call("sound.doppler", source, car(x_m=100)) == pytest.approx(pitch)


def test_the_turbo_blows_off_only_on_a_lift_when_spooled(call):
    spooled = car(spool=1, throttle=1)
    assert sound(call, car(), spooled)["blowOff"] == 1
    assert sound(call, spooled)["blowOff"] == sound(call, car(), car(throttle=1))["blowOff"] == 0


def test_tyres_screech_only_sliding_on_pavement(call):
    cars = [
        car(speed_mps=30, tyre_skid=skid, off_pavement=off)
        for skid, off in ((1, 0), (1, 1), (0, 0))
    ]
    assert [sound(call, one)["screech"] for one in cars] == [1, 0, 0]


def test_ambience_follows_the_place(call):
    cars = [car(progress_m=1950), car(progress_m=1500), car(in_pits=1)]
    assert [sound(call, one)["ambience"] for one in cars] == ["grandstand", "open", "pits"]
    assert call("sound.ambienceZone", car(), {"arena": True}) == "arena"


@pytest.mark.parametrize(
    ("readings", "since_impact", "shown"),
    [
        ({}, 999, set()),
        ({"tyre_skid": 1}, 999, {"smoke"}),
        ({"damage_points": 90}, 999, {"smoke"}),
        ({}, 5, {"sparks"}),
        ({"damage_points": 30}, 5, {"sparks", "debris"}),
        ({"off_pavement": 1, "tyre_skid": 1}, 999, {"debris"}),
        ({"speed_mps": 70}, 999, {"motion"}),
        ({"boosting": 1}, 999, {"glow"}),
        ({"air_m": 2, "slip_deg": 40}, 999, {"airborne"}),
    ],
)
def test_each_effect_has_its_own_cause(call, readings, since_impact, shown):
    effects = call("effects.effectsOf", car(**{"speed_mps": 20} | readings), since_impact)
    assert {name for name, strength in effects.items() if strength} == shown


@pytest.mark.parametrize(
    ("behind_m", "on_screen", "length_px", "level"),
    [
        (200, True, 40, "full"),
        (201, True, 40, "reduced"),
        (-500, True, 40, "full"),
        (0, False, 40, "reduced"),
        (0, True, 5, "pose"),
    ],
)
def test_a_car_far_behind_or_off_screen_is_reduced(call, behind_m, on_screen, length_px, level):
    seen = {"behindM": behind_m, "onScreen": on_screen, "lengthPx": length_px}
    assert call("detail.levelOfDetail", seen) == level


def test_a_car_being_lapped_is_not_far_behind(call):
    assert call("detail.distanceBehindM", car(progress_m=1010), car(progress_m=2000), 1000) == -10


def test_what_python_packs_the_page_unpacks(call):
    columns = {"x_m": [0, -1234.5, 99999.5, 0.5], "gear": [-1, 6, 2**30, -(2**30)], "heat": [0, 0]}
    assert call("unpack.unpack", packed(columns, {"x_m": 0.5})) == columns | {"heat": None}


def test_a_name_tag_never_covers_another_car_or_leaves_the_screen(call):
    tag = {"x": 100, "y": 100, "upright": False, "clearPx": 9, "width": 40, "bold": False}
    assert call("labels.placeLabels", [tag], 400) == [[80, 72]]
    column = [tag, tag | {"y": 85}, tag | {"y": 115}]
    assert call("labels.placeLabels", column, 400)[0][0] == 109
    assert call("labels.placeLabels", column, 120)[0][0] == 51
    hemmed_in = [*column, tag | {"x": 75}, tag | {"x": 125}]
    assert call("labels.placeLabels", hemmed_in, 400)[0] is None
