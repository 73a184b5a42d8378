"""The API's public methods, for tests that must cover them all."""

from scripts.compatibility.python_api import INTERNAL


def public_methods(referee, race="round-1", url="no address"):
    """Return each bound method by a name such as `Seasons.new`."""
    parts = [referee, referee.stewards(race), referee.seasons, referee.boards, referee.auditor]
    parts += [referee.garages, referee.tokens, referee.catalogue("tracks")]
    return {
        name: getattr(part, member)
        for part in (*parts, referee.remote(url, "token"))
        for member in dir(part)
        if not member.startswith("_") and callable(getattr(part, member))
        if (name := f"{type(part).__name__}.{member}") not in INTERNAL
    }
