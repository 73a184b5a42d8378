"""How each handling profile drives."""

import attrs

from racereferee.domain.setup.handling import Profile


@attrs.frozen
class ProfileTraits:
    """The handling figures of one profile. The realism dial scales some of them."""

    realism: float
    """The tyres' share of the turning with the dial at 100."""
    response: float
    damping: float
    rear_grip: float
    slide_limit: float
    """The slip at which steering stops feeding a slide."""
    slide_loss: float


PROFILE_TRAITS = {
    Profile.ARCADE: ProfileTraits(0.55, 1.15, 1.10, 1.14, 0.40, 0.10),
    Profile.SIMCADE: ProfileTraits(0.90, 1.00, 1.00, 1.10, 0.45, 0.22),
    Profile.SIMULATION: ProfileTraits(1.00, 0.95, 1.05, 1.08, 0.35, 0.28),
    Profile.DRIFT: ProfileTraits(0.50, 1.45, 0.80, 1.00, 1.10, 0.08),
    Profile.OFF_ROAD: ProfileTraits(0.80, 0.90, 0.95, 1.12, 0.60, 0.06),
    Profile.RALLY: ProfileTraits(0.75, 1.20, 0.90, 1.06, 0.75, 0.10),
    Profile.BIKE: ProfileTraits(0.45, 1.05, 1.15, 1.12, 0.25, 0.25),
    Profile.ANTI_GRAV: ProfileTraits(0.20, 1.10, 0.85, 1.00, 0.65, 0.00),
    Profile.POD_RACER: ProfileTraits(0.30, 0.85, 0.65, 1.00, 0.85, 0.00),
}
