"""The flags that name penalties, which `penalty` and `rule` share."""

from decimal import Decimal
from typing import Annotated, TypedDict

from racereferee.cli.options import flag
from racereferee.cli.output import Data
from racereferee.domain.errors import BadInputError


class PenaltyFlags(TypedDict, total=False):
    """A flag for each kind of penalty. The keys are the kinds."""

    time: Annotated[str | None, flag("--time SECONDS", "Add this to the driver's time.")]
    places: Annotated[int, flag("--places N", "Drop the driver this many places.")]
    laps: Annotated[int, flag("--laps N", "Take this many laps away.")]
    deleted_lap: Annotated[int, flag("--delete-lap LAP", "Delete this lap's time.")]
    score: Annotated[int, flag("--score N", "Take this off the score.")]
    drive_through: Annotated[bool, flag("--drive-through", "After the race it becomes time.")]
    stop_go: Annotated[bool, flag("--stop-go", "After the race it becomes time.")]
    dsq: Annotated[bool, flag("--disqualify", "Disqualify the driver.")]
    warning: Annotated[bool, flag("--warning", "A warning, for the record.")]
    championship_points: Annotated[int, flag("--championship-points N", "Deduct in the season.")]
    licence_points: Annotated[int, flag("--licence-points N", "Add to the driver's licence.")]
    grid_drop: Annotated[int, flag("--grid-drop N", "Places back on the next grid.")]
    qualifying_ban: Annotated[int, flag("--qualifying-ban ROUNDS", "A ban from qualifying.")]
    race_ban: Annotated[int, flag("--ban ROUNDS", "A ban from racing.")]
    result_at_lap: Annotated[
        int, flag("--result-at-lap LAP", "Take the whole race's result at this lap.")
    ]


def penalties_from(flags: Data) -> dict[str, int]:
    """Return the amount of each penalty that was given."""
    return {
        kind: _milliseconds(value) if kind == "time" else 0 if value is True else value
        for kind, value in flags.items()
        if value is not False
    }


def _milliseconds(seconds: str) -> int:
    try:
        time_ms = Decimal(seconds.strip().removesuffix("s").replace(",", ".")) * 1000
        if abs(time_ms) < 2**53 and time_ms == time_ms.to_integral_value():
            return int(time_ms)
    except ArithmeticError:
        pass
    raise BadInputError(
        f"--time takes seconds to the millisecond, such as 5 or 2.5, not {seconds!r}"
    )
