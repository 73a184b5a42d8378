"""Cooks a pack: runs every check on it, and makes its manifest."""

import json
import sys
import traceback
from collections.abc import Iterable, Sequence
from datetime import date
from hashlib import sha256
from pathlib import Path
from typing import Any, cast

import attrs

from racereferee.answers.cooking import CookedItem, CookFinding, Manifest
from racereferee.catalogue.lookup import VEHICLE_CATALOGUE, catalogue_of
from racereferee.cooking import body, licences, pack, powertrain, world
from racereferee.domain.checks.findings import Readiness
from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.setup.envelope import top_speed_mps
from racereferee.domain.setup.mode import Mode
from racereferee.domain.setup.regions import REGIONS
from racereferee.domain.setup.track import Track
from racereferee.domain.setup.vehicle import Vehicle
from racereferee.domain.stewarding.names import name_key
from racereferee.domain.suggestions import did_you_mean
from racereferee.domain.validation import Fault
from racereferee.files.structure import to_data
from racereferee.files.toml import InvalidValueError, read_toml, to_toml, value_from
from racereferee.physics.road import road_for

_RACING = ("racereferee.replay.playback.", "racereferee.recording.", "racereferee.live.")
_DEATH_RACE = "deathrace"
_GEARING = ("gear_ratios", "final_drive", "efficiency")


def cook(folder: Path | None, regions: Sequence[str], day: date) -> Manifest:
    """Cook a pack, or with no folder the shipped content."""
    # Looking at the callers costs a race nothing, as a flag set in each frame would.
    for frame, _ in traceback.walk_stack(sys._getframe()):  # noqa: SLF001
        if frame.f_globals.get("__name__", "").startswith(_RACING):
            raise RefusedError("content is cooked while authoring, and never from a live frame")
    return _Cooking(folder, day).cook(regions)


class _Cooking:
    def __init__(self, folder: Path | None, day: date) -> None:
        self._folder, self._day, self._settings = folder, day, pack.Settings()
        self._findings: list[CookFinding] = []
        self._items: list[dict[str, Any]] = []
        self._loaded: dict[str, dict[str, Any]] = {kind: {} for kind in pack.KINDS}
        self._files: dict[str, Path] = {}
        """The file of each of the pack's vehicles, by id."""
        self._chassis: dict[str, str] = {}

    def cook(self, asked: Sequence[str]) -> Manifest:
        self._read_settings()
        regions = self._regions(asked)
        for kind in pack.KINDS:
            own = pack.files_in(self._folder, kind) if self._folder else None
            for reference in self._shipped(kind) if own is None else own:
                self._load(kind, reference)
        vehicles = [*self._loaded["vehicle"].values(), *self._loaded["powertrain"].values()]
        for item in self._items:
            value = self._loaded[item["kind"]][item["id"]]
            if isinstance(value, Vehicle):
                item.update(self._vehicle(value, f"{item['kind']} {value.id}", regions))
            elif isinstance(value, Track):
                item.update(self._track(value, vehicles))
        self._check_the_whole(vehicles)
        return self._manifest(regions)

    def _read_settings(self) -> None:
        try:
            self._settings = pack.read_settings(self._folder) if self._folder else self._settings
        except BadInputError as error:
            self._find(pack.SETTINGS, "file", _faults_of(error))

    def _regions(self, asked: Sequence[str]) -> list[str]:
        known = [*REGIONS, *(one.id for one in self._settings.regions)]
        for name in set(asked) - set(known):
            raise BadInputError(f"there is no region {name!r}; {did_you_mean(name, known)}")
        unknown = (name for name in self._settings.ships_in if name not in known)
        self._find(
            pack.SETTINGS, "region", (Fault("ships_in", f"{n} is no region") for n in unknown)
        )
        return list(asked or self._settings.ships_in)

    @staticmethod
    def _shipped(kind: str) -> Iterable[str]:
        return () if kind == "powertrain" else catalogue_of(kind).ids

    def _load(self, kind: str, reference: Path | str) -> None:
        file = f"{kind}s/{reference.name}" if isinstance(reference, Path) else None
        try:
            if kind == "powertrain":
                value, facts = self._powertrain(Path(reference))
            else:
                value, facts = catalogue_of(kind).find(reference), {}
        except BadInputError as error:
            self._find(file or str(reference), "file", _faults_of(error))
            return
        item = f"{kind} {value.id}"
        noun = "vehicle" if kind == "powertrain" else kind
        if name_key(value.id) in map(name_key, [*self._loaded[kind], *self._loaded[noun]]):
            self._find(item, "file", [Fault("id", f"{file} has the id of another {noun}")])
            return
        if kind == "vehicle" and isinstance(reference, Path):
            self._files[value.id] = reference.resolve()
        if kind != "powertrain":
            for one in catalogue_of(kind).check(reference).findings:
                self._add(one.severity, item, kind, Fault(one.field, one.problem))
        texts = {name: getattr(value, name, "") for name in ("id", "name", "summary")}
        deadly = isinstance(value, Mode) and _is_death_race(value, reference)
        self._find(item, "safety", licences.unsafe_words(texts, deadly=deadly))
        self._loaded[kind][value.id] = value
        digest = sha256(to_toml(value).encode()).hexdigest()
        self._items.append({"kind": kind, "id": value.id, "file": file, "sha256": digest, **facts})

    def _powertrain(self, file: Path) -> tuple[Vehicle, dict[str, Any]]:
        targets = value_from(powertrain.Targets, read_toml(file), file.name)
        own = {name_key(name): one for name, one in self._loaded["vehicle"].items()}
        if not (chassis := own.get(key := name_key(targets.chassis))):
            if key not in map(name_key, VEHICLE_CATALOGUE.ids):
                hint = did_you_mean(targets.chassis, [*own, *VEHICLE_CATALOGUE.ids])
                raise BadInputError(f"there is no chassis {targets.chassis!r}; {hint}")
            chassis = VEHICLE_CATALOGUE.shipped(targets.chassis)
        self._chassis[file.stem] = chassis.id
        made = powertrain.powertrain_for(file.stem, targets, chassis)
        item, base = f"powertrain {file.stem}", made.vehicle.base
        self._find(
            item, "powertrain", powertrain.misses(targets, made), powertrain.overweight(made)
        )
        facts = attrs.asdict(made, filter=attrs.filters.exclude("vehicle"))
        facts |= attrs.asdict(cast(Any, base.motor))
        facts |= {name: to_data(getattr(base.transmission, name)) for name in _GEARING}
        return made.vehicle, {"powertrain": facts, "toml": to_toml(made.vehicle)}

    def _vehicle(self, vehicle: Vehicle, item: str, regions: Sequence[str]) -> dict[str, Any]:
        settings = self._settings
        margins_m = body.margins_m(settings.body, settings.seat_in(vehicle.id), vehicle)
        unheld = (
            Fault(load, f"the driver's weight acts {-margin_m:.2f} m outside the seat's support")
            for load, margin_m in margins_m.items()
            if margin_m < 0
        )
        self._find(item, "body", warnings=unheld)
        for make in self._makes_of(vehicle.id):
            found = (
                licences.breaches(vehicle, make, settings.contracts, one, self._day)
                for one in regions
            )
            self._find(item, "licence", dict.fromkeys(fault for own in found for fault in own))
        loads_g = body.peak_loads_g(vehicle)
        return {"seat": {"peak_g": _rounded(loads_g), "margin_m": _rounded(margins_m)}}

    def _makes_of(self, vehicle: str) -> list[licences.Make]:
        """Return a vehicle's makes, or else those of the nearest vehicle that it is built on."""
        line = [vehicle, self._chassis.get(vehicle, vehicle)]
        ids = {file: name for name, file in self._files.items()}
        if file := self._files.get(line[-1]):
            line += (
                ids[up] for up in pack.ancestors_of(file) if isinstance(up, Path) and up in ids
            )
        makes = ([one for one in self._settings.makes if one.vehicle == name] for name in line)
        return next(filter(None, makes), [])

    def _track(self, track: Track, vehicles: Sequence[Vehicle]) -> dict[str, Any]:
        own = self._settings.world_of(track.id)
        quickest = max(map(top_speed_mps, vehicles or map(VEHICLE_CATALOGUE.shipped, ["gt"])))
        found = world.survey(own, road_for(track), quickest)
        self._find(
            f"track {track.id}", "world", world.faults(own, found), world.warnings(own, found)
        )
        return {"world": attrs.asdict(found)}

    def _check_the_whole(self, vehicles: Sequence[Vehicle]) -> None:
        settings, where = self._settings, pack.SETTINGS
        self._find(where, "body", warnings=body.strain(settings.body))
        self._find(where, "licence", warnings=licences.ending_soon(settings.contracts, self._day))
        for region in settings.regions:
            texts = {f"wording of {one.word}": one.instead for one in region.wording}
            self._find(f"region {region.id}", "safety", licences.unsafe_words(texts))
        # A misspelt name would leave a licensed car unchecked.
        ids = {"vehicle": {one.id for one in vehicles}, "track": {"", *self._loaded["track"]}}
        named = [("makes", "vehicle", one.vehicle) for one in settings.makes]
        named += (("seats", "vehicle", name) for one in settings.seats for name in one.vehicles)
        named += (("worlds", "track", one.track) for one in settings.worlds)
        lost = (
            Fault(at, f"the pack has no {kind} {n!r}")
            for at, kind, n in named
            if n not in ids[kind]
        )
        self._find(where, "file", lost)
        for stray in pack.strays_in(self._folder) if self._folder else ():
            problem = (
                "is not cooked; make it NAME.toml in vehicles/, powertrains/, tracks/ or modes/"
            )
            self._find(stray, "file", warnings=[Fault("", problem)])
        if not self._items:
            self._find("the pack", "file", [Fault("", "has no vehicle, track or mode")])

    def _find(
        self, item: str, check: str, faults: Iterable[Fault] = (), warnings: Iterable[Fault] = ()
    ) -> None:
        for severity, found in ((Readiness.BLOCKED, faults), (Readiness.NEEDS_ATTENTION, warnings)):
            for fault in found:
                self._add(severity, item, check, fault)

    def _add(self, severity: Readiness, item: str, check: str, fault: Fault) -> None:
        where = {"item": item, "check": check, "field": fault.field}
        self._findings.append(
            cast(CookFinding, {"severity": severity.value, **where, "problem": fault.problem})
        )

    def _manifest(self, regions: list[str]) -> Manifest:
        findings = sorted(self._findings, key=lambda one: one["severity"] != Readiness.BLOCKED)
        links, digests = self._settings.body.links, [one["sha256"] for one in self._items]
        seated = body.mechanics_of(links)
        return {
            "status": findings[0]["severity"] if findings else Readiness.READY.value,
            "findings": findings,
            "regions": regions,
            "sha256": sha256(json.dumps([digests, to_toml(self._settings)]).encode()).hexdigest(),
            "items": cast(list[CookedItem], self._items),
            "body": {
                "joints": [link.name for link in links],
                "mass_kg": round(seated.mass_kg, 4),
                "centre_m": [round(one, 4) for one in seated.centre_m],
                "mass_matrix": seated.mass_matrix.round(6).tolist(),
                "gravity_torque_nm": seated.gravity_torque_nm.round(4).tolist(),
            },
        }


def _is_death_race(mode: Mode, reference: Path | str) -> bool:
    line = pack.ancestors_of(reference) if isinstance(reference, Path) else ()
    names = [mode.family, mode.id, *(one for one in line if isinstance(one, str))]
    return _DEATH_RACE in (name.rpartition(".")[2].casefold() for name in names)


def _faults_of(error: BadInputError) -> Sequence[Fault]:
    return error.faults if isinstance(error, InvalidValueError) else [Fault("", str(error))]


def _rounded(figures: dict[str, float]) -> dict[str, float]:
    return {name: round(one, 3) for name, one in figures.items()}
