"""A season as of any version, as plain data. It is computed from the log on each read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.domain.league import season as events
from racereferee.domain.league.championship import SeasonStanding, driver_standings, team_standings
from racereferee.domain.league.licences import disciplinary_record
from racereferee.domain.league.season_entries import HeldSession, counts, sessions_held
from racereferee.domain.league.season_rules import SeasonRules
from racereferee.domain.race import steward_events
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.state import Race
from racereferee.domain.stewarding.names import name_key
from racereferee.domain.suggestions import did_you_mean
from racereferee.replay.log.codec import as_data
from racereferee.replay.log.season_log import Step, races_after, season_of, steps
from racereferee.replay.log.store import Store

Row = dict[str, Any]

_DECISION_WORDS: dict[type, str] = {
    steward_events.ProtestFiled: "protest {id} filed",
    steward_events.AppealFiled: "appeal {id} filed",
    steward_events.StatementMade: "statement {id} made",
    steward_events.CaseWithdrawn: "a case withdrawn",
    steward_events.RulingMade: "ruling {id} made",
    steward_events.PenaltyRevoked: "a penalty revoked",
    steward_events.ResultsFinalized: "results made final",
    steward_events.RaceVoided: "voided",
}


class SeasonView:
    def __init__(self, store: Store, name: str, as_of: int | None = None) -> None:
        history = list(steps(store, name))
        if as_of is not None and not 1 <= as_of <= len(history):
            raise BadInputError(f"{name} has versions 1 to {len(history)}, not {as_of}")
        self._store, self._name, self._steps = store, name, history[:as_of]
        self.version = len(self._steps)
        own = [step.event for step in self._steps if isinstance(step.event, events.SeasonEvent)]
        self.season = season_of(own)
        self._rules = self.season.rules or SeasonRules()

    @cached_property
    def races(self) -> dict[str, Race]:
        return races_after(self._store, self._steps, self.season)

    @cached_property
    def held(self) -> list[HeldSession]:
        return sessions_held(self.season, self.races)

    def standings(self) -> Row:
        drivers = driver_standings(self.season, self.held)
        teams = team_standings(self.season, self.held)
        return {
            "season": self._name,
            "version": self.version,
            "rounds": sorted({one.fixture.round for one in self.held}),
            "provisional": any(
                race.phase is Phase.OFFICIATING and counts(race) for race in self.races.values()
            ),
            "drivers": list(map(_driver_row, drivers)),
            "teams": [_row(one, "team") for one in teams],
            "warnings": list(self._warnings(drivers, teams)),
        }

    def sanctions(self) -> Row:
        record = disciplinary_record(self.held, self._rules.licence)
        licences = sorted(record.licence_points.items(), key=lambda pair: (-pair[1], pair[0]))
        return {
            "season": self._name,
            "version": self.version,
            "next_round": record.next_round,
            "sanctions": [attrs.asdict(one) | {"due": one.due} for one in record.carried],
            "licences": [{"driver": driver, "points": points} for driver, points in licences],
        }

    def description(self) -> Row:
        """Return the rules, roster, calendar and merges."""
        return {
            "season": self._name,
            "version": self.version,
            "rules": as_data(self._rules),
            "roster": list(map(as_data, self.season.roster)),
            "merges": dict(self.season.merges),
            "sessions": [
                {
                    "round": one.round,
                    "session": one.session,
                    "scale": _number(Fraction(one.scale)),
                    "race": one.race or None,
                    "level": race.level if race else None,
                    "state": _state(race),
                }
                for one in sorted(self.season.fixtures, key=lambda one: one.round)
                for race in [self.races.get(one.race)]
            ],
        }

    def history(self) -> list[Row]:
        return [
            {
                "version": version,
                "at": step.event.stamp.at,
                "by": step.event.stamp.by or None,
                "reason": step.event.stamp.reason or None,
                "what": _in_words(step),
            }
            for version, step in enumerate(self._steps, start=1)
        ]

    def _warnings(
        self, drivers: Sequence[SeasonStanding], teams: Sequence[SeasonStanding]
    ) -> Iterator[str]:
        rules = self._rules
        named = {
            "driver": ([*rules.excluded, *(one.driver for one in rules.deductions)], drivers),
            "team": ([*rules.excluded_teams, *(one.team for one in rules.deductions)], teams),
        }
        for what, (names, table) in named.items():
            known = {name_key(one.name): one.name for one in table}
            for name in filter(None, names if table else ()):
                if name_key(self.season.merged_name(name)) not in known:
                    hint = did_you_mean(name, known.values())
                    yield f"the rules name the {what} {name!r}, who has no result; {hint}"
        guests = {one.driver for its in self.held for one in its.entrants if not one.seat}
        if guests and self.season.roster:
            yield f"not on the roster for a round they drove in: {', '.join(sorted(guests))}"
        for session in self.held:
            name, kind = session.fixture.name, session.fixture.session
            if kind.is_race and not getattr(rules.points, kind):
                yield f"{name} scores nothing, because the rules have no points.{kind}"
            for driver, cars in Counter(one.driver for one in session.entrants).items():
                if cars > 1:
                    yield f"{driver} scores with {cars} cars in {name}"


def _state(race: Race | None) -> str:
    if race is None or (race.phase is Phase.RESULTS and counts(race)):
        return "final"
    return "provisional" if counts(race) else "void"


def _number(points: Fraction) -> int | float:
    return int(points) if points.denominator == 1 else float(points)


def _row(one: SeasonStanding, what: str) -> Row:
    by_round: dict[int, Fraction] = {}
    for score in sorted(one.scores, key=lambda score: score.fixture.round):
        if score.counted or what == "driver":
            by_round[score.fixture.round] = by_round.get(score.fixture.round, 0) + score.points
    return {
        "position": one.position,
        what: one.name,
        "points": _number(one.points),
        "class": one.car_class or None,
        "wins": one.places[1],
        "deducted": _number(one.deducted),
        "rounds": [{"round": n, "points": _number(points)} for n, points in by_round.items()],
    }


def _driver_row(one: SeasonStanding) -> Row:
    latest = one.scores[-1].entrant
    numbers = (latest.seat and latest.seat.number, latest.placing.number)
    return _row(one, "driver") | {
        "number": next((number for number in numbers if number is not None), None),
        "team": latest.team or None,
        "reserve": bool(latest.seat and latest.seat.reserve),
        "dropped": _number(sum((s.points for s in one.scores if not s.counted), Fraction())),
        "results": [
            {
                "round": score.fixture.round,
                "session": score.fixture.session,
                "race": score.fixture.race or None,
                "position": score.entrant.place,
                "status": score.entrant.placing.status,
                "fastest_lap": score.entrant.fastest_lap and score.fixture.session.is_race,
                "points": _number(score.points),
                "counted": score.counted,
            }
            for score in one.scores
        ],
    }


def _in_words(step: Step) -> str:
    match step.event:
        case events.RulesAdopted():
            return "rules adopted"
        case events.RosterAdopted(_, seats):
            return f"a roster of {len(seats)} adopted"
        case events.FixtureAdded(_, fixture):
            place = f" as the {fixture.session} of round {fixture.round}" if fixture.race else ""
            return f"{fixture.name} added{place}"
        case events.FixtureRemoved(_, name):
            return f"{name} removed"
        case events.DriverMerged(_, driver, into):
            return f"{driver} merged into {into}" if driver != into else f"{driver} unmerged"
    words = _DECISION_WORDS.get(type(step.event), "decision {id} made")
    return f"{step.race}: {words.format(id=getattr(step.event, 'id', ''))}"
