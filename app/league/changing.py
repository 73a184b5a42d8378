"""Records a change to a season: once however often it is sent, and never over someone else's."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime

import attrs

from racereferee.answers.seasons import Move, SeasonChange, SeasonStandings
from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.league import season as events
from racereferee.domain.league.season import Season, SeasonEvent
from racereferee.domain.league.season_entries import sessions_held
from racereferee.domain.league.season_rules import MAX_ROUNDS, Seat
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.stewarding.names import name_key
from racereferee.domain.suggestions import did_you_mean
from racereferee.projections.analysis.season import SeasonView
from racereferee.replay.clock import now
from racereferee.replay.log.season_log import SEASON_PREFIX, SEASON_TOPICS, season_of
from racereferee.replay.log.store import Store

_REPLACED = {events.RulesAdopted: "rules", events.RosterAdopted: "roster"}


def change(
    store: Store,
    name: str,
    propose: Callable[[Season], Iterable[SeasonEvent]],
    *,
    request: str = "",
    version: int | None = None,
) -> SeasonChange:
    """Record what `propose` gives. `version` is the one that the change was made on, if known."""

    def decide(recorded: list[SeasonEvent]) -> list[SeasonEvent]:
        if request and any(one.stamp.request == request for one in recorded):
            return []
        season = season_of(recorded)
        accepted = events.decide(season, propose(season))
        if version is not None:
            _require_unchanged(SeasonView(store, name), version, accepted)
        return accepted

    store.update(SEASON_PREFIX + name, SEASON_TOPICS, decide)
    standings = SeasonView(store, name).standings()
    return {"id": name, "version": standings["version"], "warnings": standings["warnings"]}


def stamped(by: str, reason: str, request: str = "") -> Stamp:
    return Stamp(by, reason, now(), request)


def moves(before: SeasonStandings, after: SeasonStandings) -> Iterator[Move]:
    """Yield each driver whose place or points differ."""
    was, current = (
        {(row["class"], row["driver"]): (row["position"], row["points"]) for row in one["drivers"]}
        for one in (before, after)
    )
    for key in current | was:
        old, new = was.get(key, (None, None)), current.get(key, (None, None))
        if old != new:
            yield {
                "driver": key[1],
                "class": key[0],
                "position_before": old[0],
                "position": new[0],
                "points_before": old[1],
                "points": new[1],
            }


def roster_from(round_number: int, old: Iterable[Seat], new: Iterable[Seat]) -> tuple[Seat, ...]:
    """Return one roster: `old` before a round, and `new` from it on."""
    spans = (old, range(1, round_number)), (new, range(round_number, MAX_ROUNDS + 1))
    rounds: dict[Seat, list[int]] = {}
    for seats, span in spans:
        for seat in seats:
            rounds.setdefault(attrs.evolve(seat, rounds=()), []).extend(filter(seat.holds_in, span))
    return tuple(
        attrs.evolve(seat, rounds=() if len(own) == MAX_ROUNDS else tuple(own))
        for seat, own in rounds.items()
        if own
    )


def known_drivers(view: SeasonView, *names: str) -> list[str]:
    """Return the names as the season spells them. Each must have a result or a seat."""
    unmerged = sessions_held(attrs.evolve(view.season, merges={}), view.races)
    drivers = [one.driver for its in unmerged for one in (*its.people, *its.scorers)]
    drivers += (seat.driver for seat in view.season.roster)
    return [known_name("driver", name, drivers) for name in names]


def known_name(what: str, name: str, names: Iterable[str]) -> str:
    known = {name_key(one): one for one in names}
    if name_key(name) not in known:
        hint = did_you_mean(name, known.values())
        raise BadInputError(f"there is no {what} {name!r} in this season; {hint}")
    return known[name_key(name)]


def iso_date(when: date | str) -> str:
    """Return a day, or a time with its offset, in ISO form. A time that has none is local."""
    text = when.strip() if isinstance(when, str) else when.isoformat()
    try:
        if len(text) <= len("2030-05-17"):
            return text and date.fromisoformat(text).isoformat()
        time = datetime.fromisoformat(text)
        return (time if time.tzinfo else time.astimezone()).isoformat(timespec="minutes")
    except (ValueError, OverflowError):
        raise BadInputError(
            f"{text[:40]!r} is not a date; write it as 2030-05-17, or 2030-05-17 20:00"
        ) from None


def _require_unchanged(view: SeasonView, version: int, accepted: Iterable[SeasonEvent]) -> None:
    for kind in set(map(type, accepted)) & _REPLACED.keys():
        if stamp := view.changed_since(version, kind):
            raise RefusedError(
                f"{stamp.by or 'someone'} changed the {_REPLACED[kind]} after version {version}, "
                "on which this edit was made. Load the season again, and repeat the edit"
            )
