"""What the seasons in a store mean for one race's stewards: a panel, offences and people."""

from collections import defaultdict

import attrs

from racereferee.domain.league.season import Season, SeasonEvent
from racereferee.domain.league.spellings import spellings_of
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.stewarding.names import signed_for
from racereferee.domain.stewarding.panel import Offence, PanelRules
from racereferee.replay.log.season_log import SEASON_TOPICS, season_of
from racereferee.replay.log.source_log import identified, source_stream
from racereferee.replay.log.store import Store


def seasons_in(store: Store) -> list[Season]:
    streams: dict[str, list[SeasonEvent]] = defaultdict(list)
    for _, stream, record in store.since(0, SEASON_TOPICS):
        streams[stream].append(SEASON_TOPICS.decode(record.topic, record.body))
    return list(map(season_of, streams.values()))


class League:
    """The league of one race. A race that is in no season has one steward and no offences."""

    def __init__(self, store: Store, race_id: str, seasons: list[Season] | None = None) -> None:
        self._race_id, self._seasons = race_id, seasons_in(store) if seasons is None else seasons
        self._store = store
        own = [one.rules for one in self._seasons if one.rules and self._holds_the_race(one)]
        self.offences: list[Offence] = [offence for rules in own for offence in rules.offences]
        self.panel = max(
            (rules.panel for rules in own),
            key=lambda panel: (panel.quorum, not panel.allow_exceptions),
            default=PanelRules(),
        )
        """The strictest, if the race counts in several seasons."""

    def with_spellings(self, stamp: Stamp, race: Race) -> Stamp:
        """Add the other names that any season knows the signer by."""
        name = signed_for(stamp.by)
        if any(map(self._holds_the_race, self._seasons)):
            race = identified(race, self._store.records(source_stream(self._race_id)))
        found = (spellings_of(name, season, self._race_id, race) for season in self._seasons)
        return attrs.evolve(stamp, names=tuple(sorted(set[str]().union(*found) - {name})))

    def _holds_the_race(self, season: Season) -> bool:
        return any(fixture.race == self._race_id for fixture in season.fixtures)
