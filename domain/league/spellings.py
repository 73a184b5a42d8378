"""The names by which a season knows one person."""

import attrs

from racereferee.domain.league.season import Season
from racereferee.domain.league.season_entries import sessions_held
from racereferee.domain.race.state import Race
from racereferee.domain.stewarding.names import name_key


def spellings_of(name: str, season: Season, race_id: str, race: Race) -> set[str]:
    """Return a person's names: those merged with `name`, and the one that a race gives them."""
    own = tuple(fixture for fixture in season.fixtures if fixture.race == race_id)
    held = sessions_held(attrs.evolve(season, fixtures=own), {race_id: race})
    people = (one for session in held for one in session.people)
    known_as = [(one.share.driver, one.driver) for one in people if one.share]
    known_as += ((one, season.merged_name(one)) for one in season.merges)
    key = name_key(name)
    same = {key, *(name_key(person) for one, person in known_as if name_key(one) == key)}
    return {spelling for pair in known_as if name_key(pair[1]) in same for spelling in pair}
