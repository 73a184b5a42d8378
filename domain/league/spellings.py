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
    known_as = {one.placing.driver: one.driver for session in held for one in session.entrants}
    known_as |= {one: season.merged_name(one) for one in season.merges if one not in known_as}
    people = {
        name_key(person) for one, person in known_as.items() if name_key(one) == name_key(name)
    }
    people.add(name_key(name))
    return {
        spelling for pair in known_as.items() if name_key(pair[1]) in people for spelling in pair
    }
