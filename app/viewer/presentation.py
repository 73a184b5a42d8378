"""One race, ready to be shown: its footage, its tower and its overtakes, each made when asked."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from racereferee.domain.decisions.race import race_from
from racereferee.domain.errors import BadInputError
from racereferee.domain.race.lifecycle import Level
from racereferee.projections.analysis import lap_order
from racereferee.projections.analysis.road_order import Overtake, RoadOrder
from racereferee.projections.analysis.tower import (
    Board,
    Tower,
    goes_by_road,
    races_by_frame,
    scored_boards,
)
from racereferee.replay.log.race_log import RaceLog
from racereferee.replay.log.race_topics import race_events
from racereferee.replay.progress import Progress

if TYPE_CHECKING:
    from racereferee.replay.frames.sampling import Footage


class Presentation:
    """It reads the log as it goes, so use it while the store is open."""

    def __init__(self, log: RaceLog, progress: Progress) -> None:
        self.log, self.progress = log, progress
        self.recorded = race_events(log.records)
        self.race = race_from(self.recorded)
        self.driven = self.race.level is Level.PHYSICS

    @cached_property
    def footage(self) -> "Footage":
        return self.footage_of(None)

    def footage_of(self, car: int | None) -> "Footage":
        setup = self.race.setup  # Refuses an imported race, before the physics is loaded.
        if not setup.entries:
            raise BadInputError("the race has no entries, so there is nothing to show")
        from racereferee.replay.frames.sampling import shoot

        return shoot(self.race, self.recorded, self.log, self.progress, car)

    @cached_property
    def crossings(self) -> list[lap_order.Crossing]:
        return lap_order.crossings(self.race)

    @cached_property
    def frames(self) -> int:
        """An imported race has a clock that ticks in frames too. With no lap ends, it has one."""
        if self.driven:
            return self.footage.frames
        return lap_order.frame_at(self.crossings[-1].elapsed_ms) + 2 if self.crossings else 1

    @cached_property
    def tower(self) -> Tower:
        return Tower.ending_in_result(self._boards(), self.race, self.frames - 1)

    @cached_property
    def overtakes(self) -> list[Overtake]:
        return self._road.overtakes() if self.driven and goes_by_road(self.race) else []

    def tower_at(self, frame: int) -> list[dict[str, Any]]:
        if not 0 <= frame < self.frames:
            raise BadInputError(f"the race has frames 0 to {self.frames - 1}, not {frame}")
        return [
            {"driver": self.race.cars[line.car].driver, **line._asdict()}
            for line in self.tower.at(frame)
        ]

    @cached_property
    def _road(self) -> RoadOrder:
        footage = self.footage
        lap_m = footage.simulation.road.length_m
        return RoadOrder(self.race, footage.progress_m, footage.in_pits, lap_m)

    def _boards(self) -> Iterator[Board]:
        if not self.driven:
            return lap_order.boards_at_the_line(self.race, self.crossings)
        if goes_by_road(self.race):
            return self._road.boards(list(races_by_frame(self.recorded)))
        return scored_boards(self.recorded)
