"""The modes that come with the product."""

from racereferee.domain.mode import Mode, Scoring
from racereferee.domain.ruleset import Network, Ruleset, Start

CIRCUIT = Mode(id="Race.Circuit", summary="First to finish the laps, or most laps in the time.")
TIME_TRIAL = Mode(
    id="Race.TimeTrial",
    family="TimeAttack",
    summary="The best valid lap, with no contact.",
    scoring=Scoring.BEST_ELAPSED_TIME,
    default_drivers=1,
    ruleset=Ruleset(
        network=Network.ASYNC_GHOST,
        start=Start.SAME_SPOT,
        held_until_start=True,
        contact=False,
        flag_ends_race=False,
        finish_window_s=1800,
    ),
)

MODES = {mode.id: mode for mode in (CIRCUIT, TIME_TRIAL)}
