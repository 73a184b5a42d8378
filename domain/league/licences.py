"""Licence points, and the grid drops and bans that carry forward to a later round."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import attrs

from racereferee.domain.league.season_entries import Entrant, HeldSession
from racereferee.domain.league.season_rules import Licence
from racereferee.domain.penalties import PenaltyKind
from racereferee.domain.race.state import Status

_BANS = (PenaltyKind.QUALIFYING_BAN, PenaltyKind.RACE_BAN)


@attrs.define
class CarriedSanction:
    """A grid drop or a ban that a driver must serve in a later round."""

    driver: str
    kind: PenaltyKind
    amount: int
    """Places for a grid drop, and rounds for a ban."""
    from_round: int
    why: str
    served_in: list[int] = attrs.Factory(list)
    ignored_in: list[int] = attrs.Factory(list)
    """Rounds in which the driver did what they were banned from."""

    @property
    def due(self) -> bool:
        return len(self.served_in) < (self.amount if self.kind in _BANS else 1)


@attrs.frozen
class DisciplinaryRecord:
    next_round: int
    carried: tuple[CarriedSanction, ...]
    licence_points: dict[str, int]
    """What each driver takes into the next round."""


def disciplinary_record(held: Sequence[HeldSession], licence: Licence) -> DisciplinaryRecord:
    carried: list[CarriedSanction] = []
    # One entry for each point: the round that it was given in, oldest first.
    points: dict[str, list[int]] = defaultdict(list)
    next_round = 1
    for number, grouped in groupby(held, key=lambda one: one.fixture.round):
        sessions = list(grouped)
        if any(one.fixture.session.is_race for one in sessions):
            _serve([one for one in carried if one.due], sessions, number)
            next_round = number + 1
        else:
            next_round = number
        for session in sessions:
            for one in session.entrants:
                carried += _ruled(one, session)
                for amount in one.amounts(PenaltyKind.LICENCE_POINTS):
                    points[one.driver] = _unexpired(points[one.driver], number, licence)
                    carried += _add_points(points[one.driver], amount, one.driver, number, licence)
    totals = {name: len(_unexpired(its, next_round, licence)) for name, its in points.items()}
    return DisciplinaryRecord(
        next_round, tuple(carried), {name: n for name, n in totals.items() if n}
    )


def _ruled(one: Entrant, session: HeldSession) -> Iterator[CarriedSanction]:
    fixture = session.fixture
    for kind in (PenaltyKind.GRID_DROP, *_BANS):
        for amount in one.amounts(kind):
            yield CarriedSanction(
                one.driver, kind, amount, fixture.round, f"ruled in {fixture.name}"
            )


def _unexpired(points: list[int], round_number: int, licence: Licence) -> list[int]:
    return [given for given in points if not 0 < licence.last_rounds <= round_number - given]


def _add_points(
    points: list[int], amount: int, driver: str, round_number: int, licence: Licence
) -> Iterator[CarriedSanction]:
    """Add licence points to `points`, and yield the sanction for each threshold reached."""
    steps = (
        (licence.grid_drop_at, PenaltyKind.GRID_DROP, licence.grid_drop_places),
        (licence.qualifying_ban_at, PenaltyKind.QUALIFYING_BAN, 1),
        (licence.race_ban_at, PenaltyKind.RACE_BAN, 1),
    )
    for _ in range(amount):
        points.append(round_number)
        for at, kind, size in steps:
            if len(points) == at:
                why = f"reached {at} licence points"
                yield CarriedSanction(driver, kind, size, round_number, why)
        if len(points) == licence.race_ban_at:
            points.clear()


def _serve(
    due: Iterable[CarriedSanction], sessions: Sequence[HeldSession], round_number: int
) -> None:
    """Mark sanctions as served: a race ban by missing a round, and any other by taking part."""
    raced, qualified = set[str](), set[str]()
    for session in sessions:
        for one in session.entrants:
            if session.fixture.session.is_race and one.placing.status is not Status.DID_NOT_START:
                raced.add(one.driver)
            elif not session.fixture.session.is_race and one.placing.position:
                qualified.add(one.driver)
    serving = set[tuple[str, PenaltyKind]]()
    for sanction in due:
        driver, kind = sanction.driver, sanction.kind
        if kind in _BANS and driver in (raced if kind is PenaltyKind.RACE_BAN else qualified):
            sanction.ignored_in.append(round_number)
        elif (kind is PenaltyKind.RACE_BAN or driver in raced) and (driver, kind) not in serving:
            sanction.served_in.append(round_number)
            if kind in _BANS:
                serving.add((driver, kind))  # Two bans are served one after the other.
