"""Turns what a steward proposes into a ruling for the race to decide."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.stewarding.commands import Rule
from racereferee.domain.stewarding.panel import offence_named
from racereferee.stewarding.arguments import Subject, decision_id, subject_of
from racereferee.stewarding.receipts import Receipt
from racereferee.stewarding.sitting import Sitting


class Proposal(NamedTuple):
    """The arguments that `rule`, `vote` and `penalty` share."""

    amounts: Mapping[str, int]
    offence: str
    driver: str | None
    uphold: bool
    rule: str
    evidence: str | None

    def ruling(self, sitting: Sitting, stamp: Stamp, subject: Subject, case: str = "") -> Rule:
        amounts, cited = self.amounts, self.rule
        if self.offence:
            offence = offence_named(sitting.league.offences, self.offence)
            amounts, cited = offence.changed_by(amounts), cited or offence.name
        sanctions = subject.naming(sitting.race, self.driver).sanctions(sitting.race, amounts)
        return Rule(
            stamp, sanctions, case, self.uphold, subject.incident, cited, self.evidence or ""
        )

    def on(
        self, case: str, stamp: Stamp, put: Callable[..., Receipt], preview: bool
    ) -> Callable[[Sitting], Receipt]:
        """Return the act that puts it to a sitting, as a ruling or a vote on a case."""
        case_id = decision_id(case)

        def act(sitting: Sitting) -> Receipt:
            ruling = self.ruling(sitting, stamp, subject_of(sitting.race, case_id), case_id)
            return put(sitting, ruling, preview=preview, find_evidence=self.evidence is None)

        return act
