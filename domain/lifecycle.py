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
    """How much of a race can be checked."""

    PHYSICS = "physics"
    """Every frame can be recomputed."""
    LOG = "log"
    """The record and the rulings can be checked, and the driving cannot."""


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
"""Nobody can order these."""


def require_move(now: Phase, then: Phase) -> None:
    if then not in MOVES[now]:
        allowed = " or ".join(MOVES[now]) or "no other phase"
        raise RefusedError(f"a race in {now} cannot move to {then}; it can move to {allowed}")
