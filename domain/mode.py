"""A mode: a ruleset, a way of scoring, and the defaults that make it playable as it stands."""

from collections.abc import Iterator
from enum import StrEnum

import attrs

from racereferee.domain.ruleset import Ruleset
from racereferee.domain.validation import Fault, within

MAX_CARS = 64


class Scoring(StrEnum):
    FINISH_ORDER = "FinishOrder"
    BEST_ELAPSED_TIME = "BestElapsedTime"


@attrs.frozen(kw_only=True)
class Mode:
    id: str
    family: str = "Circuit"
    summary: str = ""
    scoring: Scoring = Scoring.FINISH_ORDER
    min_drivers: int = within(1, MAX_CARS, 1)
    max_drivers: int = within(1, MAX_CARS, MAX_CARS)
    default_drivers: int = within(1, MAX_CARS, 8)
    default_track: str = "four-gates"
    default_vehicle: str = "gt"
    requires_online: bool = False
    ruleset: Ruleset = Ruleset()

    def conflicts(self) -> Iterator[Fault]:
        if not self.min_drivers <= self.default_drivers <= self.max_drivers:
            yield Fault("default_drivers", "must lie from min_drivers to max_drivers")
