"""The sporting rules that turn laps and incidents into a result. The step never reads them."""

import attrs

from racereferee.domain.validation import within


@attrs.frozen(kw_only=True)
class Regulations:
    """How cars are classified and penalised."""

    classified_from_percent: int = within(0, 100, 0)
    """The share of the winner's laps, rounded down, that a car needs for a place."""
    finishers_first: bool = True
    """On equal laps, whether a car that took the flag beats a quicker one that retired."""
