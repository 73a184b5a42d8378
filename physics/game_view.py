"""What a driver or a HUD is shown of the games. A game that is off leaves its defaults."""

import attrs


@attrs.frozen
class Thing:
    """Something on the ground, as seen from the car."""

    ahead_m: float
    right_m: float


@attrs.frozen(kw_only=True)
class GameView:
    team: str = ""
    tree_ambers: int = 0
    """Lights lit on a drag tree: one for each half second of the last one and a half."""
    red_signal_ahead_m: float | None = None
    chain_points: int = 0
    chain_links: int = 0
    airborne: bool = False
    power_up: str | None = None
    charges: int = 0
    shielded: bool = False
    power_play: float = 0.0
    """Charge from 0 to 1. At 1 the action button sets off the next hazard."""
    wrecked: bool = False
    heat: int = 0
    escape_progress: float = 0.0
    bust_progress: float = 0.0
    lead_m: float | None = None
    ball: Thing | None = None
    goal: Thing | None = None
    """The goal that this car attacks."""
    goals: tuple[int, int] | None = None
    """The goals scored by Blue and by Orange."""
