"""A race at level `telemetry` is shown with no more than its data supports."""

import pytest

from racereferee import BadInputError, Referee
from racereferee.domain.race.recorded import frame_of_time
from racereferee.viewer import presentation
from tests.support.browser import in_replay, tower_expected, tower_shown
from tests.support.circling import ACCURACIES, GAP_S, KEYS, circling, record

IN_THE_GAP = frame_of_time(34_000)
DRAWN = """(() => {
    const [pen, drawn] = [replay.stage.canvas.getContext("2d"), { dots: 0, noses: 0, parts: 0 }];
    pen.arc = (x, y, radius, from) => drawn[from ? "noses" : "dots"]++;
    pen.fill = (path) => path && drawn.parts++;
    replay.stage.refresh();
    return Object.keys(drawn).filter((name) => drawn[name]);
})()"""


@pytest.fixture(scope="module")
def referee(tmp_path_factory):
    referee = Referee(tmp_path_factory.mktemp("recorded") / "referee.db")
    for grade in ACCURACIES:
        record(referee, grade, circling(grade))
    return referee


def page_of(referee, race):
    return referee.watch(race, referee.store.with_name(f"{race}.html"))


@pytest.mark.parametrize(
    ("grade", "drawn", "cannot_show"),
    [("line", "dots", "overlap"), ("coarse", "noses", "fault"), ("fine", "parts", "what-ifs")],
)
def test_only_fine_positions_get_outlines(visit, referee, grade, drawn, cannot_show):
    page = visit(page_of(referee, grade), "#t=10&camera=follow")
    page.wait_for_function("document.querySelector('.picture').width !== 300")
    assert in_replay(page, DRAWN) == [drawn]
    source = page.locator(".source").inner_text()
    assert all(words in source for words in ("Oval Racer", cannot_show, "the road's edges"))


def test_a_car_in_a_gap_is_not_drawn_and_has_no_gap(visit, referee):
    page = visit(page_of(referee, "coarse"), f"#frame={IN_THE_GAP}")
    [lines] = referee.tower("coarse", [IN_THE_GAP])
    assert tower_shown(page) == tower_expected(lines)
    assert tower_shown(page)[2] == ["–", "Cy", "", "no data", ""]
    hidden = in_replay(page, "replay.stage.snapshot.cars.map((car) => car.hidden)")
    assert [hidden[line["car"]] for line in lines] == [0, 0, 1]


def test_a_thinned_page_follows_the_road_and_keeps_a_short_gap(visit, referee, monkeypatch):
    monkeypatch.setattr(presentation, "_MOST_POSES", 120)
    page = visit(page_of(referee, "fine"), "#frame=0")
    every = in_replay(page, "replay.pageData.every")
    assert every > 90
    midway = 6 * every + every // 2
    car = referee.seek("fine", midway)["cars"][0]
    drawn = in_replay(page, f"(({{ x_m, y_m }}) => [x_m, y_m])(replay.raceData.carAt(0, {midway}))")
    assert drawn == pytest.approx([car["x_m"], car["y_m"]], abs=0.5)
    assert in_replay(page, f"replay.raceData.carAt(2, {frame_of_time(GAP_S[0] * 1000) + 6}).hidden")


def test_telemetry_leaves_out_a_gap_and_the_lap_that_has_it(referee):
    found = referee.telemetry("coarse", "Cy")
    assert [lap["lap"] for lap in found["laps"]] == [1, 3]
    assert IN_THE_GAP not in found["trace"]["frame"]
    assert found["style"] is None
    with pytest.raises(BadInputError, match="Cy has data for laps 1, 3"):
        referee.telemetry("coarse", "Cy", lap=2)


def test_a_published_season_has_the_replay_and_no_player_id(referee, tmp_path):
    referee.seasons.new("cup")
    referee.seasons.add("cup", "line", round_number=1)
    site = [(tmp_path / name).read_text("utf-8") for name in referee.publish("cup", tmp_path)]
    assert any("Source: Oval Racer" in text for text in site)
    assert not any(KEYS["Ann"] in text for text in site)
