"""The sporting rules that turn laps and incidents into a result. The step never reads them."""

import attrs


@attrs.frozen(kw_only=True)
class Regulations:
    """How cars are classified and penalised."""
