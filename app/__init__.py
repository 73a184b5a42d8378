"""Race Referee: record a race, and let anyone verify it from its inputs.

The public API is the names in `__all__`, and the types in `racereferee.answers`. Each name is
imported on first use, so that a program which simulates nothing never loads the physics.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from racereferee.api.checking import WrongTypeError
    from racereferee.domain.errors import BadInputError, RefereeError, RefusedError, StoreError
    from racereferee.domain.inputs import Inputs
    from racereferee.domain.scoring.classification import Standing
    from racereferee.files.given import Upload
    from racereferee.physics.driver_view import DriverView
    from racereferee.races.reports import Results
    from racereferee.recording.ordering import Call, ControlView
    from racereferee.recording.racing import RunReport
    from racereferee.referee import Referee
    from racereferee.replay.verify.verdict import Verdict
    from racereferee.service.limits import ServiceLimits
    from racereferee.stewarding.arguments import Penalty

__version__ = "0.1.0"

__all__ = [
    "BadInputError",
    "Call",
    "ControlView",
    "DriverView",
    "Inputs",
    "Penalty",
    "Referee",
    "RefereeError",
    "RefusedError",
    "Results",
    "RunReport",
    "ServiceLimits",
    "Standing",
    "StoreError",
    "Upload",
    "Verdict",
    "WrongTypeError",
]

_HOMES = {
    "BadInputError": "domain.errors",
    "Call": "recording.ordering",
    "ControlView": "recording.ordering",
    "DriverView": "physics.driver_view",
    "Inputs": "domain.inputs",
    "Penalty": "stewarding.arguments",
    "Referee": "referee",
    "RefereeError": "domain.errors",
    "RefusedError": "domain.errors",
    "Results": "races.reports",
    "RunReport": "recording.racing",
    "ServiceLimits": "service.limits",
    "Standing": "domain.scoring.classification",
    "StoreError": "domain.errors",
    "Upload": "files.given",
    "Verdict": "replay.verify.verdict",
    "WrongTypeError": "api.checking",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
