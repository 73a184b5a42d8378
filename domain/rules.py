"""The table of rules by version. A race is always judged by the version that it recorded.

A released version never changes. A new one is a new row, which replaces the parts that differ.
"""

from collections.abc import Callable, Sequence

import attrs

from racereferee.domain.errors import UnknownVersionError
from racereferee.domain.observations import Observation
from racereferee.domain.race import claims
from racereferee.domain.race.events import Claim
from racereferee.domain.race.state import Car, Race
from racereferee.domain.race.steward_events import Decision
from racereferee.domain.stewarding import sanctions, version_1, version_2
from racereferee.domain.stewarding.commands import Request


@attrs.frozen
class Rules:
    """One version of the rules: what is recorded, and what penalties do to a result."""

    claims_from: Callable[[Race, Observation], Sequence[Claim]]
    decide_request: Callable[[Race, Request], Sequence[Decision]]
    penalised_cars: Callable[[Race], list[Car]]
    drop_places: Callable[[list[sanctions.Place]], list[sanctions.Place]]


RULES = {
    number: Rules(claims.claims_from, own.decide_request, sanctions.penalised_cars, own.drop_places)
    for number, own in ((1, version_1), (2, version_2))
}


def rules_numbered(version: int) -> Rules:
    """Return one version of the rules, or raise `UnknownVersionError`."""
    if version not in RULES:
        raise UnknownVersionError.of("rules", version, sorted(RULES))
    return RULES[version]


def rules_of(race: Race) -> Rules:
    """Return the rules that a race was driven or imported under."""
    return rules_numbered(race.registration.rules_version)
