"""The flags that name penalties, which `penalty` and `rule` share."""

import inspect
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from functools import wraps
from typing import Annotated, Any

import typer

from racereferee.cli.options import with_parameters
from racereferee.domain.errors import BadInputError

_FLAGS = {
    "time": ("--time", "SECONDS", "Add this to the driver's time."),
    "places": ("--places", "N", "Drop the driver this many places."),
    "laps": ("--laps", "N", "Take this many laps away."),
    "deleted_lap": ("--delete-lap", "LAP", "Delete this lap's time."),
    "score": ("--score", "N", "Take this off the score."),
    "drive_through": ("--drive-through", None, "After the race it becomes time."),
    "stop_go": ("--stop-go", None, "After the race it becomes time."),
    "dsq": ("--disqualify", None, "Disqualify the driver."),
    "warning": ("--warning", None, "A warning, for the record."),
    "championship_points": ("--championship-points", "N", "Deduct these in the season."),
    "licence_points": ("--licence-points", "N", "Add these to the driver's licence."),
    "grid_drop": ("--grid-drop", "N", "Places back on the next grid."),
    "qualifying_ban": ("--qualifying-ban", "ROUNDS", "A ban from qualifying."),
    "race_ban": ("--ban", "ROUNDS", "A ban from racing."),
    "result_at_lap": ("--result-at-lap", "LAP", "Take the whole race's result at this lap."),
}


def with_penalty_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command a flag for each kind, in place of its keyword `penalties`."""

    @wraps(command)
    def gathered(**given: Any) -> None:
        flags = {kind: given.pop(kind) for kind in _FLAGS}
        penalties = {
            kind: _milliseconds(value) if kind == "time" else 0 if value is True else value
            for kind, value in flags.items()
            if value is not None and value is not False
        }
        command(penalties=penalties, **given)

    own = inspect.signature(command).parameters
    at, parameters = list(own).index("penalties"), list(own.values())
    parameters[at : at + 1] = (_parameter(kind, *flag) for kind, flag in _FLAGS.items())
    return with_parameters(gathered, parameters)


def _parameter(kind: str, flag: str, metavar: str | None, meaning: str) -> inspect.Parameter:
    value: Any = bool if metavar is None else str | None if kind == "time" else int | None
    return inspect.Parameter(
        kind,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if metavar is None else None,
        annotation=Annotated[value, typer.Option(flag, metavar=metavar, help=meaning)],
    )


def _milliseconds(seconds: str) -> int:
    try:
        time_ms = Decimal(seconds.strip().removesuffix("s").replace(",", ".")) * 1000
        if abs(time_ms) < 2**53 and time_ms == time_ms.to_integral_value():
            return int(time_ms)
    except (InvalidOperation, ArithmeticError):
        pass
    raise BadInputError(
        f"--time takes seconds to the millisecond, such as 5 or 2.5, not {seconds!r}"
    )
