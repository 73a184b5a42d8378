"""The standings of a season's drivers and teams. Points are exact fractions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby

import attrs

from racereferee.domain.league.season import Fixture, PointsAdjusted, Season
from racereferee.domain.league.season_entries import Entrant, HeldSession
from racereferee.domain.league.season_rules import Deduction, SeasonRules, exact
from racereferee.domain.penalties import PenaltyKind
from racereferee.domain.race.state import Status
from racereferee.domain.race.timesheet import Session
from racereferee.domain.stewarding.names import name_key

_Key = tuple[str, str]
"""A class, and a driver or team in it."""


@attrs.frozen
class Score:
    fixture: Fixture
    entrant: Entrant
    points: Fraction
    counted: bool = True


@attrs.frozen(kw_only=True)
class SeasonStanding:
    """One line of the drivers' or the teams' table."""

    position: int | None = None
    """The place in its class. None if it is excluded."""
    name: str
    car_class: str
    scores: tuple[Score, ...]
    deducted: Fraction
    bonus: Fraction
    """These two change the total, whichever results are dropped."""
    excluded: bool

    @property
    def points(self) -> Fraction:
        scored = sum((one.points for one in self.scores if one.counted), Fraction())
        return scored + self.bonus - self.deducted

    @property
    def places(self) -> Counter[int]:
        """Count its finishes in each place of a full race, dropped results included."""
        races = (one for one in self.scores if one.fixture.session is Session.RACE)
        return Counter(one.entrant.place for one in races if one.entrant.place)


def driver_standings(season: Season, held: Sequence[HeldSession]) -> list[SeasonStanding]:
    rules = season.rules or SeasonRules()
    by_driver: dict[_Key, list[Score]] = defaultdict(list)
    for session, score in _scores(held, lambda session: session.scorers):
        one = score.entrant
        if session.rules.reserves_score or not (one.seat and one.seat.reserve):
            by_driver[one.car_class, one.driver].append(score)
    rounds = sorted({one.fixture.round for one in held if one.fixture.session.is_race})
    excluded = {name_key(season.merged_name(name)) for name in rules.excluded}
    outside = _adjustments(season, lambda one: season.merged_name(one.driver))
    rows = []
    for (car_class, driver), scores in by_driver.items():
        changes = outside.pop(name_key(driver), [])
        changes += (-Fraction(one.entrant.total(PenaltyKind.CHAMPIONSHIP_POINTS)) for one in scores)
        changes += (Fraction(one.entrant.total(PenaltyKind.BONUS_POINTS)) for one in scores)
        kept = _after_drops(scores, rules, rounds)
        rows.append(_standing(driver, car_class, kept, changes, name_key(driver) in excluded))
    return _ranked(rules, rows)


def team_standings(season: Season, held: Sequence[HeldSession]) -> list[SeasonStanding]:
    """Rank the teams. Points stay with the team they were scored for, and no round is dropped."""
    rules = season.rules or SeasonRules()
    by_team: dict[_Key, list[Score]] = defaultdict(list)
    cars = Counter[tuple[str, str, str]]()
    scores = _scores(held, lambda session: (car for car in session.cars if car.scores))
    for session, score in sorted(scores, key=lambda pair: -pair[1].points):
        if score.entrant.team:
            key = score.entrant.car_class, score.entrant.team
            cars[score.fixture.name, *key] += 1
            counted = not 0 < session.rules.team_best_cars < cars[score.fixture.name, *key]
            by_team[key].append(attrs.evolve(score, counted=counted))
    outside = _adjustments(season, lambda one: one.team)
    excluded = set(map(name_key, rules.excluded_teams))
    rows = [
        _standing(team, car_class, own, outside.pop(name_key(team), []), name_key(team) in excluded)
        for (car_class, team), own in by_team.items()
    ]
    return _ranked(rules, rows)


def _standing(
    name: str, car_class: str, scores: Sequence[Score], changes: list[Fraction], excluded: bool
) -> SeasonStanding:
    return SeasonStanding(
        name=name,
        car_class=car_class,
        scores=tuple(scores),
        deducted=-sum((one for one in changes if one < 0), Fraction()),
        bonus=sum((one for one in changes if one > 0), Fraction()),
        excluded=excluded,
    )


def _scores(
    held: Sequence[HeldSession], scorers: Callable[[HeldSession], Iterable[Entrant]]
) -> Iterator[tuple[HeldSession, Score]]:
    qualified = {one.fixture.round for one in held if one.fixture.session is Session.QUALIFYING}
    for session in held:
        fixture, rules = session.fixture, session.rules
        for one in scorers(session):
            points = _points(rules, fixture.session, one)
            if one.placing.pole and fixture.round not in qualified:
                points += exact(rules.pole.points)
            yield session, Score(fixture, one, points * Fraction(fixture.scale))


def _points(rules: SeasonRules, session: Session, one: Entrant) -> Fraction:
    points = rules.points.pooled(session, one.place, one.sharing) if one.place else Fraction()
    if session is Session.QUALIFYING:
        return points + (exact(rules.pole.points) / one.sharing if one.place == 1 else 0)
    bonus = rules.fastest_lap
    high_enough = not bonus.within_top or 0 < (one.place or 0) <= bonus.within_top
    if one.fastest_lap and high_enough and (session is Session.RACE or bonus.in_sprints):
        points += exact(bonus.points)
    return points


def _after_drops(scores: list[Score], rules: SeasonRules, rounds: list[int]) -> tuple[Score, ...]:
    """Mark dropped scores. A whole round is dropped, or one result with its qualifying."""
    groups: dict[object, list[Score]]
    if rules.drop_rounds:
        groups = {number: [s for s in scores if s.fixture.round == number] for number in rounds}
        kept = max(len(groups) - rules.drop_rounds, 1)
    elif rules.best_results:
        groups, kept = defaultdict(list), rules.best_results
        races = [one.fixture for one in scores if one.fixture.session is Session.RACE]
        main = {fixture.round: fixture.name for fixture in reversed(races)}
        for score in scores:
            fixture = score.fixture
            own = fixture.session.is_race
            groups[fixture.name if own else main.get(fixture.round, fixture.name)].append(score)
    else:
        return tuple(scores)

    def worth(group: list[Score]) -> tuple[bool, Fraction]:
        barred = any(one.entrant.placing.status is Status.DISQUALIFIED for one in group)
        return barred and rules.keep_disqualifications, sum((s.points for s in group), Fraction())

    worst = sorted(groups.values(), key=worth, reverse=True)[kept:]
    dropped = {id(score) for group in worst if not worth(group)[0] for score in group}
    return tuple(attrs.evolve(score, counted=id(score) not in dropped) for score in scores)


def _adjustments(
    season: Season, name_of: Callable[[Deduction | PointsAdjusted], str]
) -> dict[str, list[Fraction]]:
    """Return the changes to each total that belong to no race, by the key of a name."""
    changes: dict[str, list[Fraction]] = defaultdict(list)
    for deduction in season.rules.deductions if season.rules else ():
        changes[name_key(name_of(deduction))].append(-exact(deduction.points))
    for adjusted in season.adjustments:
        changes[name_key(name_of(adjusted))].append(exact(adjusted.points))
    return changes


def _ranked(rules: SeasonRules, rows: list[SeasonStanding]) -> list[SeasonStanding]:
    """Rank by class, points, most wins, most seconds and so on. Those still level share a place."""
    lowest = max((place for one in rows for place in one.places), default=0)
    depth = range(1, (rules.countback_depth or lowest) + 1)

    def sort_key(one: SeasonStanding) -> tuple[str, bool, Fraction, list[int]]:
        places = one.places
        return one.car_class, one.excluded, -one.points, [-places[place] for place in depth]

    table, ahead = [], Counter[str]()
    in_order = sorted(rows, key=lambda one: (sort_key(one), name_key(one.name)))
    for (car_class, excluded, *_), level in groupby(in_order, key=sort_key):
        position = None if excluded else ahead[car_class] + 1
        tied = [attrs.evolve(one, position=position) for one in level]
        ahead[car_class] += len(tied)
        table += tied
    return table
