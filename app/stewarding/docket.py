"""Where the stewarding stands: in one race, and in all that concerns one person."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import cast

from racereferee.answers.dockets import Docket, OwnDocket, OwnMatter, RulingRow
from racereferee.domain.race.casebook import Case, Ruling
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import Finding, Stamp
from racereferee.domain.stewarding.parties import Parties, parties_to_case, parties_to_ruling
from racereferee.domain.stewarding.procedure import moment
from racereferee.domain.stewarding.version_2 import is_party, party_names
from racereferee.projections.analysis.history import imposed_in_words
from racereferee.projections.tables.casebook_rows import ruling_rows
from racereferee.projections.tables.read_models import ReadModels
from racereferee.replay.clock import now
from racereferee.replay.log.race_topics import FIRST_TOPICS, RACE_PREFIX
from racereferee.replay.log.store import Store
from racereferee.stewarding.league import League, seasons_in

_DISPUTED = "SELECT race FROM cases UNION SELECT race FROM rulings WHERE frame IS NULL"
_READABLE = "SELECT race FROM races WHERE problem IS NULL AND NOT voided AND cars > 1"
_LATEST_RACES = 20


def docket(store: Store, race_id: str, race: Race, reader: str | None) -> Docket:
    """Return a race's protest window, its quorum and its rulings, and the reader's part in them."""
    league = League(store, race_id)
    stamp = league.with_spellings(Stamp(reader or "", "", ""), race)
    closes = _protests_close(race)
    cases = race.casebook.cases.values()
    return {
        "rules_version": race.registration.rules_version,
        "quorum": league.panel.quorum,
        "protests_close": closes,
        "protests_open": _is_ahead(closes),
        "rulings": list(_rulings(race)),
        "party_to": [
            *(one.id for one in cases if is_party(race, stamp, parties_to_case(race, one))),
            *(one.id for one in race.casebook.rulings if _concerns(race, stamp, one)),
        ],
        "filed": [one.id for one in cases if _is_filer(race, stamp, one)],
    }


def own_docket(store: Store, name: str, race_named: Callable[[str], Race]) -> OwnDocket:
    """Return a person's cases and penalties, newest first, and the races that they can protest."""
    views, seasons = ReadModels(store), seasons_in(store)
    readable, disputed = ({row["race"] for row in views.query(q)} for q in (_READABLE, _DISPUTED))
    stored = [stream.removeprefix(RACE_PREFIX) for _, stream, _ in store.since(0, FIRST_TOPICS)]
    latest = [race_id for race_id in stored if race_id in readable][-_LATEST_RACES:]
    found: OwnDocket = {"matters": [], "windows": []}
    for race_id in sorted(readable & {*disputed, *latest}):
        race, league = race_named(race_id), League(store, race_id, seasons)
        stamp = league.with_spellings(Stamp(name, "", ""), race)
        found["matters"] += _matters(race_id, race, league, stamp)
        drove = is_party(race, stamp, Parties(frozenset(range(len(race.cars)))))
        if drove and (closes := _protests_close(race)) and _is_ahead(closes):
            found["windows"].append({"race": race_id, "protests_close": closes})
    found["matters"].sort(key=lambda one: moment(one["at"]), reverse=True)
    return found


def _matters(race_id: str, race: Race, league: League, stamp: Stamp) -> Iterator[OwnMatter]:
    casebook = race.casebook
    decided = {ruling.case: ruling for ruling in casebook.rulings}
    for case in casebook.cases.values():
        if is_party(race, stamp, parties_to_case(race, case)):
            ruling, withdrawn = decided.get(case.id), case.id in casebook.withdrawals
            closes = league.panel.statements_close(case).isoformat()
            spoke = Parties(filings=tuple(one.stamp for one in casebook.statements_on(case.id)))
            heard = _is_filer(race, stamp, case) or is_party(race, stamp, spoke)
            takes_statements = race.registration.rules_version > 1 and not (ruling or withdrawn)
            yield {
                "race": race_id,
                "case": case.id,
                "by": case.stamp.by,
                "reason": case.stamp.reason,
                "at": (ruling or case).stamp.at,
                "ruling": ruling.id if ruling else None,
                "outcome": _outcome(race, ruling) if ruling else "withdrawn" if withdrawn else None,
                "statement_due": closes
                if takes_statements and not heard and _is_ahead(closes)
                else None,
            }
    for ruling in casebook.rulings:
        if not ruling.case and ruling.frame is None and _concerns(race, stamp, ruling):
            yield {
                "race": race_id,
                "case": None,
                "by": ruling.stamp.by,
                "reason": ruling.stamp.reason,
                "at": ruling.stamp.at or race.officiating_since,
                "ruling": ruling.id,
                "outcome": _outcome(race, ruling),
                "statement_due": None,
            }


def _rulings(race: Race) -> Iterator[RulingRow]:
    for ruling, row in zip(race.casebook.rulings, ruling_rows(race), strict=True):
        parties = party_names(race, parties_to_ruling(race, ruling.id))
        yield cast(RulingRow, row | {"outcome": _outcome(race, ruling), "parties": parties})


def _outcome(race: Race, ruling: Ruling) -> str:
    """Say what a ruling gave, and what has become of that since."""
    penalties = race.casebook.penalties_named(ruling.id)
    kept = [one.sanction for one in penalties if not one.revoked_by]
    lifted = [one.sanction for one in penalties if one.revoked_by]
    parts = [imposed_in_words(race, kept)] * bool(kept)
    parts += [f"no longer in force: {imposed_in_words(race, lifted)}"] * bool(lifted)
    plain = {Finding.UPHELD: "the ruling stands", Finding.LIFTED: "the ruling is lifted"}
    words = "; ".join(parts) or plain.get(ruling.finding, "no further action")
    return words + f" (see {ruling.replaced_by}, on appeal)" * bool(ruling.replaced_by)


def _concerns(race: Race, stamp: Stamp, ruling: Ruling) -> bool:
    parties = parties_to_ruling(race, ruling.id)
    if any(one.sanction.car is None for one in race.casebook.penalties_named(ruling.id)):
        parties |= Parties(frozenset(range(len(race.cars))))
    return is_party(race, stamp, parties)


def _is_filer(race: Race, stamp: Stamp, case: Case) -> bool:
    return is_party(race, stamp, Parties(filings=(case.stamp,)))


def _protests_close(race: Race) -> str | None:
    if race.phase is not Phase.OFFICIATING:
        return None
    hours = race.mode.ruleset.regulations.protest_window_hours
    return (moment(race.officiating_since) + timedelta(hours=hours)).isoformat()


def _is_ahead(time: str | None) -> bool:
    return time is not None and moment(now()) <= moment(time)
