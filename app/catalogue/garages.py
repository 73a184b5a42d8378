"""Every user's garage, each an event stream in the store."""

from collections.abc import Callable
from pathlib import Path

import attrs

from racereferee.catalogue.lookup import VEHICLE_CATALOGUE, Reference, find_vehicle
from racereferee.domain.checks.findings import Check
from racereferee.domain.errors import BadInputError
from racereferee.domain.setup import garage as rules
from racereferee.domain.setup.garage import Garage, GarageEvent
from racereferee.domain.setup.vehicle import Vehicle
from racereferee.replay.log.codec import Topics
from racereferee.replay.log.location import Location
from racereferee.replay.log.store import Store

GARAGE_TOPICS: Topics[GarageEvent] = Topics(
    {
        "garage.build-saved.v1": rules.BuildSaved,
        "garage.build-judged.v1": rules.BuildJudged,
        "garage.build-removed.v1": rules.BuildRemoved,
    }
)
_PREFIX = "garage/"


@attrs.frozen
class SavedBuild:
    """A vehicle in a slot of a user's garage."""

    user: str
    slot: int
    vehicle: Vehicle
    version: int
    """Of the garage's stream."""

    @property
    def code(self) -> str:
        return rules.share_code(self.vehicle, self.slot)


@attrs.frozen
class Garages:
    """The saved builds. Name one by its share code, with `@USER` after it if two users share it."""

    location: Location

    def builds(self, user: str | None = None) -> list[SavedBuild]:
        """Return one user's builds, or everyone's, by user and slot.

        >>> [(build.user, build.code) for build in referee.garages.builds()]
        [('Ann', 'V2-gt-1')]
        """
        if not self.location.exists():
            return []
        with Store(self.location) as store:
            streams = {stream for _, stream, _ in store.since(0, GARAGE_TOPICS)}
            wanted = streams if user is None else streams & {_PREFIX + user.strip()}
            logs = {stream: store.events(stream, GARAGE_TOPICS) for stream in sorted(wanted)}
        return [
            SavedBuild(garage.user, slot, vehicle, len(events))
            for stream, events in logs.items()
            for garage in [rules.garage_of(stream.removeprefix(_PREFIX), events)]
            for slot, vehicle in sorted(garage.builds.items())
        ]

    def find(self, reference: str) -> SavedBuild:
        """Return the build that has this share code. Raises `BadInputError` unless just one has.

        >>> referee.garages.find("V2-gt-1@Ann").vehicle.tune.wing_scale
        1.1
        """
        code, _, user = reference.partition("@")
        found = [one for one in self.builds(user or None) if one.code.lower() == code.lower()]
        if not found:
            raise BadInputError(
                f"no build in {self.location} has the share code {reference!r}; "
                "`referee garage` lists the codes"
            )
        if len(found) > 1:
            choices = " or ".join(f"{one.code}@{one.user}" for one in found)
            raise BadInputError(f"{len(found)} users have a build {code}; write {choices}")
        return found[0]

    def vehicle(self, reference: Reference, folder: Path = Path()) -> Vehicle:
        """Return a saved build by its share code, or else a shipped vehicle or a file's."""
        if isinstance(reference, str) and rules.is_share_code(reference.partition("@")[0]):
            return self.find(reference).vehicle
        return find_vehicle(reference, folder)

    def lint(self, reference: Reference) -> Check:
        """Check whether `save` would accept this vehicle file.

        >>> print(referee.garages.lint("build.toml").status)
        ready
        """
        return VEHICLE_CATALOGUE.check(reference, rules.build_faults)

    def save(self, user: str, build: Vehicle | Reference, *, slot: int | None = None) -> SavedBuild:
        """Save a build in `slot`, replacing what it holds, or by default in the first free one.

        Raises `BadInputError` for a build that `lint` blocks, and `RefusedError` if none is free.

        >>> referee.garages.save("Bob", "build.toml", slot=2).code
        'V2-gt-2'
        """
        vehicle = build if isinstance(build, Vehicle) else self.vehicle(build)

        def place(garage: Garage) -> int:
            return rules.slot_for(garage, vehicle) if slot is None else slot

        def decide(garage: Garage) -> list[GarageEvent]:
            return rules.save(garage, vehicle, place(garage))

        rules.require_words("user", user)
        decide(Garage(user))  # A refused build must not leave a new store behind.
        garage, version = self._update(user, decide)
        return SavedBuild(garage.user, place(garage), garage.builds[place(garage)], version)

    def judge(self, reference: str, *, approved: bool, by: str, reason: str) -> SavedBuild:
        """Approve a build for ranked races, or withdraw the approval. Nobody approves their own.

        >>> build = referee.garages.judge("V2-gt-1", approved=True, by="Sam", reason="legal")
        """
        seen = self.find(reference)
        judgement = rules.BuildJudged(seen.slot, approved, by, reason)
        garage, version = self._update(
            seen.user, lambda garage: rules.judge(garage, judgement, seen.vehicle)
        )
        return attrs.evolve(seen, vehicle=garage.builds[seen.slot], version=version)

    def remove(self, reference: str) -> SavedBuild:
        """Free a slot and return what it held. Races keep their own copy of a build.

        >>> referee.garages.remove("V2-gt-1").slot
        1
        """
        seen = self.find(reference)
        _, version = self._update(seen.user, lambda garage: rules.remove(garage, seen.slot))
        return attrs.evolve(seen, version=version)

    def _update(
        self, user: str, decide: Callable[[Garage], list[GarageEvent]]
    ) -> tuple[Garage, int]:
        stream, name = _PREFIX + user.strip(), user.strip()
        with Store(self.location, create=True) as store:
            version = store.update(
                stream, GARAGE_TOPICS, lambda events: decide(rules.garage_of(name, events))
            )
            return rules.garage_of(name, store.events(stream, GARAGE_TOPICS)[:version]), version
