"""The championships, each an event stream in the store."""

from collections.abc import Iterator, Sequence
from typing import cast

import attrs

from racereferee.answers.races import HistoryRow
from racereferee.answers.seasons import (
    Amendment,
    SeasonChange,
    SeasonDetails,
    SeasonSanctions,
    SeasonStandings,
)
from racereferee.domain.decisions.race import race_from
from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.league import season as events
from racereferee.domain.league.licences import DisciplinaryRecord
from racereferee.domain.league.season import Fixture, Season, SeasonEvent, fixtures_at, scale_of
from racereferee.domain.league.season_entries import counts
from racereferee.domain.league.season_rules import SeasonRules
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.race.timesheet import Session
from racereferee.domain.setup.race_setup import RULES_VERSION
from racereferee.domain.stewarding.names import name_key
from racereferee.domain.suggestions import did_you_mean
from racereferee.files.given import Given, opened
from racereferee.files.table import MAX_TABLE_BYTES
from racereferee.files.timing.season_tables import read_places
from racereferee.files.timing.sheets import session_named
from racereferee.files.toml import given_toml, value_from
from racereferee.league.changing import (
    change,
    known_drivers,
    known_name,
    moves,
    roster_from,
    stamped,
)
from racereferee.league.rosters import roster_in
from racereferee.league.rounds import Rounds
from racereferee.projections.analysis.season import SeasonView
from racereferee.races.ids import require_race, require_season_name
from racereferee.replay.log.race_topics import race_events, race_stream
from racereferee.replay.log.store import Store

Rules = SeasonRules | Given


@attrs.frozen
class Seasons(Rounds):
    """The championships in a store.

    A change that is already made records nothing, and one that the rules forbid raises
    `RefusedError`. `as_of` reads a season as it stood at an earlier version.
    """

    def standings(self, name: str, *, as_of: int | None = None) -> SeasonStandings:
        """Return the drivers' and the teams' tables.

        >>> [(row["driver"], row["points"]) for row in referee.seasons.standings("cup")["drivers"]]
        [('Ann', 25), ('Bob', 18)]
        """
        with self._holding(name) as store:
            return cast(SeasonStandings, SeasonView(store, name, as_of).standings())

    def sanctions(self, name: str, *, as_of: int | None = None) -> SeasonSanctions:
        """Return the licence points, and each grid drop and ban with whether it is still due.

        >>> referee.seasons.sanctions("cup")["next_round"]
        2
        """
        with self._holding(name) as store:
            return cast(SeasonSanctions, SeasonView(store, name, as_of).sanctions())

    def show(self, name: str, *, as_of: int | None = None) -> SeasonDetails:
        """Return the rules, the roster and the calendar.

        >>> referee.seasons.show("cup")["sessions"][0]["race"]
        'round-1'
        """
        with self._holding(name) as store:
            return cast(SeasonDetails, SeasonView(store, name, as_of).description())

    def history(self, name: str) -> list[HistoryRow]:
        """Return what made each version.

        >>> referee.seasons.history("cup")[0]["what"]
        'rules adopted'
        """
        with self._holding(name) as store:
            return cast(list[HistoryRow], SeasonView(store, name).history())

    def new(
        self,
        name: str,
        *,
        rules: Rules | None = None,
        roster: Given | None = None,
        results: Given | None = None,
        carry_from: str | None = None,
        encoding: str | None = None,
        by: str = "",
        reason: str = "",
    ) -> SeasonChange:
        """Open a season, with `rules` in TOML, a `roster`, and `results` as a table of places.

        Each is a path, bytes or an `Upload`. Called again, it adds the table's new rounds.
        `carry_from` names a season whose licence points and unserved sanctions come along.

        >>> referee.seasons.new("winter", rules=b"points.race = [10, 6, 4]")["version"]
        1
        """
        if name not in self.names():
            require_season_name(name)
        stamp = stamped(by, reason)
        adopted, added = (
            _adopted(stamp, rules, roster, encoding),
            self._carried(stamp, carry_from, name),
        )
        if results is not None:
            source, content = opened(results, "the results", MAX_TABLE_BYTES)
            fixtures = read_places(content, source, encoding)
            added += (events.FixtureAdded(stamp, one) for one in fixtures)

        def propose(season: Season) -> list[SeasonEvent]:
            if season.rules is None:
                default = (
                    [] if rules else [events.RulesAdopted(stamp, SeasonRules(), 1, RULES_VERSION)]
                )
                return [*default, *adopted, *added]
            if any(_differs(season, one) for one in adopted):
                raise RefusedError(
                    f"the season {name!r} exists, with other rules or another roster; "
                    "`referee season amend` changes them"
                )
            return added

        events.decide(Season(), propose(Season()))  # A refusal must not leave a new store behind.
        with Store(self._location, create=True) as store:
            return change(store, name, propose)

    def add(
        self,
        name: str,
        race: str,
        *,
        round_number: int,
        session: str | None = None,
        scale: str | float = 1,
        by: str = "",
        reason: str = "",
    ) -> SeasonChange:
        """Count a finished race in a round, with its points multiplied by `scale`.

        `session` is `race`, `sprint` or `qualifying`. By default a session of best laps is the
        qualifying, and any other is the race.

        >>> referee.seasons.add("cup", "clash", round_number=2)["warnings"]
        []
        """
        with self._holding(name) as store:
            require_race(store, race)
            records = list(store.records(race_stream(race)))
            held = race_from(race_events(records))
            kind = _session_of(held, race, session)
            fixture = Fixture(
                round=round_number, session=kind, scale=scale_of(str(scale)), race=race
            )
            added = events.FixtureAdded(stamped(by, reason), fixture, len(records))
            done = change(store, name, lambda _: [added])
            view = SeasonView(store, name)
            if len(beside := fixtures_at(view.season, round_number, kind)) > 1:
                alike = [one.name for one in beside if not one.race or counts(view.races[one.race])]
                doubled = f"{' and '.join(alike)} each score in round {round_number}"
                done["warnings"] += [doubled] * (len(alike) > 1)
        if kind is Session.QUALIFYING and held.mode.basis.by_laps:
            done["warnings"].append(
                f"{race} is ranked as a race; to rank a lap table by best lap, import it with "
                "--session qualifying"
            )
        return done

    def remove(
        self,
        name: str,
        race: str | None = None,
        *,
        round_number: int | None = None,
        session: str | None = None,
        by: str = "",
        reason: str = "",
    ) -> SeasonChange:
        """Take one race, or a round's sessions, out of a season. The races stay in the store.

        >>> done = referee.seasons.remove("cup", "round-1")
        """
        if race is None and round_number is None:
            raise BadInputError("name the race to take out, or a round with --round")
        kind = None if session is None else _session_named(session)

        def propose(season: Season) -> Iterator[SeasonEvent]:
            among = (
                season.fixtures if round_number is None else fixtures_at(season, round_number, kind)
            )
            chosen = [one for one in among if race in (None, one.race)]
            if not chosen:
                hint = did_you_mean(race or "", (one.name for one in season.fixtures))
                raise BadInputError(f"{name} has no such session; {hint}")
            return (events.FixtureRemoved(stamped(by, reason), one.name) for one in chosen)

        with self._holding(name) as store:
            return change(store, name, propose)

    def amend(
        self,
        name: str,
        *,
        rules: Rules | None = None,
        roster: Given | None = None,
        merge: Sequence[tuple[str, str]] = (),
        from_round: int = 1,
        upgrade: bool = False,
        carry_from: str | None = None,
        version: int | None = None,
        encoding: str | None = None,
        by: str = "",
        reason: str = "",
        request: str = "",
    ) -> Amendment:
        """Replace the rules or the roster, from a round on, and return who moved.

        In each pair to `merge`, the first name joins the second. New `rules`, or `upgrade` alone,
        move an older season to today's rules version. With the `version` that was edited, the
        change is refused if it would erase a later one.

        >>> referee.seasons.amend("cup", rules=b"points.race = [10, 6]")["moved"][0]["points"]
        10
        """
        if rules is None and roster is None and not (merge or upgrade or carry_from):
            raise BadInputError("give --rules, --roster, --merge, --carry-from or --upgrade")
        if merge and from_round != 1:
            raise BadInputError("a merge covers all rounds, so it takes no --from-round")
        stamp = stamped(by, reason, request)
        given = [*_adopted(stamp, rules, roster, encoding), *self._carried(stamp, carry_from, name)]
        with self._holding(name) as store:
            view = SeasonView(store, name)
            given += (events.DriverMerged(stamp, *known_drivers(view, *pair)) for pair in merge)

            def propose(season: Season) -> Iterator[SeasonEvent]:
                if upgrade and rules is None:
                    yield from _upgraded(season, stamp, from_round)
                yield from (_from_round(season, one, from_round) for one in given)

            before = cast(SeasonStandings, view.standings())
            done = change(store, name, propose, request=request, version=version)
        return {**done, "moved": list(moves(before, self.standings(name)))}

    def adjust(
        self,
        name: str,
        driver: str,
        points: float,
        *,
        team: bool = False,
        by: str = "",
        reason: str = "",
        request: str = "",
    ) -> SeasonChange:
        """Add points to a driver's total, or deduct them if negative. With `team`, to a team's.

        >>> done = referee.seasons.adjust("cup", "Ann", -5, reason="missed the briefing")
        """
        with self._holding(name) as store:
            view = SeasonView(store, name)
            if team:
                teams = (row["team"] for row in view.standings()["teams"])
                who = "", known_name("team", driver, teams)
            else:
                who = known_drivers(view, driver)[0], ""
            adjusted = events.PointsAdjusted(stamped(by, reason, request), *who, points)
            done = change(store, name, lambda _: [adjusted], request=request)
            listed = (name_key(row["driver"]) for row in view.standings()["drivers"])
            if not team and name_key(view.season.merged_name(who[0])) not in listed:
                done["warnings"].append(
                    f"{who[0]} has no row in the standings, so these points count only once "
                    "there is one"
                )
            return done

    def _carried(self, stamp: Stamp, earlier: str | None, into: str) -> list[SeasonEvent]:
        if earlier is None:
            return []
        if earlier == into:
            raise BadInputError("licences are carried from another season, not from this one")
        with self._holding(earlier) as store:
            view = SeasonView(store, earlier)
            licences = DisciplinaryRecord(view.season, view.held).for_next_season()
        return [events.LicencesCarried(stamp, earlier, licences)]


def _from_round(season: Season, event: SeasonEvent, first: int) -> SeasonEvent:
    if isinstance(event, events.RulesAdopted):
        return attrs.evolve(event, from_round=first)
    if isinstance(event, events.RosterAdopted) and first > 1:
        return attrs.evolve(event, seats=roster_from(first, season.roster, event.seats))
    return event


def _upgraded(season: Season, stamp: Stamp, first: int) -> Iterator[SeasonEvent]:
    """Yield the season's own rules again, under today's version, for each round from `first`."""
    for start in sorted({max(one.from_round, first) for one in season.adoptions}):
        yield events.RulesAdopted(stamp, season.rules_in(start).rules, start, RULES_VERSION)


def _adopted(
    stamp: Stamp, rules: Rules | None, roster: Given | None, encoding: str | None
) -> list[SeasonEvent]:
    adopted: list[SeasonEvent] = []
    if rules is not None:
        if not isinstance(rules, SeasonRules):
            source, data = given_toml(rules, "the rules")
            rules = value_from(SeasonRules, data, source)
        adopted.append(events.RulesAdopted(stamp, rules, 1, RULES_VERSION))
    if roster is not None:
        source, content = opened(roster, "the roster", MAX_TABLE_BYTES)
        adopted.append(events.RosterAdopted(stamp, roster_in(content, source, encoding)))
    return adopted


def _differs(season: Season, event: SeasonEvent) -> bool:
    """Return whether a season's rules or roster are not these, whatever its rules version."""
    if isinstance(event, events.RulesAdopted):
        return event.rules != season.rules
    return bool(events.decide(season, [event]))


def _session_named(name: str) -> Session:
    if (kind := session_named(name)) is None:
        raise BadInputError(f"a session is race, sprint or qualifying, not {name!r}")
    return kind


def _session_of(race: Race, race_id: str, asked: str | None) -> Session:
    if not counts(race):
        raise RefusedError(f"{race_id} was voided or aborted, so it cannot score")
    if race.phase not in (Phase.OFFICIATING, Phase.RESULTS):
        raise RefusedError(f"{race_id} has no result yet: it is in {race.phase}")
    best_laps = race.mode.basis.by_best_lap
    if asked is None:
        return Session.QUALIFYING if best_laps else Session.RACE
    kind = _session_named(asked)
    if not race.level.can_replay and best_laps and kind.is_race:
        raise RefusedError(f"{race_id} is ranked by best lap; add it with --session qualifying")
    return kind
