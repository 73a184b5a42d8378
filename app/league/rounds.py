"""A season's coming rounds: their dates, sign-ups and grids."""

import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import attrs

from racereferee.answers.seasons import (
    SeasonChange,
    SeasonGrid,
)
from racereferee.domain.errors import BadInputError
from racereferee.domain.league import season as events
from racereferee.domain.league.grid import Grid, GridSource, next_grid
from racereferee.domain.league.season_rules import MAX_ROUNDS, Seat
from racereferee.domain.stewarding.names import loose_key, name_key
from racereferee.domain.suggestions import did_you_mean
from racereferee.files.entry_lists import ENTRY_LISTS, EntryList
from racereferee.files.timing.sheets import car_number, number_text, tidy
from racereferee.league.changing import (
    change,
    iso_date,
    stamped,
)
from racereferee.projections.analysis.season import SeasonView
from racereferee.replay.log.location import Location
from racereferee.replay.log.season_log import (
    RULES_ADOPTED,
    SEASON_PREFIX,
)
from racereferee.replay.log.store import Store


@attrs.frozen
class Rounds:
    """The part of `Seasons` that finds a season and looks ahead in it."""

    _location: Location

    def names(self) -> list[str]:
        """Return the name of every season.

        >>> referee.seasons.names()
        ['cup']
        """
        if not self._location.exists():
            return []
        with Store(self._location) as store:
            streams = {stream for _, stream, _ in store.since(0, [RULES_ADOPTED])}
        return sorted(stream.removeprefix(SEASON_PREFIX) for stream in streams)

    def schedule(
        self,
        name: str,
        round_number: int,
        *,
        date: dt.date | str = "",
        venue: str = "",
        by: str = "",
        reason: str = "",
    ) -> SeasonChange:
        """Put a round on the calendar. With no `date` and no `venue`, take it off.

        >>> done = referee.seasons.schedule("cup", 2, date="2030-05-17", venue="Monza")
        """
        planned = events.RoundScheduled(
            stamped(by, reason), round_number, iso_date(date), tidy(venue)
        )
        with self._holding(name) as store:
            return change(store, name, lambda _: [planned])

    def sign_up(
        self,
        name: str,
        driver: str,
        *,
        round_number: int,
        attending: bool = True,
        number: str = "",
        team: str = "",
        car_class: str = "",
        player_id: str = "",
        by: str = "",
        reason: str = "",
    ) -> SeasonChange:
        """Say whether a driver will race in a round. One who is not on the roster can say more.

        >>> done = referee.seasons.sign_up("cup", "Bob", round_number=2, attending=False)
        """
        if not tidy(driver) or (number and car_number(number) is None):
            raise BadInputError("a sign-up needs a driver's name, and any number must be whole")
        seat = Seat(
            driver=tidy(driver),
            player_id=tidy(player_id),
            number=car_number(number),
            number_text=number_text(number),
            team=tidy(team),
            car_class=tidy(car_class),
        )
        answer = events.SignedUp(stamped(by, reason), round_number, seat, attending)
        with self._holding(name) as store:
            done = change(store, name, lambda _: [answer])
            done["warnings"] += _doubts(SeasonView(store, name), answer)
            return done

    def grid(
        self,
        name: str,
        round_number: int,
        *,
        source: str | None = None,
        reverse: int = 0,
        by_class: bool = False,
        only_signed_up: bool = False,
    ) -> SeasonGrid:
        """Return a round's grid, with the top `reverse` reversed, and drops and bans applied.

        `source` is `qualifying`, `race` or `standings`. By default it is the round's qualifying,
        or the standings if there is none. `by_class` keeps each class apart, fastest first.

        >>> [row["driver"] for row in referee.seasons.grid("cup", 2, reverse=2)["rows"]]
        ['Bob', 'Ann']
        """
        with self._holding(name) as store:
            view = SeasonView(store, name)
            grid = _grid(view, round_number, source, reverse, by_class, only_signed_up)
            return cast(SeasonGrid, view.grid(grid, round_number))

    def entry_list(
        self,
        name: str,
        round_number: int,
        game: str,
        *,
        source: str | None = None,
        reverse: int = 0,
        by_class: bool = False,
        only_signed_up: bool = False,
    ) -> EntryList:
        """Return that grid as the file that an `ac` or `acc` server reads. It holds player ids.

        >>> referee.seasons.entry_list("cup", 2, "ac").name
        'entry_list.ini'
        """
        if game not in ENTRY_LISTS:
            raise BadInputError(f"an entry list is for {' or '.join(ENTRY_LISTS)}, not {game!r}")
        with self._holding(name) as store:
            view = SeasonView(store, name)
            grid = _grid(view, round_number, source, reverse, by_class, only_signed_up)
        return ENTRY_LISTS[game]([slot.entry for slot in grid.slots])

    @contextmanager
    def _holding(self, name: str) -> Iterator[Store]:
        if name not in (known := self.names()):
            hint = did_you_mean(name, known) if known else "`referee season new` opens one"
            raise BadInputError(f"there is no season {name!r} in {self._location}; {hint}")
        with Store(self._location) as store:
            yield store


def _doubts(view: SeasonView, answer: events.SignedUp) -> Iterator[str]:
    """Warn of an answer under a name that may be a slip, since it would count for nobody."""
    season, driver = view.season, answer.seat.driver
    names = [seat.driver for seat in season.roster]
    names += (one.driver for session in view.held for one in session.people)
    others = (one for one in season.answers if one.attending and one.seat != answer.seat)
    known = [*map(season.merged_name, names), *(one.seat.driver for one in others)]
    if name_key(season.merged_name(driver)) in map(name_key, known):
        return
    if alike := [one for one in known if loose_key(one) == loose_key(driver)]:
        yield f"{driver} is new to this season, so this answer is not for {alike[0]}"
    elif not answer.attending and known:
        hint = did_you_mean(driver, known)
        yield f"{driver} is new to this season, so nobody else is left out; {hint}"


def _grid(
    view: SeasonView, number: int, source: str | None, reverse: int, by_class: bool, signed: bool
) -> Grid:
    if source is not None and source not in list(GridSource):
        raise BadInputError(f"a grid comes from {', '.join(GridSource)}, not {source!r}")
    if not 1 <= number <= MAX_ROUNDS or reverse < 0:
        raise BadInputError(f"a round is from 1 to {MAX_ROUNDS}, and --reverse is not negative")
    start = None if source is None else GridSource(source)
    options = {"by_class": by_class, "only_signed_up": signed}
    return next_grid(view.season, view.held, number, start, reverse=reverse, **options)
