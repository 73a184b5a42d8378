"""A user's garage of custom builds: its events, its state and its decisions."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce

import attrs

from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.domain.setup.vehicle import Vehicle
from racereferee.domain.validation import MAX_TEXT_LENGTH, Fault, faults_in

SLOTS = range(1, 11)
_SHARE_CODE = re.compile(r"V2-[\w-]+-\d+", re.IGNORECASE)


@attrs.frozen
class BuildSaved:
    """A build was saved. It replaces the slot's old build and that build's approval."""

    slot: int
    vehicle: Vehicle


@attrs.frozen
class BuildJudged:
    slot: int
    approved: bool
    by: str
    reason: str


@attrs.frozen
class BuildRemoved:
    slot: int


GarageEvent = BuildSaved | BuildJudged | BuildRemoved


@attrs.frozen
class Garage:
    user: str
    builds: Mapping[int, Vehicle] = attrs.Factory(dict)
    """The builds by slot. Each has the id of the shipped vehicle that it is built on."""


def evolve(garage: Garage, event: GarageEvent) -> Garage:
    builds = dict(garage.builds)
    match event:
        case BuildSaved(slot, vehicle):
            builds[slot] = vehicle
        case BuildJudged(slot, approved):
            builds[slot] = with_approval(builds[slot], approved=approved)
        case BuildRemoved(slot):
            del builds[slot]
    return Garage(garage.user, builds)


def garage_of(user: str, events: Iterable[GarageEvent]) -> Garage:
    return reduce(evolve, events, Garage(user))


def save(garage: Garage, build: Vehicle, slot: int) -> list[GarageEvent]:
    """Save a build. Saving the same build again changes nothing, so its approval stays."""
    _require_slot(slot)
    saved = _as_saved(build)
    if slot in garage.builds and with_approval(garage.builds[slot], approved=False) == saved:
        return []
    return [BuildSaved(slot, saved)]


def judge(garage: Garage, judgement: BuildJudged, seen: Vehicle) -> list[GarageEvent]:
    """Approve or reject the build `seen`. It is refused if the slot has changed since."""
    if garage.builds.get(judgement.slot) != seen:
        raise RefusedError(f"slot {judgement.slot} has just been changed; look at it again")
    require_words("by", judgement.by)
    require_words("reason", judgement.reason)
    if judgement.approved and judgement.by.strip().casefold() == garage.user.casefold():
        raise RefusedError(f"{garage.user} cannot approve their own build; ask a steward")
    return [] if seen.customisation.approved == judgement.approved else [judgement]


def remove(garage: Garage, slot: int) -> list[GarageEvent]:
    _require_slot(slot)
    return [BuildRemoved(slot)] if slot in garage.builds else []


def slot_for(garage: Garage, build: Vehicle) -> int:
    """Return the slot that already holds `build`, or else the first free one."""
    holding = (slot for slot in garage.builds if not save(garage, build, slot))
    free = (slot for slot in SLOTS if slot not in garage.builds)
    slot = next(holding, None) or next(free, None)
    if slot is None:
        raise RefusedError(
            f"all {len(SLOTS)} slots of {garage.user}'s garage are taken; name one to replace"
        )
    return slot


def build_faults(build: Vehicle) -> Iterator[Fault]:
    """Yield a build's faults. It must be valid, and must keep a shipped vehicle's base."""
    yield from faults_in(build)
    if _stock_id(build) is None:
        yield Fault(
            "base",
            "a build extends a shipped vehicle, and changes only its tune and customisation",
        )


def with_approval(build: Vehicle, *, approved: bool) -> Vehicle:
    return attrs.evolve(build, customisation=attrs.evolve(build.customisation, approved=approved))


def share_code(build: Vehicle, slot: int) -> str:
    return f"V2-{build.id}-{slot}"


def is_share_code(text: str) -> bool:
    return bool(_SHARE_CODE.fullmatch(text))


def require_words(what: str, text: str) -> None:
    if not text.strip() or len(text) > MAX_TEXT_LENGTH or re.search("[\0\ud800-\udfff]", text):
        raise BadInputError(f"{what} must be text of 1 to {MAX_TEXT_LENGTH} characters")


def _as_saved(build: Vehicle) -> Vehicle:
    if faults := list(build_faults(build)):
        raise BadInputError("\n  ".join([f"the build {build.id} is blocked:", *map(str, faults)]))
    return attrs.evolve(with_approval(build, approved=False), id=_stock_id(build) or build.id)


def _stock_id(build: Vehicle) -> str | None:
    factory = (build.base, build.damage)
    return next((one.id for one in VEHICLES.values() if (one.base, one.damage) == factory), None)


def _require_slot(slot: int) -> None:
    if slot not in SLOTS:
        raise BadInputError(f"there is no slot {slot}; a garage has slots 1 to {len(SLOTS)}")
