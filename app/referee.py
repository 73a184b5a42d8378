"""The facade: everything that the commands do, for programs. It wires, and holds no rules."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from racereferee import reports
from racereferee.domain.errors import BadInputError
from racereferee.domain.mode import Mode
from racereferee.domain.setup import Difficulty
from racereferee.domain.track import Track
from racereferee.domain.vehicle import Vehicle
from racereferee.projections.views import Views
from racereferee.race_ids import has_race, looks_like_a_file, require_race
from racereferee.replay.location import Server, location_of
from racereferee.replay.progress import Progress, unreported
from racereferee.replay.race_topics import race_stream
from racereferee.replay.store import Store
from racereferee.replay.verdict import Verdict

if TYPE_CHECKING:
    from racereferee.anticheat.auditor import Auditor
    from racereferee.anticheat.boards import Boards
    from racereferee.catalogue import Shelf
    from racereferee.domain.regulations import Regulations
    from racereferee.files.given import Given, Upload
    from racereferee.files.race_plan import RacePlan
    from racereferee.floors import FloorReport
    from racereferee.garages import Garages
    from racereferee.grid import Drivers, Grid
    from racereferee.live.ghost import Ghost
    from racereferee.live.remote import Remote
    from racereferee.ordering import Controller, Fights
    from racereferee.racing import RunReport
    from racereferee.replay.backup import Backup
    from racereferee.seasons import Seasons
    from racereferee.service.server import Service
    from racereferee.stewards import Stewards
    from racereferee.tokens import Tokens
    from racereferee.viewer.broadcast import Broadcast

File = str | os.PathLike[str]


class Referee:
    """The races in one store. The store is opened for each call, and only writing creates it."""

    def __init__(
        self, store: File | Server = "referee.db", *, progress: Progress = unreported
    ) -> None:
        self.store = location_of(store)
        self._progress = progress

    @property
    def garages(self) -> "Garages":
        """Custom builds, to list, lint, save and approve."""
        from racereferee.garages import Garages

        return Garages(self.store)

    @property
    def seasons(self) -> "Seasons":
        """Championships, to open, add races to, amend and read."""
        from racereferee.seasons import Seasons

        return Seasons(self.store)

    @property
    def boards(self) -> "Boards":
        """Verified leaderboards, to open, export, submit to and read."""
        from racereferee.anticheat.boards import Boards

        return Boards(self.store, self._progress)

    @property
    def auditor(self) -> "Auditor":
        """Audits of many races, screening of input traces, and the review of what they flag."""
        from racereferee.anticheat.auditor import Auditor

        return Auditor(self.store, self._is_file, self._progress)

    @property
    def tokens(self) -> "Tokens":
        """Access to the HTTP service, to give, list and revoke."""
        from racereferee.tokens import Tokens

        return Tokens(self.store)

    @staticmethod
    def catalogue(kind: str) -> "Shelf[Any]":
        """The `tracks`, `vehicles`, `modes`, `tunes` or `rulesets`, to find, show or check."""
        from racereferee.catalogue import shelf_of

        return shelf_of(kind)

    def run(
        self,
        plan: File | None = None,
        *,
        race: str | None = None,
        title: str | None = None,
        mode: Mode | File | None = None,
        track: Track | File | None = None,
        vehicle: Vehicle | File | None = None,
        laps: int | None = None,
        seed: int | None = None,
        bots: int | None = None,
        difficulty: Difficulty | str | None = None,
        inputs: File | None = None,
        drivers: "Drivers" = (),
        orders: "Controller | Sequence[str]" = (),
        fights: "Fights | str | None" = None,
        online: bool = False,
        export_to: File | None = None,
    ) -> "RunReport":
        """Record a race. An argument overrides `plan`, a TOML file, which overrides the mode."""
        from racereferee.files.inputs_table import read_inputs
        from racereferee.grid import grid_for
        from racereferee.racing import run_race
        from racereferee.replay.race_file import require_writable
        from racereferee.tournaments import run_event

        if inputs is not None and (drivers or bots):
            raise BadInputError("an inputs file defines every entry, so give no bots or drivers")
        if export_to is not None:
            self._require_not_the_store(Path(export_to))
            require_writable(Path(export_to))
        plain: dict[str, Any] = {"title": title, "laps": laps, "seed": seed, "bots": bots}
        chosen = self.plan(
            plan, race=race, mode=mode, track=track, vehicle=vehicle, difficulty=difficulty, **plain
        )
        grid = grid_for(chosen, drivers, None if inputs is None else read_inputs(Path(inputs)))

        def run_one(race_id: str | None, grid: "Grid") -> "RunReport":
            return run_race(
                self.store, race_id, chosen.title, grid, online, self._progress, orders, fights
            )

        report = run_event(self.store, chosen.id, grid, run_one)
        if export_to is not None:
            self.export(report.race, export_to)
        return report

    def floor(
        self,
        plan: File | None = None,
        *,
        track: Track | File | None = None,
        vehicle: Vehicle | File | None = None,
        mode: Mode | File | None = None,
    ) -> "FloorReport":
        """The time that no clean lap can beat. By default: dry, alone, in a time trial."""
        from racereferee.floors import floor_for
        from racereferee.planning import planned

        return floor_for(planned(self.garages, plan, mode, track, vehicle, None))

    def resume(
        self,
        race: str,
        *,
        drivers: "Drivers" = (),
        difficulty: Difficulty | str | None = None,
        inputs: File | None = None,
    ) -> "RunReport":
        """Drive an interrupted race on. Only drivers who are not bots have to be named again."""
        from racereferee.files.inputs_table import read_inputs
        from racereferee.planning import planned
        from racereferee.resuming import resume_race

        if inputs is not None and (drivers or difficulty):
            raise BadInputError("an inputs file drives every car, so give no difficulty or drivers")
        level = planned(self.garages, None, None, None, None, difficulty).difficulty
        table = None if inputs is None else read_inputs(Path(inputs))
        with self._holding(race) as store:
            return resume_race(store, race, drivers, level, table, self._progress)

    def abort(self, race: str, *, by: str = "", reason: str = "") -> int:
        """End an unfinished race with no result, and return its version."""
        from racereferee.replay.aborting import abort_race

        with self._holding(race) as store:
            return abort_race(store, race, by, reason)

    def plan(
        self,
        file: File | None = None,
        *,
        race: str | None = None,
        mode: Mode | File | None = None,
        track: Track | File | None = None,
        vehicle: Vehicle | File | None = None,
        difficulty: Difficulty | str | None = None,
        **plain: Any,
    ) -> "RacePlan":
        """A set-up, chosen as for `run`, to open a lobby with."""
        from racereferee.planning import planned

        return planned(self.garages, file, mode, track, vehicle, difficulty, id=race, **plain)

    def service(self, host: str = "127.0.0.1", port: int = 0, **options: Any) -> "Service":
        """The HTTP service on this store. It runs for the length of a `with` block."""
        from racereferee.service.server import Service

        return Service(self, host, port, **options)

    @staticmethod
    def remote(url: str, token: str) -> "Remote":
        """A lobby on a server, to open, start or drive in."""
        from racereferee.live.remote import Remote

        return Remote(url, token)

    def ghost(self, race_or_file: File) -> "Ghost":
        """A recorded run, to show beside a live race."""
        from racereferee.live.ghost import Ghost

        with self._broadcast(race_or_file) as broadcast:
            return Ghost.of(broadcast.log)

    def version(self, race: str) -> int:
        """Of the race's stream, or 0 if the store has no such race."""
        if not self.store.exists():
            return 0
        with Store(self.store) as store:
            return store.last(race_stream(race)).version if has_race(store, race) else 0

    def open_cases(self) -> list[reports.Row]:
        """The protests and appeals that wait for a ruling, in all races, oldest first."""
        with Store(self.store) as store:
            return reports.open_cases(store)

    def export_bytes(self, race: str) -> bytes:
        from racereferee.replay.race_file import race_file_bytes
        from racereferee.replay.race_log import stored_log

        with self._holding(race) as store:
            return race_file_bytes(stored_log(store, race))

    def recount(self, race: str, *, review: bool = False) -> int:
        """Bring rulings on a tournament's heats into its final. Returns the final's version."""
        from racereferee.tournaments import count_heats

        with self._holding(race) as store:
            return count_heats(store, race, review=review)

    def verify(
        self, race_or_file: File, *, head: str | None = None, key: File | None = None
    ) -> Verdict:
        """Recompute a race from its causes. A file needs no store.

        `key` is the public key, as a file or in hex, that must have sealed every event.
        """
        from racereferee.files.timing.kinds import read_timesheet
        from racereferee.replay.race_file import errors_naming, read_race_file
        from racereferee.replay.race_log import stored_log
        from racereferee.replay.verifier import verify

        public_key = None
        if key is not None:
            from racereferee.replay.seals import read_public_key

            public_key = read_public_key(key)
        check = partial(
            verify, head=head, key=public_key, progress=self._progress, read_result=read_timesheet
        )
        if self._is_file(race_or_file):
            path = Path(race_or_file)
            with errors_naming(path):
                return check(lambda: read_race_file(path))
        race = os.fspath(race_or_file)
        with self._holding(race) as store:
            return check(lambda: stored_log(store, race))

    def stewards(self, race: str) -> "Stewards":
        """Protests, rulings, appeals, the record of them and the seal, for one race."""
        from racereferee.stewards import Stewards

        return Stewards(partial(self._holding, race), race)

    @staticmethod
    def keygen(file: File) -> dict[str, str]:
        """Write a private key for `Stewards.seal`, and beside it the public one for `verify`."""
        from racereferee.replay.seals import write_key_pair

        public_file, key = write_key_pair(Path(file))
        return {"private_file": str(file), "public_file": str(public_file), "key": key.hex()}

    def races(self) -> list[reports.Row]:
        if not self.store.exists():
            return []
        with Store(self.store) as store:
            return reports.races(store)

    def results(self, race: str, *, as_of: int | None = None) -> reports.Results:
        with self._holding(race) as store:
            if as_of is None:
                return reports.results(store, race)
            return reports.results_as_of(store, race, as_of)

    def laps(self, race: str) -> list[reports.Row]:
        """Every lap, with its sectors and the car's position and gap as it ended."""
        with self._holding(race) as store:
            return reports.laps(store, race)

    def incidents(self, race: str) -> list[reports.Row]:
        with self._holding(race) as store:
            return reports.incidents(store, race)

    def evidence(self, race: str, incident: int) -> reports.Row:
        """Measurements, what-ifs and a suggested fault, as plain data."""
        from racereferee.replays import evidence

        with self._holding(race) as store:
            return evidence(store, race, incident, self._progress)

    def stage(self, kind: str, *, race: str, seed: int = 0) -> str | None:
        """Record two laps with a scripted contact, to practise on. Returns who was to cause it."""
        from racereferee.staging import stage_contact

        words = kind.casefold().replace("-", " ")
        return stage_contact(
            self.store, race, words, seed, to_the_flag=True, progress=self._progress
        )

    def seek(self, race: str, frame: int) -> reports.Row:
        """Every car's state just after a frame. The first call makes the race's keyframes."""
        from racereferee.replays import replay_of, state_at

        with self._holding(race) as store:
            return state_at(replay_of(store, race, self._progress), frame)

    def watch(
        self,
        race_or_file: File,
        html: File | None = None,
        *,
        incident: int | None = None,
        what_ifs: int | None = None,
    ) -> Path:
        """Write the replay as one self-contained page, by default in a temporary folder."""
        from racereferee.viewer.watching import write_replay

        if html is not None:
            self._require_not_the_store(Path(html))
        with self._broadcast(race_or_file) as broadcast:
            return write_replay(broadcast, html, incident, what_ifs)

    def replay_page(self, race_or_file: File, *, incident: int | None = None) -> str:
        """What `watch` writes."""
        from racereferee.viewer.watching import replay_html, verdict_on

        with self._broadcast(race_or_file) as broadcast:
            return replay_html(broadcast, verdict_on(broadcast), incident)

    def publish(self, season_or_board: str, folder: File) -> list[str]:
        """Write a static site, and return the names of its files."""
        from racereferee.viewer.publishing import publish

        return publish(season_or_board, Path(folder), self.seasons, self.boards, self._broadcast)

    def tower(self, race_or_file: File, frames: Sequence[int]) -> list[list[reports.Row]]:
        """The positions and gaps at each of `frames`. At the last frame they are the result."""
        with self._broadcast(race_or_file) as broadcast:
            return list(map(broadcast.tower_at, frames))

    def telemetry(
        self,
        race_or_file: File,
        driver: str,
        *,
        lap: int | None = None,
        against: str | None = None,
        against_lap: int | None = None,
    ) -> reports.Row:
        """A driver's trace, laps, heat map and style, and one lap against another by distance."""
        from racereferee.viewer.driver_report import telemetry_of

        with self._broadcast(race_or_file) as broadcast:
            return telemetry_of(broadcast, driver, lap, against, against_lap)

    def events(self, race: str, *, tape: bool = False) -> list[reports.Row]:
        """The race's own stream, or with `tape` its blocks of inputs."""
        with self._holding(race) as store:
            return list((reports.blocks if tape else reports.events)(store, race))

    def write_inputs(self, race: str, out: TextIO) -> None:
        """Write the table that `run(inputs=...)` reads."""
        from racereferee.transfer import write_race_inputs

        with self._holding(race) as store:
            write_race_inputs(store, race, out)

    def export(self, race: str, file: File) -> str:
        """Write a `.race` file, and return its head."""
        from racereferee.replay.race_file import write_race_file
        from racereferee.replay.race_log import stored_log

        with self._holding(race) as store:
            log = stored_log(store, race)
            write_race_file(log, Path(file), self._progress)
        return log.head

    def export_warnings(self, race: str) -> list[str]:
        """What to know before passing on a race's `.race` file."""
        from racereferee.transfer import export_warnings

        with self._holding(race) as store:
            return export_warnings(store, race)

    def source(self, race: str) -> "Upload":
        """The result file that an imported race was read from, byte for byte."""
        from racereferee.transfer import source_of

        with self._holding(race) as store:
            return source_of(store, race)

    def import_file(
        self,
        file: "Given",
        race: str,
        *,
        rules: "Regulations | Given | None" = None,
        decisions: "Given | None" = None,
        track: Track | File | None = None,
        session: str = "",
        title: str | None = None,
    ) -> list[str]:
        """Take in a `.race` file, a lap table or a simulator's result, and return any warnings.

        Each file is a path, bytes or an `Upload`. A `.race` file is not verified.
        """
        from racereferee.importing import ImportOptions
        from racereferee.transfer import import_any

        if not isinstance(track, Track | None):
            track = self.catalogue("tracks").find(track)
        options = ImportOptions(
            rules=rules, decisions=decisions, track=track, session=session, title=title
        )
        return import_any(self.store, file, race, options)

    def backup(self, target: File | Server) -> "Backup":
        """Copy the log to a path or a PostgreSQL URL, which is also how a store is moved."""
        from racereferee.replay.backup import back_up

        with Store(self.store) as store:
            return back_up(store, location_of(target), self._progress)

    def rebuild(self) -> int:
        """Recompute every read model from the log, and return how many races there are."""
        with Store(self.store) as store:
            return Views(store, self._progress).rebuild()

    @contextmanager
    def _holding(self, race: str) -> Iterator[Store]:
        if not self.store.exists():
            raise BadInputError(
                f"there is no race {race!r}, because there is no store at {self.store}. "
                "Record a race first, or name another store with --store"
            )
        with Store(self.store) as store:
            require_race(store, race)
            yield store

    @contextmanager
    def _broadcast(self, race_or_file: File) -> Iterator["Broadcast"]:
        from racereferee.replay.race_file import errors_naming, read_race_file
        from racereferee.replay.race_log import stored_log
        from racereferee.viewer.broadcast import Broadcast

        if self._is_file(race_or_file):
            log = read_race_file(path := Path(race_or_file))
            with errors_naming(path):
                yield Broadcast(log, self._progress)
        else:
            with self._holding(race := os.fspath(race_or_file)) as store:
                yield Broadcast(stored_log(store, race), self._progress)

    def _is_file(self, name: File) -> bool:
        if not isinstance(name, str) or looks_like_a_file(name):
            return True
        if not os.path.isfile(name):  # noqa: PTH113 (Path's raises on a name that is too long)
            return False
        if not self.store.exists():
            return True
        with Store(self.store) as store:
            return not has_race(store, name)

    def _require_not_the_store(self, path: Path) -> None:
        if isinstance(self.store, Path) and path.resolve() == self.store.resolve():
            raise BadInputError(f"{path} is the store; export to another file")
