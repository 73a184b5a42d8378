"""The panels that a mode shows on screen. They follow from how it is scored and played."""

from enum import StrEnum

import attrs

from racereferee.domain.setup.mode import Mode, Scoring


class Anchor(StrEnum):
    TOP_LEFT = "top-left"
    TOP_CENTRE = "top-centre"
    TOP_RIGHT = "top-right"
    BOTTOM_LEFT = "bottom-left"
    BOTTOM_CENTRE = "bottom-centre"
    BOTTOM_RIGHT = "bottom-right"


@attrs.frozen
class Panel:
    name: str
    anchor: Anchor
    priority: int
    """Where room is short, the highest stays."""


_EVERY_MODE = (
    Panel("Timer", Anchor.TOP_CENTRE, 120),
    Panel("PositionTower", Anchor.TOP_LEFT, 110),
    Panel("ObjectiveTracker", Anchor.TOP_RIGHT, 100),
)
_SECTOR_SPLITS = Panel("SectorSplits", Anchor.TOP_RIGHT, 80)
_BY_SCORING = {
    Scoring.DRIFT_SCORE: Panel("DriftMeter", Anchor.BOTTOM_CENTRE, 90),
    Scoring.GOAL_SCORE: Panel("GoalScoreboard", Anchor.TOP_CENTRE, 115),
    Scoring.STUNT_COMBO_SCORE: Panel("StuntMeter", Anchor.BOTTOM_CENTRE, 90),
    Scoring.CRASH_DAMAGE_SCORE: Panel("CrashDamage", Anchor.BOTTOM_CENTRE, 90),
    Scoring.BEST_ELAPSED_TIME: _SECTOR_SPLITS,
    Scoring.SPEED_TRAP_AGGREGATE: _SECTOR_SPLITS,
    Scoring.PURSUIT_ESCAPE: Panel("PursuitHeat", Anchor.BOTTOM_CENTRE, 90),
}
_COMBAT = (
    Panel("PowerUpInventory", Anchor.BOTTOM_RIGHT, 85),
    Panel("VehicleDamage", Anchor.BOTTOM_LEFT, 70),
)
_POWER_PLAY = Panel("PowerPlayPrompt", Anchor.BOTTOM_RIGHT, 85)


def panels_of(mode: Mode) -> tuple[Panel, ...]:
    games = mode.ruleset.games
    return (
        *_EVERY_MODE,
        *([_BY_SCORING[mode.scoring]] if mode.scoring in _BY_SCORING else []),
        *(_COMBAT if games.combat else ()),
        *([_POWER_PLAY] if games.power_plays else []),
    )
