"""The table of scoring models. A new model is an id in `Scoring`, and one object here."""

from collections.abc import Callable
from enum import StrEnum

import attrs

from racereferee.domain.observations import Feat
from racereferee.domain.scoring import games, timed
from racereferee.domain.scoring.performance import Scorer
from racereferee.domain.setup.mode import Scoring
from racereferee.domain.times import clock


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


@attrs.frozen
class ScoringModel:
    """How one kind of result is ranked and shown. Its id's `basis` says what it needs."""

    scorer: Scorer
    by_road: bool = False
    """Whether the running order is the order on the road."""
    format_score: Callable[[int], str] = "{:,}".format
    panels: tuple[Panel, ...] = ()


_SECTOR_SPLITS = (Panel("SectorSplits", Anchor.TOP_RIGHT, 80),)
MODELS = {
    Scoring.FINISH_ORDER: ScoringModel(timed.finish_order, by_road=True),
    Scoring.BEST_ELAPSED_TIME: ScoringModel(timed.best_elapsed_time, panels=_SECTOR_SPLITS),
    Scoring.DRIFT_SCORE: ScoringModel(
        games.SumOfFeats(Feat.DRIFT_CHAIN, "chain", "best_chain", lost=Feat.CHAIN_LOST),
        panels=(Panel("DriftMeter", Anchor.BOTTOM_CENTRE, 90),),
    ),
    Scoring.ELIMINATOR_SURVIVAL: ScoringModel(
        games.eliminator_survival, by_road=True, format_score=clock
    ),
    Scoring.SPEED_TRAP_AGGREGATE: ScoringModel(
        games.SumOfFeats(Feat.SPEED_TRAP, "trap", "fastest_kmh"), panels=_SECTOR_SPLITS
    ),
    Scoring.CANYON_LEAD_DISTANCE: ScoringModel(
        games.canyon_lead_distance, format_score="{:,} m".format
    ),
    Scoring.TOURNAMENT_POINTS: ScoringModel(
        games.tournament_points, by_road=True, format_score="{:,} pts".format
    ),
    Scoring.PURSUIT_ESCAPE: ScoringModel(
        games.pursuit_escape, panels=(Panel("PursuitHeat", Anchor.BOTTOM_CENTRE, 90),)
    ),
    Scoring.COMBAT_TAKEDOWN: ScoringModel(games.combat_takedown),
    Scoring.GOAL_SCORE: ScoringModel(
        games.goal_score, panels=(Panel("GoalScoreboard", Anchor.TOP_CENTRE, 115),)
    ),
    Scoring.STUNT_COMBO_SCORE: ScoringModel(
        games.SumOfFeats(Feat.STUNT_COMBO, "combo", "best_combo", lost=Feat.CHAIN_LOST),
        panels=(Panel("StuntMeter", Anchor.BOTTOM_CENTRE, 90),),
    ),
    Scoring.CRASH_DAMAGE_SCORE: ScoringModel(
        games.SumOfFeats(Feat.CRASH_DAMAGE, "crash", "biggest"),
        panels=(Panel("CrashDamage", Anchor.BOTTOM_CENTRE, 90),),
    ),
}
