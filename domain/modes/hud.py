"""The panels that a mode shows on screen, which follow from its scoring and its games."""

from racereferee.domain.scoring.models import MODELS, Anchor, Panel
from racereferee.domain.setup.mode import Mode

_EVERY_MODE = (
    Panel("Timer", Anchor.TOP_CENTRE, 120),
    Panel("PositionTower", Anchor.TOP_LEFT, 110),
    Panel("ObjectiveTracker", Anchor.TOP_RIGHT, 100),
)
_COMBAT = (
    Panel("PowerUpInventory", Anchor.BOTTOM_RIGHT, 85),
    Panel("VehicleDamage", Anchor.BOTTOM_LEFT, 70),
)
_POWER_PLAY = Panel("PowerPlayPrompt", Anchor.BOTTOM_RIGHT, 85)


def panels_of(mode: Mode) -> tuple[Panel, ...]:
    games = mode.ruleset.games
    return (
        *_EVERY_MODE,
        *MODELS[mode.scoring].panels,
        *(_COMBAT if games.combat else ()),
        *([_POWER_PLAY] if games.power_plays else []),
    )
