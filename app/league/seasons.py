"""The championships, each an event stream in the store."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import cast

import attrs

from racereferee.answers.races import HistoryRow
from racereferee.answers.seasons import (
    SeasonChange,
    SeasonDetails,
    SeasonSanctions,
    SeasonStandings,
)
from racereferee.domain.decisions.race import race_from
from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.league import season as events
from racereferee.domain.league.season import Fixture, Season, SeasonEvent, fixtures_at, scale_of
from racereferee.domain.league.season_entries import counts, sessions_held
from racereferee.domain.league.season_rules import SeasonRules
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.race.timesheet import Session
from racereferee.domain.stewarding.names import name_key
from racereferee.domain.suggestions import did_you_mean
from racereferee.files.given import Given, opened
from racereferee.files.table import MAX_TABLE_BYTES
from racereferee.files.timing.season_tables import read_places, read_roster
from racereferee.files.timing.sheets import session_named
from racereferee.files.toml import given_toml, value_from
from racereferee.projections.analysis.season import SeasonView
from racereferee.races.ids import require_race, require_well_formed
from racereferee.replay.clock import now
from racereferee.replay.log.location import Location
from racereferee.replay.log.race_topics import race_events, race_stream
from racereferee.replay.log.season_log import (
    RULES_ADOPTED,
    SEASON_PREFIX,
    SEASON_TOPICS,
    season_of,
)
from racereferee.replay.log.store import Store

Rules = SeasonRules | Given


@attrs.frozen
class Seasons:
    """The championships in a store.

    A change that is already made records nothing, and one that the rules forbid raises
    `RefusedError`. `as_of` reads a season as it stood at an earlier version.
    """

    _location: Location

    def names(self) -> list[str]:
        """Return the name of every season.

        >>> referee.seasons.names()
        ['cup']
        """
        if not self._location.exists():
            return []
        with Store(self._location) as store:
            streams = {stream for _, stream, _ in store.since(0, [RULES_ADOPTED])}
        return sorted(stream.removeprefix(SEASON_PREFIX) for stream in streams)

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
        encoding: str | None = None,
        by: str = "",
        reason: str = "",
    ) -> SeasonChange:
        """Open a season, with `rules` in TOML, a `roster`, and `results` as a table of places.

        Each is a path, bytes or an `Upload`. Called again, it adds the table's new rounds.

        >>> referee.seasons.new("winter", rules=b"points.race = [10, 6, 4]")["version"]
        1
        """
        require_well_formed(name, "season")
        stamp = _stamp(by, reason)
        adopted, added = _adopted(stamp, rules, roster, encoding), list[SeasonEvent]()
        if results is not None:
            source, content = opened(results, "the results", MAX_TABLE_BYTES)
            fixtures = read_places(content, source, encoding)
            added += (events.FixtureAdded(stamp, one) for one in fixtures)

        def propose(season: Season) -> list[SeasonEvent]:
            if season.rules is None:
                default = [] if rules else [events.RulesAdopted(stamp, SeasonRules())]
                return [*default, *adopted, *added]
            if events.decide(season, adopted):
                raise RefusedError(
                    f"the season {name!r} exists, with other rules or another roster; "
                    "`referee season amend` changes them"
                )
            return added

        events.decide(Season(), propose(Season()))  # A refusal must not leave a new store behind.
        with Store(self._location, create=True) as store:
            return _update(store, name, propose)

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
            added = events.FixtureAdded(_stamp(by, reason), fixture, len(records))
            done = _update(store, name, lambda _: [added])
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

        >>> change = referee.seasons.remove("cup", "round-1")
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
            return (events.FixtureRemoved(_stamp(by, reason), one.name) for one in chosen)

        with self._holding(name) as store:
            return _update(store, name, propose)

    def amend(
        self,
        name: str,
        *,
        rules: Rules | None = None,
        roster: Given | None = None,
        merge: Sequence[tuple[str, str]] = (),
        encoding: str | None = None,
        by: str = "",
        reason: str = "",
    ) -> SeasonChange:
        """Replace the rules or the roster. In each pair to `merge`, the first joins the second.

        >>> change = referee.seasons.amend("cup", rules=b"drop_rounds = 1")
        """
        if rules is None and roster is None and not merge:
            raise BadInputError("give --rules, --roster or --merge")
        stamp = _stamp(by, reason)
        proposals = _adopted(stamp, rules, roster, encoding)
        with self._holding(name) as store:
            view = SeasonView(store, name)
            proposals += (events.DriverMerged(stamp, *_known_pair(view, *pair)) for pair in merge)
            return _update(store, name, lambda _: proposals)

    @contextmanager
    def _holding(self, name: str) -> Iterator[Store]:
        if name not in (known := self.names()):
            hint = did_you_mean(name, known) if known else "`referee season new` opens one"
            raise BadInputError(f"there is no season {name!r} in {self._location}; {hint}")
        with Store(self._location) as store:
            yield store


def _update(
    store: Store, name: str, propose: Callable[[Season], Iterable[SeasonEvent]]
) -> SeasonChange:
    def decide(recorded: list[SeasonEvent]) -> list[SeasonEvent]:
        season = season_of(recorded)
        return events.decide(season, propose(season))

    store.update(SEASON_PREFIX + name, SEASON_TOPICS, decide)
    standings = SeasonView(store, name).standings()
    return {"id": name, "version": standings["version"], "warnings": standings["warnings"]}


def _stamp(by: str, reason: str) -> Stamp:
    return Stamp(by, reason, now())


def _adopted(
    stamp: Stamp, rules: Rules | None, roster: Given | None, encoding: str | None
) -> list[SeasonEvent]:
    adopted: list[SeasonEvent] = []
    if rules is not None:
        if not isinstance(rules, SeasonRules):
            source, data = given_toml(rules, "the rules")
            rules = value_from(SeasonRules, data, source)
        adopted.append(events.RulesAdopted(stamp, rules))
    if roster is not None:
        source, content = opened(roster, "the roster", MAX_TABLE_BYTES)
        adopted.append(events.RosterAdopted(stamp, read_roster(content, source, encoding)))
    return adopted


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


def _known_pair(view: SeasonView, *names: str) -> list[str]:
    """Return the names as the season spells them. Each must have a result or a seat."""
    unmerged = sessions_held(attrs.evolve(view.season, merges={}), view.races)
    drivers = [one.driver for session in unmerged for one in session.entrants]
    known = {name_key(one): one for one in (*drivers, *(s.driver for s in view.season.roster))}
    for name in names:
        if name_key(name) not in known:
            hint = did_you_mean(name, known.values())
            raise BadInputError(f"there is no driver {name!r} in this season; {hint}")
    return [known[name_key(name)] for name in names]
