"""The engine that comes with the product: physics 1, with bots, drivers' views and what-ifs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from racereferee.domain.setup.race_setup import Difficulty
from racereferee.physics.engine import Progress, StandIn
from racereferee.physics.v1.kernels.car import PitPhase
from racereferee.physics.v1.simulation import Simulation

if TYPE_CHECKING:
    from racereferee.physics.driver_view import DriverView


class BuiltinEngine(Simulation):
    """Adds the optional verbs to physics 1. Each imports its own parts, as `verify` needs none."""

    has_what_ifs = True

    def seat_bots(self, levels: Sequence[Difficulty | None], progress: Progress) -> None:  # noqa: ARG002
        from racereferee.physics.bots.field import Bots

        self.runner = Bots(self, levels).drive

    def view(self, car: int) -> "DriverView":
        from racereferee.physics.builtin.driver_views import driver_view_of

        return driver_view_of(self.race, self.road, self.setup, self.cars[car])

    def pit_stop(self, car: int) -> dict[str, Any] | None:
        state = self.cars[car]
        if not (state.pit_phase or state.penalty_due):
            return None
        return {
            "phase": PitPhase(int(state.pit_phase)).name.lower(),
            "step": int(state.pit_step),
            "judged": state.pit_step_cost_ms > 0,
            "misses": int(state.pit_misses),
            "penalty_due": bool(state.penalty_due),
        }

    def racing_line_m(self) -> list[float]:
        from racereferee.physics.bots.racing_line import racing_lines
        from racereferee.physics.bots.state import Line

        lines = racing_lines(self.road, max(car.half_width_m for car in self.cars))
        return list(lines.offset_m[Line.RACING].round(2).tolist())

    def stand_in(self, car: int) -> StandIn:
        from racereferee.physics.builtin.stand_in import BotStandIn

        return BotStandIn(self.road, self.cars[car])

    def pass_through(self, car: int) -> None:
        self.cars[car].ghost_frames = 2.0
