"""The lobbies of one server. They live in its memory, and their races in the store."""

import threading
from collections.abc import Callable
from itertools import count

import attrs

from racereferee.catalogue.race_plan import RacePlan
from racereferee.domain.errors import RefusedError
from racereferee.live.ghost import Ghost
from racereferee.live.lobby import Lobby
from racereferee.live.pace import Pace
from racereferee.races.ids import has_race, require_well_formed
from racereferee.replay.log.location import Location
from racereferee.replay.log.store import Store

MAX_OPEN_LOBBIES = 16
_FINISHED_KEPT = 32


class Lobbies:
    def __init__(self, store: Location, new_pace: Callable[[], Pace]) -> None:
        self._store, self._new_pace = store, new_pace
        self._lock = threading.Lock()
        self._lobbies: dict[str, Lobby] = {}

    def all(self) -> list[Lobby]:
        return list(self._lobbies.values())

    def find(self, lobby_id: str) -> Lobby | None:
        return self._lobbies.get(lobby_id)

    def open(self, plan: RacePlan, ghost: Ghost | None = None) -> Lobby:
        with self._lock:
            if sum(not lobby.over for lobby in self.all()) >= MAX_OPEN_LOBBIES:
                raise RefusedError(f"{MAX_OPEN_LOBBIES} lobbies are open already; close one first")
            for old in [lobby for lobby in self.all() if lobby.over][:-_FINISHED_KEPT]:
                del self._lobbies[old.id]
            lobby = Lobby(self._free_id(plan.id), plan, ghost, self._store, self._new_pace())
            self._lobbies[lobby.id] = lobby
            return lobby

    def again(self, lobby: Lobby) -> Lobby:
        """Open a new, empty lobby with the same set-up."""
        return self.open(attrs.evolve(lobby.plan, id=None), lobby.ghost)

    def close_all(self) -> None:
        for lobby in self.all():
            lobby.close("the server as it stopped")

    def _free_id(self, chosen: str | None) -> str:
        with Store(self._store, create=True) as store:
            for race_id in (f"race-{n}" for n in count(1)) if chosen is None else [chosen]:
                require_well_formed(race_id)
                held = self.find(race_id)
                if (held is None or held.over) and not has_race(store, race_id):
                    return race_id
        raise RefusedError(f"the id {chosen!r} is already taken; choose another")
