"""The replay page, in Chromium, for a race that has only a few channels."""

import base64
import json
import re
import zlib

import pytest

from racereferee import Referee
from racereferee.domain.modes.hud import panels_of
from racereferee.domain.setup.shipped_modes import MODES
from racereferee.viewer.page import replay_page
from tests.support.browser import in_replay

LEAST = {"x_m", "y_m", "heading_rad", "progress_m", "speed_mps", "time_ms"}
NOT_OF_EVERY_CAR = ("idle_rpm", "redline_rpm", "pit_box_m", "home_distance_m", "home_across")
# A canvas ignores a call with a NaN in it, so such a call is made an error.
STRICT_CANVAS = """() => {
    for (const { prototype } of [CanvasRenderingContext2D, Path2D]) {
        const members = Object.getOwnPropertyDescriptors(prototype);
        for (const [name, { value }] of Object.entries(members)) {
            if (typeof value !== "function") continue;
            prototype[name] = function (...given) {
                if (given.some(Number.isNaN)) throw new Error(`NaN in ${name}`);
                return value.apply(this, given);
            };
        }
    }
}"""


def with_only(packed, names):
    planes, kept, start = zlib.decompress(base64.b64decode(packed["bytes"])), b"", 0
    for column in packed["layout"]:
        end = start + column["count"] * column["width"]
        kept += planes[start:end] if column["name"] in names else b""
        start = end
    layout = [column for column in packed["layout"] if column["name"] in names]
    return packed | {"layout": layout, "bytes": base64.b64encode(zlib.compress(kept)).decode()}


@pytest.fixture(scope="module")
def stripped(tmp_path_factory):
    """Write a real race's page again, with every mode's panels and only some of its channels."""
    folder = tmp_path_factory.mktemp("channels")
    referee = Referee(folder / "referee.db")
    referee.stage("brake test", race="dispute")
    whole = referee.watch("dispute", folder / "whole.html").read_text("utf-8")
    panels = {panel.name: panel.anchor for mode in MODES.values() for panel in panels_of(mode)}

    def write(*more):
        data = json.loads(re.search(r'id="page-data">(.*?)</script>', whole)[1])
        for part in ("cars", "world", "traces"):
            data[part] = with_only(data[part], {*LEAST, *more})
        scene = data["scene"]
        for car in scene["cars"]:
            for name in NOT_OF_EVERY_CAR:
                car.pop(name, None)
        scene["road"] |= {"patches": [], "marks": [], "weathers": []}
        scene |= {"items": [], "winning_lead_m": 100}
        scene["panels"] = [{"name": n, "anchor": at, "priority": 0} for n, at in panels.items()]
        data["styles"][0] = None
        for evidence in data["evidence"].values():
            evidence |= {"what_if": [], "caveat": None}
        file = folder / f"with-{'-'.join(more)}.html"
        file.write_text(replay_page("Few channels", data), "utf-8")
        return file

    return write


def assert_no_bad_value(page):
    assert not re.search("NaN|undefined|null", page.locator(".replay").inner_html())


@pytest.mark.parametrize("more", [(), ("rpm", "brake", "item", "damage_points")])
def test_the_page_plays_to_the_end_with_few_channels(visit, stripped, more):
    page = visit(stripped(*more), "#incident=1")
    page.evaluate(STRICT_CANVAS)
    page.keyboard.press("m")
    assert_no_bad_value(page)
    paused = page.locator(".time").text_content()
    page.keyboard.press("Space")
    page.locator(".time", has_not_text=paused).wait_for()
    last = in_replay(page, "replay.player.pause(), replay.player.lastFrame")
    for frame in (0, last // 3, 2 * last // 3, last):
        in_replay(page, f"replay.player.seek({frame})")
        for tab in page.locator("nav button").all():
            page.keyboard.press("c")
            tab.dispatch_event("click")
            assert_no_bad_value(page)


def test_what_has_no_channel_is_left_out(visit, stripped):
    page = visit(stripped(), "#t=10&car=0")
    shown = page.locator("[data-panel]:visible").evaluate_all(
        "all => all.map(one => one.dataset.panel)"
    )
    assert set(shown) == {"Timer", "ObjectiveTracker", "CrashDamage"}
    assert page.locator(".meter:visible, .mute").count() == 0
    assert page.locator(".gear").text_content() == ""
    assert page.locator(".tower header span").text_content().startswith("Lap 1 / ")
    page.get_by_role("button", name="Telemetry").click()
    assert page.get_by_text("Driving style").count() == 0
    assert page.get_by_label("Heat map of").locator("option").all_inner_texts() == ["Speed"]


def test_an_input_is_charted_only_if_the_race_has_it(visit, stripped):
    page = visit(stripped("brake"), "#incident=1")
    assert page.locator("figcaption").all_inner_texts() == ["Speed, km/h", "Brake, %"]
    assert page.locator(".what-if").count() == 0
    page.get_by_role("button", name="Telemetry").click()
    assert page.locator("figcaption").all_inner_texts()[-2:] == ["Speed, km/h", "Brake, %"]
