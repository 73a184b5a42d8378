"""Race control, which gives orders while a race runs. The recorder asks it once a second."""

import re
from collections.abc import Callable, Iterable, Sequence

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.observations import NO_CAR, Order, OrderKind
from racereferee.domain.race.casebook import REFEREE
from racereferee.domain.race.race_control import ladders_give_orders, orders_due
from racereferee.domain.race.state import Race, Status
from racereferee.domain.stewarding.names import car_named
from racereferee.domain.suggestions import did_you_mean
from racereferee.domain.validation import require_valid
from racereferee.recording.drivers import load_function
from racereferee.replay.playback.recorder import Recorder

_KINDS = {
    "drive-through": OrderKind.DRIVE_THROUGH,
    "stop-go": OrderKind.STOP_GO,
    "retire": OrderKind.RETIRE,
    "red-flag": OrderKind.RED_FLAG,
}


@attrs.frozen
class Call:
    """An order from race control."""

    kind: str
    """`drive-through`, `stop-go`, `retire` or `red-flag`."""
    driver: str | None = None
    by: str = attrs.field(default="race control", kw_only=True)
    reason: str = attrs.field(default="", kw_only=True)


@attrs.frozen
class ControlView:
    """What race control is shown."""

    time_s: int
    """The time since the start."""
    laps: dict[str, int]
    """The laps completed by each driver who is still running."""
    incidents: list[tuple[str, tuple[str, ...]]]
    """The kind and the drivers of each incident since the last view."""


Controller = Callable[[ControlView], Iterable[Call] | None]
Fights = Callable[[str], bool | None]
"""Whether the named driver has won their outside fight, or None while it goes on."""


class RaceControl:
    """Gives the orders that were planned, that a controller calls for, and that ladders decide."""

    def __init__(
        self, race: Race, orders: Controller | Sequence[str], fights: Fights | str | None = None
    ) -> None:
        self._fights: Fights | None = (
            load_function(fights, "the outside fight") if isinstance(fights, str) else fights
        )
        self._fight_faults: list[str] = []
        self._controller = orders if callable(orders) else None
        self._planned = [] if callable(orders) else [_planned(text) for text in orders]
        for _, call in self._planned:
            order_for(race, call)
        self._incidents_shown = 0
        self.active = bool(orders or fights) or ladders_give_orders(race.mode)
        """Whether the race must pause every second to ask."""

    @property
    def warnings(self) -> list[str]:
        return self._fight_faults[:1] + [
            f"the {call.kind} at {at_s} s came too late to give" for at_s, call in self._planned
        ]

    def act(self, recorder: Recorder) -> None:
        race = recorder.race
        time_s = recorder.frames // FRAMES_PER_SECOND - race.mode.ruleset.countdown_s
        if not (self.active and race.driving):
            return
        for order, reason in orders_due(race.casebook):
            if _can_obey(recorder.race, order):
                recorder.order(order, REFEREE, reason)
        for at_s, call in [planned for planned in self._planned if planned[0] == time_s]:
            if _give(recorder, call):
                self._planned.remove((at_s, call))
        for index, car in enumerate(race.cars):
            if car.fighting and (won := self._outcome(car.driver)) is not None:
                kind = OrderKind.FIGHT_WON if won else OrderKind.FIGHT_LOST
                recorder.order(Order(kind, index), "the outside game", "")
        if self._controller and time_s >= 0:
            for call in self._controller(self._view(race, time_s)) or ():
                _give(recorder, call)

    def _outcome(self, driver: str) -> bool | None:
        try:
            won = self._fights(driver) if self._fights else None
            if isinstance(won, bool | None):
                return won
            problem = f"returned {type(won).__name__}, not True, False or None"
        except Exception as error:  # noqa: BLE001 (the race must go on)
            problem = f"raised {type(error).__name__}: {error}"
        self._fight_faults.append(f"the outside fight for {driver} {problem}")
        return None

    def _view(self, race: Race, time_s: int) -> ControlView:
        fresh, self._incidents_shown = race.incidents[self._incidents_shown :], len(race.incidents)
        return ControlView(
            time_s,
            {car.driver: len(car.laps) for car in race.cars if car.status is Status.RUNNING},
            [(one.noted.kind, tuple(race.cars[car].driver for car in one.cars)) for one in fresh],
        )


def _give(recorder: Recorder, call: Call) -> bool:
    order = order_for(recorder.race, call)
    if order.car != NO_CAR and recorder.race.cars[order.car].status is not Status.RUNNING:
        return False
    recorder.order(order, call.by, call.reason)
    return True


def _can_obey(race: Race, order: Order) -> bool:
    """Return whether the car is running and owes no penalty, as the step holds only one."""
    owing = any(
        penalty.sanction.car == order.car and penalty.ordered and not penalty.served
        for penalty in race.casebook.in_force
    )
    return race.cars[order.car].status is Status.RUNNING and not owing


def order_for(race: Race, call: Call) -> Order:
    require_valid(call, "the order")
    kind = _KINDS.get(call.kind.casefold().replace("_", "-"))
    if kind is None:
        raise BadInputError(f"there is no order {call.kind!r}; {did_you_mean(call.kind, _KINDS)}")
    if (kind is OrderKind.RED_FLAG) != (call.driver is None):
        raise BadInputError(f"a {call.kind} order names {'no' if call.driver else 'a'} driver")
    return Order(kind, NO_CAR if call.driver is None else car_named(race, call.driver))


def _planned(text: str) -> tuple[int, Call]:
    parts = re.fullmatch(r"\s*(\d{1,9}):([^:]+)(?::([^:]*)(?::(.*))?)?", text, re.DOTALL)
    if not parts:
        raise BadInputError(
            f"cannot read the order {text!r}; write SECONDS:KIND[:DRIVER[:REASON]], "
            "such as 40:drive-through:Ada or 95:red-flag"
        )
    at_s, kind, driver, reason = (part.strip() for part in parts.groups(""))
    return int(at_s), Call(kind, driver or None, reason=reason)
