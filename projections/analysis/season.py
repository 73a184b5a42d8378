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
from racereferee.domain.league.grid import Grid
from racereferee.domain.league.licences import DisciplinaryRecord
from racereferee.domain.league.season_entries import HeldSession, counts, sessions_held
from racereferee.domain.league.season_rules import SeasonRules
from racereferee.domain.race import steward_events
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.reread_events import ResultReread
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.stewarding.names import name_key
from racereferee.domain.suggestions import did_you_mean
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
    ResultReread: "the result file read again",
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

    def grid(self, grid: Grid, round_number: int) -> Row:
        rows = [
            {
                "position": position,
                "driver": first.driver,
                "number": first.number,
                "number_text": first.written_number,
                "team": first.team or None,
                "class": first.car_class or None,
                "crew": [seat.driver for seat in slot.entry.crew],
                "why": "; ".join(slot.why),
            }
            for position, slot in enumerate(grid.slots, start=1)
            for first in slot.entry.crew[:1]
        ]
        left_out = [{"driver": name, "why": why} for name, why in grid.left_out.items()]
        about = {"season": self._name, "version": self.version, "round": round_number}
        return about | {"source": grid.source.value, "rows": rows, "left_out": left_out}

    def sanctions(self) -> Row:
        record = DisciplinaryRecord(self.season, self.held)
        licences = sorted(record.licence_points.items(), key=lambda pair: (-pair[1], pair[0]))
        return {
            "season": self._name,
            "version": self.version,
            "next_round": record.next_round,
            "sanctions": [
                attrs.asdict(one, filter=attrs.filters.exclude("order")) | {"due": one.due}
                for one in record.carried
            ],
            "licences": [{"driver": driver, "points": points} for driver, points in licences],
        }

    def description(self) -> Row:
        """Return the rules, roster, calendar and merges."""
        return {
            "season": self._name,
            "version": self.version,
            "rules": attrs.asdict(self._rules),
            "rules_version": self.season.adoptions[-1].rules_version,
            "rules_from_round": self.season.adoptions[-1].from_round,
            "roster": list(map(attrs.asdict, self.season.roster)),
            "calendar": list(map(self._round, self._planned_rounds())),
            "adjustments": [
                {"driver": one.driver or None, "team": one.team or None, "points": one.points}
                | {"by": one.stamp.by or None, "reason": one.stamp.reason or None}
                for one in self.season.adjustments
            ],
            "carried_from": self.season.carried_from or None,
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

    def _planned_rounds(self) -> list[int]:
        return sorted({*self.season.calendar, *(one.round for one in self.season.answers)})

    def _round(self, number: int) -> Row:
        planned, answers = self.season.calendar.get(number), self.season.sign_ups(number).values()
        return {
            "round": number,
            "date": (planned and planned.date) or None,
            "venue": (planned and planned.venue) or None,
            "raced": any(
                one.session.is_race for one in events.fixtures_at(self.season, number, None)
            ),
            "attending": [one.seat.driver for one in answers if one.attending],
            "absent": [one.seat.driver for one in answers if not one.attending],
        }

    def changed_since(self, version: int, kind: type[events.SeasonEvent]) -> Stamp | None:
        """Return who last made a change of this kind, if that was after `version`."""
        later = (step.event for step in reversed(self._steps[version:]))
        return next((one.stamp for one in later if isinstance(one, kind)), None)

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
        guests = {
            one.driver for its in self.held for one in its.people if one.drove and not one.seat
        }
        if guests and self.season.roster:
            yield f"not on the roster for a round they drove in: {', '.join(sorted(guests))}"
        for session in self.held:
            name, kind = session.fixture.name, session.fixture.session
            if kind.is_race and not getattr(session.rules.points, kind):
                yield f"{name} scores nothing, because the rules have no points.{kind}"
            for driver, cars in Counter(one.driver for one in session.scorers).items():
                if cars > 1:
                    yield f"{driver} scores with {cars} cars in {name}"
            yield from session.warnings
        if any(its.rules_version == 1 and self._has_crews(its) for its in self.held):
            yield "only first drivers score; `referee season amend --upgrade` scores whole crews"

    def _has_crews(self, session: HeldSession) -> bool:
        race = self.races.get(session.fixture.race)
        return race is not None and any(len(car.crew) > 1 for car in race.cars)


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
        "bonus": _number(one.bonus),
        "rounds": [{"round": n, "points": _number(points)} for n, points in by_round.items()],
    }


def _driver_row(one: SeasonStanding) -> Row:
    latest = one.scores[-1].entrant
    numbers = (latest.seat and latest.seat.number, latest.placing.number)
    return _row(one, "driver") | {
        "number": next((number for number in numbers if number is not None), None),
        "team": latest.team or None,
        "crew": sorted({who.driver for score in one.scores for who in score.entrant.crew}),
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
        case events.RulesAdopted(from_round=first):
            return "rules adopted" + f" from round {first}" * (first > 1)
        case events.PointsAdjusted(_, driver, team, points):
            return f"{points:+g} points for {driver or team}"
        case events.RoundScheduled(_, number, date, venue):
            return f"round {number}: {', '.join(filter(None, [date, venue])) or 'off the calendar'}"
        case events.SignedUp(_, number, seat, attending):
            return f"{seat.driver} {'signed up for' if attending else 'will miss'} round {number}"
        case events.LicencesCarried(_, season):
            return f"licences carried from {season}"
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
