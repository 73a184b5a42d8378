"""One race on the server's clock. What is applied in a frame is what is recorded for it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from racereferee.domain.decisions.race import ReportFault
from racereferee.domain.errors import RefereeError, RefusedError
from racereferee.domain.inputs import FRAMES_PER_SECOND, INPUT_BYTES
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.setup.race_setup import Difficulty
from racereferee.domain.stewarding.procedure import car_named
from racereferee.files.inputs_table import InputsTable
from racereferee.live.feed import Data, LiveFeed
from racereferee.live.ghost import Ghost
from racereferee.live.pace import Pace
from racereferee.live.seat import RemoteSeat
from racereferee.live.wire import view_as_data
from racereferee.physics.bots.field import Bots, compile_bots
from racereferee.physics.v1.kernels.car import Status
from racereferee.physics.v1.simulation import Stretch
from racereferee.recording.drivers import Seat
from racereferee.recording.grid import Grid
from racereferee.recording.ordering import Call, ControlView, RaceControl, order_for
from racereferee.recording.racing import title_for
from racereferee.replay.log.location import Location
from racereferee.replay.log.store import Store
from racereferee.replay.playback.recorder import Recorder


class Frame(NamedTuple):
    """What is shown before a frame runs. It is a copy, so any thread may read it."""

    number: int
    views: dict[int, Data]
    """For each car whose driver is connected."""
    picture: Data | None
    """With the next, None for a frame that nobody watches."""
    board: Data | None


class LiveRace:
    def __init__(
        self,
        grid: Grid,
        seats: dict[int, RemoteSeat],
        ghost: Ghost | None,
        title: str | None,
        watched: Callable[[int], bool],
    ) -> None:
        """A picture costs more than its frame, so one is made only where `watched` says so."""
        controls = () if isinstance(grid.controls, InputsTable) else grid.controls
        self._recorder = Recorder(grid.setup, title or title_for(grid.setup), online=True)
        self._simulation = self._recorder.simulation
        compile_bots()  # Now, and not in the first frame of the countdown.
        levels = [
            one if isinstance(one, Difficulty) and car not in seats else None
            for car, one in enumerate(controls)
        ]
        self._bots = Bots(self._simulation, levels)
        self._remote = seats
        self._local = [
            Seat(car, one) for car, one in enumerate(controls) if not isinstance(one, Difficulty)
        ]
        self.feed = LiveFeed(self._recorder.race, self._simulation, ghost)
        self._watched = watched
        self._calls: SimpleQueue[Call] = SimpleQueue()
        self._fights_won: dict[str, bool] = {}

    @property
    def phase(self) -> Phase:
        return self._recorder.race.phase

    def order(self, call: Call) -> None:
        order_for(self._recorder.race, call)  # A bad order is refused here, to whoever gave it.
        self._calls.put(call)

    def report_fight(self, driver: str, won: bool) -> None:
        race = self._recorder.race
        if not (car := race.cars[car_named(race, driver)]).fighting:
            raise RefusedError(f"{car.driver} is not in a fight")
        self._fights_won[car.driver] = won

    def run(
        self,
        path: Location,
        race_id: str,
        pace: Pace,
        show: Callable[[Frame], None],
        reason_to_stop: Callable[[], str | None],
    ) -> None:
        """Each second is committed as it ends."""
        recorder, control = (
            self._recorder,
            RaceControl(self._recorder.race, self._calls_due, self._fight_outcome),
        )
        with Store(path, create=True) as store:
            recorder.start(store, race_id)
            try:
                while not self._simulation.over:
                    if reason := reason_to_stop():
                        raise RefusedError(reason)
                    recorded = recorder.record(*self._second(pace, show))
                    self.feed.note(recorder.race, recorded)
                    control.act(recorder)
            except Exception as error:
                with suppress(RefereeError):
                    known = isinstance(error, RefereeError)
                    recorder.abort(str(error) if known else f"stopped by {type(error).__name__}")
                raise
            recorder.finish()

    def _second(
        self, pace: Pace, show: Callable[[Frame], None]
    ) -> tuple[Stretch, list[ReportFault]]:
        simulation = self._simulation
        frames: list[Stretch] = []
        faults: list[ReportFault] = []
        while len(frames) < FRAMES_PER_SECOND and not simulation.over:
            racing = {
                car: seat
                for car, seat in self._remote.items()
                if simulation.cars[car].status <= Status.RACING
            }
            # Once every driver is out, nobody is kept waiting for the bots.
            if racing or not self._remote:
                self.feed.follow()
                show(self._frame())
                pace(simulation.frame, racing.values())
            given = np.zeros((1, len(simulation.cars), INPUT_BYTES), np.uint8)
            for car, seat in self._remote.items():
                heeded = faults if car in racing else []
                given[0, car] = tuple(seat.take(simulation.frame, car, heeded))
            for local in self._local:
                given[0, local.car] = tuple(local.drive(simulation.view(local.car), faults))
            frames.append(self._bots.race(1, given))
        return Stretch.joined(frames), faults

    def _frame(self) -> Frame:
        simulation, feed = self._simulation, self.feed
        views = {
            car: view_as_data(simulation.view(car), simulation.cars[car])
            | {"pit_stop": feed.pit_stop(car)}
            for car, seat in self._remote.items()
            if seat.connected
        }
        if not self._watched(simulation.frame):
            return Frame(simulation.frame, views, None, None)
        return Frame(simulation.frame, views, feed.picture(), feed.board(self._recorder.race))

    def _fight_outcome(self, driver: str) -> bool | None:
        return self._fights_won.pop(driver, None)

    def _calls_due(self, _view: ControlView) -> Iterator[Call]:
        while not self._calls.empty():
            yield self._calls.get()
