"""The methods of `Referee` that tell a league its results."""

import os
from typing import TYPE_CHECKING

from racereferee.answers.posts import Posted
from racereferee.api.base import Base
from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.races.archive import File

if TYPE_CHECKING:
    from racereferee.posting.news import News

_SEASON = "season/"


class Telling(Base):
    """Each takes a race or a season. If both have one name, the season is `season/NAME`."""

    def post(self, race_or_season: str, webhook: str, *, again: bool = False) -> Posted:
        """Post a race's rulings and result, or a season's standings, to a Discord webhook.

        Only what that webhook has not had is sent. With `again`, so is any message that Discord
        did not answer. Raises `RefusedError` if a message does not go; what went stays recorded.
        """
        from racereferee.posting.news import post
        from racereferee.posting.webhook import Webhook
        from racereferee.replay.log.store import Store

        hook, news = Webhook(webhook), self._news(race_or_season)
        with Store(self.store) as store:
            return post(store, hook, news, again=again)

    def chat_messages(self, race_or_season: File) -> list[str]:
        """Return a result or standings as messages to paste, each short enough for Discord.

        >>> referee.chat_messages("cup")[0].splitlines()[1:3]
        ['cup', 'Provisional standings after round 1']
        """
        return self._news(race_or_season)[-1].texts

    def picture(
        self, race_or_season: File, *, as_of: int | None = None, teams: bool = False
    ) -> bytes:
        """Draw a result or standings as a PNG. With `teams`, only the teams' table is drawn.

        >>> referee.picture("round-1")[1:4]
        b'PNG'
        """
        from racereferee.posting.picture import poster_png

        poster = self._news(race_or_season, as_of, teams)[-1].poster
        return poster_png(poster) if poster else b""

    def _news(self, name: File, as_of: int | None = None, teams: bool = False) -> "list[News]":
        from racereferee.domain.decisions.race import race_from
        from racereferee.league.seasons import Seasons
        from racereferee.posting.news import poster_news, race_news
        from racereferee.posting.posters import standings_poster
        from racereferee.replay.log.race_topics import race_events

        name, seasons, archive = os.fspath(name), Seasons(self.store), self._archive
        season = name.removeprefix(_SEASON)
        if season in seasons.names() and (season != name or not archive.stored_version(name)):
            poster = standings_poster(seasons.standings(season, as_of=as_of), drivers=not teams)
            return [poster_news(f"the standings of {season}", poster)]
        with archive.log_of(name) as log:
            if as_of is not None and not 1 <= as_of <= len(log.records):
                raise BadInputError(f"{name} has versions 1 to {len(log.records)}, not {as_of}")
            race = race_from(recorded := race_events(log.records[:as_of]))
        if not race.cars or race.driving:
            raise RefusedError(f"{name} has no result yet: it is in {race.phase}")
        return list(race_news(name, race, recorded))
