"""How each handling profile drives."""

import attrs

from racereferee.domain.setup.handling import Profile


@attrs.frozen
class Character:
    """What a profile makes of the dial."""

    realism: float
    """The tyres' share of the turning with the dial at 100."""
    response: float
    damping: float
    rear_grip: float
    slide_limit: float
    """The slip at which steering stops feeding a slide."""
    slide_loss: float


CHARACTERS = {
    Profile.ARCADE: Character(0.55, 1.15, 1.10, 1.14, 0.40, 0.10),
    Profile.SIMCADE: Character(0.90, 1.00, 1.00, 1.10, 0.45, 0.22),
    Profile.SIMULATION: Character(1.00, 0.95, 1.05, 1.08, 0.35, 0.28),
    Profile.DRIFT: Character(0.50, 1.45, 0.80, 1.00, 1.10, 0.08),
    Profile.OFF_ROAD: Character(0.80, 0.90, 0.95, 1.12, 0.60, 0.06),
    Profile.RALLY: Character(0.75, 1.20, 0.90, 1.06, 0.75, 0.10),
    Profile.BIKE: Character(0.45, 1.05, 1.15, 1.12, 0.25, 0.25),
    Profile.ANTI_GRAV: Character(0.20, 1.10, 0.85, 1.00, 0.65, 0.00),
    Profile.POD_RACER: Character(0.30, 0.85, 0.65, 1.00, 0.85, 0.00),
}
