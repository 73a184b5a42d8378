"""Another engine, and a second version of the physics, stand beside version 1 in one store."""

import pytest

from racereferee import BadInputError, Referee, RefusedError
from racereferee.domain.setup.race_setup import BUILTIN_ENGINE
from racereferee.physics.builtin.engine import BuiltinEngine
from racereferee.physics.engine import ENGINES, Engine
from racereferee.replay.log.race_topics import race_in
from racereferee.replay.racefile.format import read_race_file, write_race_file
from racereferee.replay.racefile.tampering import with_steering_nudged
from tests.support.browser import in_replay, tower_expected, tower_shown
from tests.support.slot_cars import SlotCars

RACES = ("one", "two", "slots")
THROTTLES = {"Ada": 0.9, "Ben": 1.0, "Cal": 0.8}


class VersionTwo(BuiltinEngine):
    """Its cars have three times the drag."""

    def __init__(self, setup):
        super().__init__(setup)
        for car in self.cars:
            car.drag_kg_per_m *= 3


@pytest.fixture(scope="module")
def installed():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(ENGINES, (BUILTIN_ENGINE, 2), VersionTwo)
        patch.setitem(ENGINES, ("slots", 1), SlotCars)
        yield


@pytest.fixture(scope="module")
def mixed(installed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("engines")
    referee = Referee(folder / "referee.db")
    referee.run(race="one", bots=3, laps=1)
    referee.run(race="two", bots=3, laps=1, engine="referee:2")
    rows = (f"{n},{name},0,{pedal},0\n" for n in range(2400) for name, pedal in THROTTLES.items())
    (table := folder / "inputs.csv").write_text(
        "frame,driver,steer,throttle,brake\n" + "".join(rows)
    )
    referee.run(race="slots", inputs=table, laps=1, engine="slots", orders=["12:retire:Cal"])
    for race in RACES:
        referee.export(race, folder / f"{race}.race")
    return referee


def file_of(referee, race):
    return referee.store.with_name(f"{race}.race")


def test_each_race_verifies_on_its_own_engine(mixed):
    verdicts = [mixed.verify(one) for race in RACES for one in (race, file_of(mixed, race))]
    assert {one.verdict for one in verdicts} == {"verified"}
    assert len({one.final_hash for one in verdicts}) == len(RACES)
    assert mixed.results("two").rows[0].total_ms > mixed.results("one").rows[0].total_ms
    standings = [(row.driver, row.status) for row in mixed.results("slots").rows]
    assert standings == [("Ben", "finished"), ("Ada", "finished"), ("Cal", "retired")]


@pytest.mark.parametrize("race", RACES)
def test_a_changed_input_is_caught_at_its_frame(mixed, race, tmp_path):
    forged = with_steering_nudged(read_race_file(file_of(mixed, race)), 700, 1)
    write_race_file(forged, tmp_path / "forged.race")
    verdict = mixed.verify(tmp_path / "forged.race")
    assert (verdict.verdict, verdict.first_bad_frame) == ("mismatch", 700)


@pytest.mark.parametrize("race", RACES)
def test_a_seek_reaches_the_recorded_hash(mixed, race):
    verdict = mixed.verify(race)
    assert mixed.seek(race, verdict.frames - 1)["hash"] == verdict.final_hash
    earlier, later = (mixed.seek(race, frame)["cars"][1] for frame in (599, 1300))
    assert later["distance_m"] > earlier["distance_m"] + 100


def test_a_seek_leaves_out_what_the_engine_lacks(mixed):
    ben = mixed.seek("slots", 279)["cars"][1]
    assert (ben["distance_m"], ben["throttle"], ben["rpm"], ben["damage"]) == (102, 1, None, None)


@pytest.mark.parametrize("race", RACES)
def test_each_race_plays_in_the_viewer(mixed, race, visit, tmp_path):
    page = visit(mixed.watch(race, tmp_path / "race.html"), "#frame=1000")
    drawn, true = in_replay(page, "replay.raceData.carAt(1, 1000)"), mixed.seek(race, 1000)
    assert drawn["x_m"] == pytest.approx(true["cars"][1]["x_m"], abs=0.02)
    assert drawn["y_m"] == pytest.approx(true["cars"][1]["y_m"], abs=0.02)
    assert tower_shown(page) == tower_expected(mixed.tower(race, [1000])[0])


def test_telemetry_has_the_channels_that_can_be_had(mixed):
    report = mixed.telemetry("slots", "Ben")
    assert max(report["trace"]["speed_mps"]) == pytest.approx(61.2, rel=0.2)
    assert ("rpm" in report["trace"], report["style"]) == (False, None)


@pytest.mark.parametrize(
    ("race", "engine", "named"),
    [("two", (BUILTIN_ENGINE, 2), "physics version 2"), ("slots", ("slots", 1), "'slots'")],
)
def test_a_missing_engine_cannot_verify(mixed, race, engine, named, monkeypatch):
    monkeypatch.delitem(ENGINES, engine)
    verdict = mixed.verify(file_of(mixed, race))
    assert verdict.verdict == "cannot_verify"
    assert named in verdict.reason
    assert mixed.verify("one").verdict == "verified"


def test_an_engine_refuses_what_it_cannot_do_before_anything_is_recorded(mixed):
    with pytest.raises(RefusedError, match="'slots' has no bots"):
        mixed.run(race="botless", engine="slots")
    with pytest.raises(BadInputError, match="choose from referee:1, referee:2, slots:1"):
        mixed.run(race="botless", engine="referee:3")
    assert mixed.version("botless") == 0


def test_a_board_takes_no_run_from_other_physics(mixed, tmp_path):
    mixed.boards.new("weekly")
    (plan := tmp_path / "weekly.toml").write_text(mixed.boards.plan("weekly"))
    mixed.run(plan, race="ghost", bots=1, engine="referee:2", export_to=tmp_path / "ghost.race")
    answer = mixed.boards.submit("weekly", tmp_path / "ghost.race", "Eve")
    assert not answer["accepted"]
    assert "physics_version is 2" in answer["reason"]


def test_the_quick_sampler_agrees_with_the_five_verbs(short_log):
    setup, inputs = race_in(short_log.records).setup, next(short_log.batches()).inputs[:900]
    rows, channels = [0, 5, 6, 899], ("x_m", "progress_m", "steer", "weather")
    quick = BuiltinEngine(setup).step_through(inputs, None, rows, channels)
    plain = Engine.step_through(BuiltinEngine(setup), inputs, None, rows, channels)
    assert quick.hashes.tolist() == plain.hashes.tolist()
    assert quick.observations == plain.observations
    for name in channels:
        assert quick.samples[name].tolist() == plain.samples[name].tolist()
