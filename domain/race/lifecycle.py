"""The phases of a race, and the moves between them."""

from enum import StrEnum

from racereferee.domain.errors import RefusedError


class Phase(StrEnum):
    REGISTERED = "Registered"
    LOBBY = "Lobby"
    STAGING = "Staging"
    COUNTDOWN = "Countdown"
    RACING = "Racing"
    FINAL_LAP = "FinalLap"
    FINISHED = "Finished"
    OFFICIATING = "Officiating"
    RESULTS = "Results"
    ABORTED = "Aborted"


class Level(StrEnum):
    """A race's evidence level: how much of it can be seen and checked.

    Ask it a question instead of comparing it, so that a new level needs no change elsewhere.
    """

    PHYSICS = "physics"
    """The log holds the inputs, and every frame can be recomputed."""
    TELEMETRY = "telemetry"
    """The log holds recorded positions. Laps and incidents can be derived from them again."""
    LOG = "log"
    """The log holds a result file. The record and the rulings can be checked, but no driving."""

    @property
    def has_frames(self) -> bool:
        """Whether it is known where each car was at each moment."""
        return self is not Level.LOG

    @property
    def can_replay(self) -> bool:
        """Whether an engine can drive the race again, to verify it or to run a what-if."""
        return self is Level.PHYSICS


MOVES: dict[Phase, tuple[Phase, ...]] = {
    Phase.REGISTERED: (Phase.LOBBY, Phase.STAGING, Phase.ABORTED),
    Phase.LOBBY: (Phase.STAGING, Phase.ABORTED),
    Phase.STAGING: (Phase.COUNTDOWN, Phase.ABORTED),
    Phase.COUNTDOWN: (Phase.RACING, Phase.ABORTED),
    Phase.RACING: (Phase.FINAL_LAP, Phase.ABORTED),
    Phase.FINAL_LAP: (Phase.FINISHED, Phase.ABORTED),
    Phase.FINISHED: (Phase.OFFICIATING, Phase.ABORTED),
    Phase.OFFICIATING: (Phase.RESULTS, Phase.ABORTED),
    Phase.RESULTS: (),
    Phase.ABORTED: (),
}
TAKING_ENTRIES = frozenset({Phase.REGISTERED, Phase.LOBBY})
DRIVING = frozenset({Phase.COUNTDOWN, Phase.RACING, Phase.FINAL_LAP})
REACHED_BY_DRIVING = (Phase.RACING, Phase.FINAL_LAP, Phase.FINISHED)
"""The phases that only driving can reach. Nobody can order them."""


def require_move(now: Phase, then: Phase) -> None:
    if then not in MOVES[now]:
        allowed = " or ".join(MOVES[now]) or "no other phase"
        raise RefusedError(f"a race in {now} cannot move to {then}; it can move to {allowed}")
