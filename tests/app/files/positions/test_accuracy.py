import io

import numpy as np
import pytest

from racereferee import Referee
from racereferee.domain.race.recorded import Grade, RecordedCar
from racereferee.files.positions.accuracy import estimate
from racereferee.replay.telemetry.recording import Samples
from tests.support.positions import csv_of, read, table_rows
from tests.support.recordings import reduced


@pytest.fixture(scope="module")
def referee(tmp_path_factory):
    referee = Referee(tmp_path_factory.mktemp("accuracy") / "club.db")
    referee.run(race="heat", bots=4, laps=1, seed=1)
    return referee


def written(referee, race, hz):
    referee.write_positions(race, table := io.StringIO(), hz=hz)
    return table.getvalue()


@pytest.mark.parametrize(
    ("hz", "noise_m", "grade"),
    [
        (30, 0.02, Grade.FINE),
        (10, 0.05, Grade.FINE),
        (30, 0.2, Grade.COARSE),
        (2, 0.5, Grade.COARSE),
        (10, 2, Grade.LINE),
    ],
)
def test_the_rate_and_the_error_are_found_from_the_positions(referee, hz, noise_m, grade):
    recording = reduced(referee, "heat", hz, noise_m)
    accuracy, _ = estimate(recording.samples, recording.cars, satellite=False)
    assert (accuracy.rate_hz, accuracy.lateral, accuracy.grade) == (hz, True, grade)
    assert accuracy.error_m == pytest.approx(noise_m, rel=0.15, abs=0.025)


def test_exact_positions_at_2_hz_are_not_fit_for_contact(referee):
    assert read(written(referee, "heat", 2)).source.accuracy.grade is Grade.COARSE


@pytest.mark.parametrize("hz", [2, 5])
def test_rows_that_were_filled_in_do_not_raise_the_rate(referee, hz):
    def filled(own):
        time_ms = np.arange(own.time_ms[0], own.time_ms[-1], 33)
        between = {name: np.interp(time_ms, own.time_ms, one) for name, one in own.channels.items()}
        return Samples(time_ms, {name: one.round().astype(int) for name, one in between.items()})

    recording = reduced(referee, "heat", hz, 0)
    samples = {car: filled(own) for car, own in recording.samples.items()}
    accuracy, doubts = estimate(samples, recording.cars, satellite=False)
    assert accuracy.rate_hz == pytest.approx(hz, rel=0.4)
    assert "filled in" in doubts[0]


def test_a_logger_that_repeats_its_last_fix_has_the_rate_of_its_fixes(referee):
    recording = reduced(referee, "heat", 30, 0)
    samples = {
        car: Samples(own.time_ms, own.where(np.arange(len(own.time_ms)) // 6 * 6).channels)
        for car, own in recording.samples.items()
    }
    accuracy, _ = estimate(samples, recording.cars, satellite=False)
    assert accuracy.rate_hz == pytest.approx(5, rel=0.2)


def test_a_recording_that_is_written_out_faster_than_it_was_made_gains_nothing(referee):
    referee.import_file(written(referee, "heat", 5).encode(), "slow")
    assert read(written(referee, "slow", 30)).source.accuracy.grade is Grade.COARSE


def test_an_accuracy_column_can_only_raise_the_estimate():
    def error_m(stated):
        rows = [row | {"accuracy": stated} for row in table_rows()]
        return read(csv_of(rows)).source.accuracy.error_m

    assert (error_m(0.7), error_m(0)) == (0.7, 0.01)


def test_the_real_f1_feed_is_on_one_line_even_as_a_bare_table(referee, shared_data):
    referee.import_file(shared_data / "recordings/f1-livetiming-qatar-2023-sprint", "qatar")
    rows = (line.split(",")[:4] for line in written(referee, "qatar", 10).splitlines())
    accuracy = read("\n".join(map(",".join, rows))).source.accuracy
    assert (accuracy.lateral, accuracy.grade) == (False, Grade.LINE)


def test_finishers_that_run_out_through_each_other_do_not_raise_the_error():
    time_ms = np.arange(0, 200_000, 40)

    def driving(speed_mps, lane_m):
        """It leaves its lane after 1500 m, and stops at 1800 m, where the others do."""
        x_m = np.minimum(
            speed_mps * time_ms / 1000 + 44 * (40 - speed_mps) * (speed_mps > 30), 1800
        )
        y_m = np.interp(x_m, [1500, 1600], [lane_m, 0])
        return Samples(
            time_ms, {"x_mm": (1000 * x_m).astype(int), "y_mm": (1000 * y_m).astype(int)}
        )

    samples = {"a": driving(40, 0), "b": driving(38.9, 3), "straggler": driving(9, -3)}
    accuracy, _ = estimate(samples, [RecordedCar(key=key) for key in samples], satellite=False)
    assert accuracy.grade is Grade.FINE
