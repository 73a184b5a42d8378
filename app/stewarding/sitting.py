"""Records one request in a race, under the race's rules and its league's."""

from collections.abc import Callable, Iterable, Mapping

import attrs

from racereferee.domain.errors import RefusedError
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import (
    CaseWithdrawn,
    Decision,
    PenaltyRevoked,
    RulingMade,
    StatementMade,
)
from racereferee.domain.rules import rules_of
from racereferee.domain.scoring.classification import standings
from racereferee.domain.stewarding import commands, panel
from racereferee.domain.stewarding.names import entered_by
from racereferee.domain.stewarding.parties import ConflictOfInterestError
from racereferee.races.replays import evidence_digest
from racereferee.replay.log.links import Record
from racereferee.replay.log.panel_log import PANEL_TOPICS, panel_stream
from racereferee.replay.log.race_log import stored_log
from racereferee.replay.log.race_topics import RACE_TOPICS, race_in, race_stream
from racereferee.replay.log.store import Store
from racereferee.stewarding.league import League
from racereferee.stewarding.receipts import Receipt, first_receipt, receipt_for


class Sitting:
    """A race as it stands, and what one request adds to it and to its panel's stream."""

    def __init__(self, store: Store, race_id: str, streams: Mapping[str, list[Record]]) -> None:
        self._store, self._race_id = store, race_id
        self._records = streams[race_stream(race_id)]
        self.race: Race = race_in(self._records)
        self.league = League(store, race_id)
        self.private = [
            PANEL_TOPICS.decode(r.topic, r.body) for r in streams[panel_stream(race_id)]
        ]
        self._decisions: list[Decision] = []
        self._said: list[panel.PanelEvent] = []

    def decide(
        self, request: commands.Request, *, preview: bool = False, find_evidence: bool = False
    ) -> Receipt:
        """Record a request that one person makes."""
        request, decision = self._decided(request)
        if decision is None:
            return first_receipt(self._records, self.race, request.stamp.request)
        if isinstance(decision, StatementMade | CaseWithdrawn):
            decision = self._entered_fairly(decision)
        if isinstance(decision, StatementMade):
            case = self.race.casebook.cases[decision.case]
            self.league.panel.require_statement_in_time(case, decision.stamp.at)
        if not preview:
            self._require_no_panel(decision)
        return self._made(request, decision, preview, find_evidence)

    def vote(self, rule: commands.Rule, *, preview: bool, find_evidence: bool) -> Receipt:
        """Record a vote, and the ruling too if a quorum now agrees."""
        stamp, casebook = rule.stamp, self.race.casebook
        if stamp.request and any(one.stamp.request == stamp.request for one in casebook.decisions):
            return first_receipt(self._records, self.race, stamp.request)
        rule, decision = self._decided(rule)
        if preview and decision:
            return self._made(rule, decision, preview, find_evidence)
        vote = panel.Voted(rule.stamp, rule.case, rule.sanctions, rule.uphold, rule.rule)
        self._say(vote)
        votes = panel.standing_votes([*self.private, *self._said], rule.case)
        own = next(one for one in reversed(votes) if panel.same_steward(one.stamp, vote.stamp))
        # A steward can have become a party since they voted.
        agreeing = [one for one in votes if one.agrees_with(vote) and self._may_vote(one, rule)]
        quorum = self.league.panel.quorum
        if len(agreeing) < quorum or not own.agrees_with(vote):
            return self._unchanged(rule.case, f"{len(agreeing)} of {quorum} votes agree")
        ruling = panel.ruling_of(agreeing, rule)
        [made] = rules_of(self.race).decide_request(self.race, ruling)
        return self._made(ruling, made, False, find_evidence)

    def comment(self, comment: panel.Commented) -> Receipt:
        """Record a private comment. Only someone who could vote on the case can make one."""
        self._decided(commands.Rule(attrs.evolve(comment.stamp, request=""), case=comment.case))
        self._say(comment)
        return self._unchanged(comment.case, "a private comment")

    def contents(self) -> dict[str, Iterable[tuple[str, bytes]]]:
        return {
            race_stream(self._race_id): map(RACE_TOPICS.encode, self._decisions),
            panel_stream(self._race_id): map(PANEL_TOPICS.encode, self._said),
        }

    def _decided(self, request: commands.R) -> tuple[commands.R, Decision | None]:
        """Return the request as it is to be recorded, and its event, or None for a repeat."""
        decide, stamp = rules_of(self.race).decide_request, request.stamp
        request = attrs.evolve(request, stamp=self.league.with_spellings(stamp, self.race))
        try:
            decided = decide(self.race, request)
        except ConflictOfInterestError as error:
            if not self.league.panel.allow_exceptions:
                raise
            stamp = attrs.evolve(request.stamp, exception=error.conflict)
            decided = decide(self.race, request := attrs.evolve(request, stamp=stamp))
        return request, next(iter(decided), None)

    def _entered_fairly(self, filing: StatementMade | CaseWithdrawn) -> Decision:
        """Only a steward who could decide a case may speak in it for someone else."""
        if not (steward := entered_by(filing.stamp.by)):
            return filing
        own = attrs.evolve(filing.stamp, by=steward, request="")
        rule, _ = self._decided(commands.Rule(own, case=filing.case))
        stamp = attrs.evolve(filing.stamp, exception=rule.stamp.exception)
        return attrs.evolve(filing, stamp=stamp)

    def _may_vote(self, vote: panel.Voted, rule: commands.Rule) -> bool:
        try:
            self._decided(attrs.evolve(rule, stamp=attrs.evolve(vote.stamp, request="")))
        except ConflictOfInterestError:
            return False
        return True

    def _require_no_panel(self, decision: Decision) -> None:
        """Refuse what one steward would decide in a quorum's place."""
        quorum, casebook = self.league.panel.quorum, self.race.casebook
        if quorum > 1 and isinstance(decision, RulingMade) and (case := decision.case):
            raise RefusedError(f"{quorum} stewards must agree on {case}; each uses `referee vote`")
        if quorum > 1 and isinstance(decision, PenaltyRevoked):
            ruling = casebook.ruling(decision.penalty.partition(".")[0])
            if ruling.case:
                raise RefusedError(f"{ruling.id} decided a case, so only an appeal can change it")

    def _made(
        self, request: commands.Request, decision: Decision, preview: bool, find_evidence: bool
    ) -> Receipt:
        version = len(self._records)
        if preview:
            return attrs.evolve(receipt_for(self.race, decision, version), id=None)
        if find_evidence and isinstance(request, commands.Rule):
            digest = evidence_digest(stored_log(self._store, self._race_id), request.incident)
            cited = attrs.evolve(request, evidence=digest)
            [decision] = rules_of(self.race).decide_request(self.race, cited)
        self._decisions.append(decision)
        return receipt_for(self.race, decision, version + 1)

    def _say(self, event: panel.PanelEvent) -> None:
        if not panel.is_repeat(self.private, event):
            self._said.append(event)

    def _unchanged(self, case: str, what: str) -> Receipt:
        rows, version = tuple(standings(self.race)), len(self._records)
        return Receipt(id=case, version=version, what=f"on {case}, {what}", before=rows, after=rows)


def sit(store: Store, race_id: str, act: Callable[[Sitting], Receipt]) -> Receipt:
    """Call `act`, and commit all that it records at once. After a clash it is called again."""
    receipts = []

    def contents(streams: Mapping[str, list[Record]]) -> dict[str, Iterable[tuple[str, bytes]]]:
        receipts.append(act(sitting := Sitting(store, race_id, streams)))
        return sitting.contents()

    store.extend_together([race_stream(race_id), panel_stream(race_id)], contents)
    return receipts[-1]
