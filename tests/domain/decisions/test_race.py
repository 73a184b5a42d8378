import attrs
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from racereferee.domain.decisions.race import (
    EndInputs,
    Enter,
    GiveOrder,
    MoveTo,
    race_from,
)
from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.observations import LapMark, OrderKind, Seen
from racereferee.domain.race import events
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.scoring.classification import standings
from racereferee.domain.setup.shipped_modes import CIRCUIT
from tests.support.paper_race import (
    CLOSE_TAPE,
    NOON,
    PaperRace,
    counting_down,
    entry,
    racing,
    registration,
    seen,
)

# The rules written out again, so that the machine does not test the table against itself.
ROAD = ["Staging", "Countdown", "Racing", "FinalLap", "Finished", "Officiating", "Results"]
NEXT = dict(zip(["Lobby", *ROAD], ROAD, strict=False)) | {"Registered": "Staging"}
DRIVEN = {"Racing": Seen.RACE_STARTED, "FinalLap": Seen.FINAL_LAP, "Finished": Seen.RACE_FINISHED}


class Lifecycle(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.paper = PaperRace(registration(attrs.evolve(CIRCUIT, max_drivers=8)))
        self.phase, self.drivers, self.tape_closed = "Registered", set(), False

    @property
    def driving(self):
        return self.phase in ("Countdown", "Racing", "FinalLap") and not self.tape_closed

    def attempt(self, command, allowed):
        before = list(self.paper.events)
        if allowed:
            assert self.paper.do(command)
        else:
            with pytest.raises((RefusedError, BadInputError)):
                self.paper.do(command)
            assert self.paper.events == before
        return allowed

    @rule(name=st.sampled_from("ABCDEFGHIJ"))
    def enter(self, name):
        is_open = self.phase in ("Registered", "Lobby") and len(self.drivers) < 8
        if self.attempt(Enter(entry(name)), is_open and name not in self.drivers):
            self.drivers.add(name)

    @rule(phase=st.sampled_from(Phase))
    def order(self, phase):
        allowed = {
            "Lobby": self.phase == "Registered",
            "Staging": NEXT.get(self.phase) == "Staging" and bool(self.drivers),
            "Countdown": self.phase == "Staging",
            "Officiating": self.phase == "Finished" and self.tape_closed,
            "Results": self.phase == "Officiating",
            "Aborted": self.phase not in ("Results", "Aborted"),
        }.get(phase, False)
        if self.attempt(MoveTo(phase, NOON), allowed):
            self.phase = phase.value

    @rule(phase=st.sampled_from(sorted(DRIVEN)))
    def drive_to(self, phase):
        if self.attempt(seen(DRIVEN[phase]), self.driving and NEXT[self.phase] == phase):
            self.phase = phase

    @precondition(lambda self: self.phase in NEXT)
    @rule()
    def go_on(self):
        """Chance alone would seldom get as far as Results."""
        if not self.drivers:
            self.enter("A")
        elif NEXT[self.phase] in DRIVEN:
            self.drive_to(NEXT[self.phase])
        elif self.phase == "Finished" and not self.tape_closed:
            self.close_tape()
        else:
            self.order(Phase(NEXT[self.phase]))

    @rule()
    def complete_a_lap(self):
        self.attempt(seen(Seen.LAP, car=0, amount=50_000), self.driving)

    @rule()
    def run_out_of_inputs(self):
        if self.attempt(EndInputs(0), self.driving):
            self.phase = "Finished"
            assert all(car.status == "retired" for car in self.paper.race.cars)

    @rule()
    def close_tape(self):
        is_open = self.driving or (self.phase == "Finished" and not self.tape_closed)
        self.tape_closed |= self.attempt(CLOSE_TAPE, is_open)

    @invariant()
    def the_events_alone_give_the_race(self):
        assert self.paper.race.phase == self.phase
        assert race_from(self.paper.events) == self.paper.race
        assert {row.driver for row in standings(self.paper.race)} == self.drivers


TestLifecycle = Lifecycle.TestCase
TestLifecycle.settings = settings(max_examples=40, stateful_step_count=40)


def test_a_refused_move_names_the_moves_allowed():
    with pytest.raises(RefusedError, match="can move to Lobby or Staging or Aborted"):
        PaperRace(registration(), MoveTo(Phase.RESULTS, NOON))


def test_entries_must_fit_the_driver_band_at_staging():
    with pytest.raises(BadInputError, match="takes 2 to 64 drivers, not 1"):
        counting_down("A", attrs.evolve(CIRCUIT, min_drivers=2))


def test_an_online_mode_refuses_an_offline_start():
    mode = attrs.evolve(CIRCUIT, requires_online=True)
    with pytest.raises(RefusedError, match="requires online racing services"):
        PaperRace(registration(mode))
    assert PaperRace(registration(mode, online=True)).race.registration.online


def test_inputs_that_end_in_the_countdown_still_pass_through_every_phase():
    new = counting_down().do(EndInputs(5))
    phases = [event.phase for event in new if isinstance(event, events.PhaseReached)]
    assert phases == ["Racing", "FinalLap", "Finished"]


def test_a_car_that_has_finished_does_not_retire_when_the_inputs_end():
    paper = racing("AB")
    paper.do(seen(Seen.CAR_FINISHED, car=1), EndInputs(5))
    assert [car.status for car in paper.race.cars] == ["retired", "finished"]


@pytest.mark.parametrize("kind", Seen)
def test_every_observation_becomes_an_event(kind):
    paper = counting_down() if kind is Seen.RACE_STARTED else racing()
    if kind is Seen.RACE_FINISHED:
        paper.do(seen(Seen.FINAL_LAP))
    event, *_ = paper.do(seen(kind, frame=7, car=0, subject=1, detail=1))
    assert event.frame == 7


@pytest.mark.parametrize("mark", LapMark)
def test_only_an_excursion_or_a_recovery_makes_a_lap_invalid(mark):
    (lap,) = racing().do(seen(Seen.LAP, car=0, detail=mark))
    assert getattr(lap, mark.name.lower())
    assert lap.valid == (mark.name not in ("EXCURSION", "RECOVERY"))


def test_backing_over_the_line_takes_the_lap_back():
    paper = racing()
    paper.do(*(seen(Seen.LAP, car=0, lap=lap) for lap in (1, 2)))
    paper.do(seen(Seen.LAP_TAKEN_BACK, car=0, lap=2))
    assert [lap.lap for lap in paper.race.cars[0].laps] == [1]


def test_driving_after_the_flag_changes_nothing():
    paper = racing()
    paper.do(seen(Seen.LAP, car=0), seen(Seen.CAR_FINISHED, car=0))
    before = paper.race
    paper.do(seen(Seen.LAP, car=0, lap=2), seen(Seen.CAR_RETIRED, car=0, detail=1))
    assert paper.race == before


@pytest.mark.parametrize(
    "order",
    [
        GiveOrder(61, OrderKind.RETIRE, 0),
        GiveOrder(60, OrderKind.RETIRE, 3),
        GiveOrder(60, OrderKind.STOP_GO),
        GiveOrder(60, OrderKind.RED_FLAG, 0),
    ],
)
def test_an_order_needs_a_whole_second_and_a_fitting_car(order):
    with pytest.raises(RefusedError):
        racing().do(order)


@pytest.mark.parametrize(
    "event",
    [
        events.LapCompleted(1, 3, 1, 1000, 1000),
        events.LapCompleted(1, -1, 1, 1000, 1000),
        events.IncidentProlonged(1, 1, 0),
        events.PhaseReached(1, Phase.FINISHED),
        events.PhaseReached(1, Phase.ABORTED),
        events.PhaseOrdered(Phase.FINAL_LAP, NOON, "", ""),
        events.DriverEntered(entry("Late")),
    ],
)
def test_a_stream_that_the_rules_could_not_have_written_is_refused(event):
    with pytest.raises(BadInputError, match="event 8 breaks the rules"):
        race_from([*racing().events, event])
