"""Licence points, and the grid drops and bans that carry forward to a later round."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import attrs

from racereferee.domain.league.season import CarriedLicence, Season
from racereferee.domain.league.season_entries import Entrant, HeldSession
from racereferee.domain.league.season_rules import Licence
from racereferee.domain.penalties import BANS, PenaltyKind, Sanction
from racereferee.domain.race.state import Status

_FOR_ROUNDS = (PenaltyKind.QUALIFYING_BAN, PenaltyKind.RACE_BAN)
_KEEPING_OUT = (PenaltyKind.RACE_BAN, PenaltyKind.SEASON_BAN)


@attrs.define
class CarriedSanction:
    """A grid drop or a ban that a driver must serve in a later round."""

    driver: str
    kind: PenaltyKind
    amount: int
    """Places for a grid drop, and rounds for a race ban or a qualifying ban."""
    from_round: int
    why: str
    order: tuple[int, int]
    """When it was given: the session, and the place in its casebook. A crew shares it."""
    served_in: list[int] = attrs.Factory(list)
    ignored_in: list[int] = attrs.Factory(list)
    """Rounds in which the driver did what they were banned from."""

    @property
    def due(self) -> bool:
        rounds = self.amount if self.kind in _FOR_ROUNDS else 1
        return self.kind is PenaltyKind.SEASON_BAN or len(self.served_in) < rounds


class DisciplinaryRecord:
    """What each driver takes into the next round."""

    def __init__(self, season: Season, held: Sequence[HeldSession]) -> None:
        self._season, self.next_round = season, 1
        self.carried = list(_from_last_season(season))
        self._points: dict[str, list[int]] = defaultdict(list)
        """One entry for each point: the round that it was given in, oldest first."""
        for one in season.carried:
            self._points[season.merged_name(one.driver)] += one.point_rounds
        for number, grouped in groupby(enumerate(held), key=lambda pair: pair[1].fixture.round):
            self._hold_round(number, list(grouped))

    @property
    def licence_points(self) -> dict[str, int]:
        return {name: len(own) for name in self._points if (own := self._valid(name))}

    def for_next_season(self) -> tuple[CarriedLicence, ...]:
        """Return the points that are still valid, and what is still to serve of each sanction."""
        owed: dict[str, list[Sanction]] = {name: [] for name in self.licence_points}
        for one in self.carried:
            if one.due and one.kind is not PenaltyKind.SEASON_BAN:
                left = Sanction(None, one.kind, one.amount - len(one.served_in))
                owed.setdefault(one.driver, []).append(left)
        return tuple(
            CarriedLicence(name, tuple(n + 1 - self.next_round for n in self._valid(name)), (*own,))
            for name, own in sorted(owed.items())
        )

    def _hold_round(self, number: int, sessions: list[tuple[int, HeldSession]]) -> None:
        due, held = [one for one in self.carried if one.due], [one for _, one in sessions]
        self.next_round = number
        for at, session in sessions:
            given = [new for one in session.people for new in self._given(one, session, at)]
            self.carried += given
            if session.rules_version > 1 and not session.fixture.session.is_race:
                due += (one for one in given if one.kind is PenaltyKind.GRID_DROP)
        if any(one.fixture.session.is_race for one in held):
            _serve(due, held, number)
            self.next_round = number + 1

    def _given(self, one: Entrant, session: HeldSession, at: int) -> Iterator[CarriedSanction]:
        number, why = session.fixture.round, f"ruled in {session.fixture.name}"
        for kind in (PenaltyKind.GRID_DROP, PenaltyKind.QUALIFYING_BAN, *_KEEPING_OUT):
            for order, ruled in one.sanctions.items():
                if ruled.kind is kind:
                    yield CarriedSanction(one.driver, kind, ruled.amount, number, why, (at, order))
        for order, ruled in one.sanctions.items():
            if ruled.kind is PenaltyKind.LICENCE_POINTS:
                points = self._points[one.driver] = self._valid(one.driver)
                for total, kind, size in _add(points, ruled.amount, number, session.rules.licence):
                    why = f"reached {total} licence points"
                    yield CarriedSanction(one.driver, kind, size, number, why, (at, order))

    def _valid(self, driver: str) -> list[int]:
        last_rounds = self._season.rules_in(self.next_round).rules.licence.last_rounds
        return [
            n for n in self._points.get(driver, ()) if not 0 < last_rounds <= self.next_round - n
        ]


def _from_last_season(season: Season) -> Iterator[CarriedSanction]:
    owed = ((one.driver, sanction) for one in season.carried for sanction in one.sanctions)
    for order, (name, one) in enumerate(owed):
        why = f"carried from {season.carried_from}"
        yield CarriedSanction(season.merged_name(name), one.kind, one.amount, 0, why, (-1, order))


def _add(
    points: list[int], amount: int, round_number: int, licence: Licence
) -> Iterator[tuple[int, PenaltyKind, int]]:
    """Add licence points to `points`, and yield each threshold reached, with its sanction."""
    steps = (
        (licence.grid_drop_at, PenaltyKind.GRID_DROP, licence.grid_drop_places),
        (licence.qualifying_ban_at, PenaltyKind.QUALIFYING_BAN, 1),
        (licence.race_ban_at, PenaltyKind.RACE_BAN, 1),
    )
    # Points from other rules or another season can be past the ban already.
    for _ in range(amount):
        points.append(round_number)
        yield from (step for step in steps[:2] if len(points) == step[0])
        if 0 < licence.race_ban_at <= len(points):
            yield steps[2]
            del points[: licence.race_ban_at]


def _serve(
    due: Iterable[CarriedSanction], sessions: Sequence[HeldSession], round_number: int
) -> None:
    """Mark sanctions as served: a race ban by missing a round, and any other by taking part."""
    raced, qualified = set[str](), set[str]()
    for session in sessions:
        for one in (one for one in session.people if one.drove):
            if session.fixture.session.is_race and one.placing.status is not Status.DID_NOT_START:
                raced.add(one.driver)
            elif not session.fixture.session.is_race and one.placing.position:
                qualified.add(one.driver)
    serving = set[tuple[str, PenaltyKind]]()
    for sanction in due:
        driver, kind = sanction.driver, sanction.kind
        if kind in BANS and driver in (raced if kind in _KEEPING_OUT else qualified):
            sanction.ignored_in.append(round_number)
        elif (kind in _KEEPING_OUT or driver in raced) and (driver, kind) not in serving:
            sanction.served_in.append(round_number)
            if kind in BANS:
                serving.add((driver, kind))  # Two bans are served one after the other.
