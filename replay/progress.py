"""Progress reports from slow work."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from racereferee.domain.setup.race_setup import RaceSetup

if TYPE_CHECKING:
    from racereferee.physics.v1.simulation import Simulation

Progress = Callable[[str, float | None], None]
"""A callback that takes a description of the work, and the share done (0 to 1) or None."""


def unreported(_work: str, _share: float | None) -> None:
    """Ignore a progress report."""


def ready_simulation(setup: RaceSetup, progress: Progress) -> "Simulation":
    """Imports the physics only now, since numba is slow to load."""
    from racereferee.physics.v1.simulation import Simulation, compile_core, is_compiled

    if not is_compiled():
        progress("Compiling the physics, once for this installation", None)
        compile_core()
    return Simulation(setup)
