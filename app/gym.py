"""A Gymnasium environment over the referee's own step, whose episodes can enter a board.

Importing this registers `RaceReferee/Ghost-v0`.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from racereferee.anticheat.ghosts import ghost_log, solo_setup
from racereferee.catalogue.garages import Garages
from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.inputs import FULL_BRAKE, INPUT_BYTES, Button, Inputs
from racereferee.domain.observations import Seen
from racereferee.domain.setup.mode import Mode
from racereferee.domain.setup.track import Track
from racereferee.domain.setup.vehicle import Vehicle
from racereferee.domain.validation import require_valid
from racereferee.physics.block import Block
from racereferee.physics.driver_view import DriverView
from racereferee.physics.engine import start_engine
from racereferee.races.archive import File
from racereferee.replay.log.location import location_of
from racereferee.replay.progress import unreported
from racereferee.replay.racefile.format import race_file_bytes, write_race_file

try:
    import gymnasium
except ModuleNotFoundError:
    raise ModuleNotFoundError("the environment needs `pip install 'race-referee[gym]'`") from None

ENV_ID = "RaceReferee/Ghost-v0"
LOOK_AHEAD_M = (5, 10, 20, 35, 55, 80, 120, 170, 240)
_OWN_READINGS = 10
_MOST_READING = 5.0
_REWARD_PER_M = 0.01

Vector = NDArray[np.float32]


class GhostEnv(gymnasium.Env[Vector, Vector]):
    """One car alone. The set-up is chosen as for a board, or by a board's exported `plan`.

    An action is steer, throttle and brake, then one value for each of `buttons`, pressed above 0.
    Each runs from -1 to 1, and a pedal is up at 0 or below. It is held for `frames_per_step`.
    """

    def __init__(
        self,
        plan: File | None = None,
        *,
        mode: Mode | File | None = None,
        track: Track | File | None = None,
        vehicle: Vehicle | File | None = None,
        laps: int | None = None,
        race_seed: int | None = None,
        buttons: Sequence[str] = (),
        frames_per_step: int = 4,
        store: File = "referee.db",
        render_mode: None = None,
    ) -> None:
        known = [button.name.lower() for button in Button]
        if unknown := [name for name in buttons if name not in known]:
            raise BadInputError(
                f"there is no button {unknown[0]!r}; choose from {', '.join(known)}"
            )
        if frames_per_step < 1:
            raise BadInputError(f"frames_per_step is {frames_per_step}, and must be at least 1")
        self.setup = solo_setup(
            Garages(location_of(store)), plan, mode, track, vehicle, laps, race_seed
        )
        require_valid(self.setup, "the environment's set-up")
        self.render_mode = render_mode
        self.action_space = gymnasium.spaces.Box(-1.0, 1.0, (3 + len(buttons),), np.float32)
        readings = (_OWN_READINGS + 3 * len(LOOK_AHEAD_M),)
        self.observation_space = gymnasium.spaces.Box(-_MOST_READING, _MOST_READING, readings)
        self._buttons, self._frames_per_step = tuple(buttons), frames_per_step
        self._engine, self._tape = start_engine(self.setup, unreported), bytearray()
        # There is nothing to learn in a countdown, unless the launch is the game.
        while not (self.setup.ruleset.games.launch or self.view.started):
            self._drive(FULL_BRAKE, 1)
        self._start = self._engine.save(), bytes(self._tape)

    @property
    def view(self) -> DriverView:
        """All that a driver function is shown, for observations of your own."""
        return self._engine.view(0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Vector, dict[str, Any]]:
        """Every episode starts alike. `seed` is not the race's, which a board fixes."""
        super().reset(seed=seed, options=options)
        self._engine.restore(self._start[0])
        self._tape = bytearray(self._start[1])
        return _readings(self.view), {"frame": self._engine.frame}

    def step(self, action: Vector) -> tuple[Vector, float, bool, bool, dict[str, Any]]:
        """The reward is 1 for each 100 m gained along the track."""
        if np.shape(action) != self.action_space.shape:
            raise BadInputError(f"an action has shape {self.action_space.shape}")
        steer, throttle, brake, *rest = np.clip(action, -1.0, 1.0).tolist()
        pressed = {name: value > 0 for name, value in zip(self._buttons, rest, strict=True)}
        inputs = Inputs(steer, max(throttle, 0.0), max(brake, 0.0), **pressed)
        engine, before_m = self._engine, self._distance_m()
        block = self._drive(inputs, self._frames_per_step)
        info: dict[str, Any] = {"frame": engine.frame}
        for seen in block.observations:
            if seen.kind is Seen.LAP:
                info |= {"lap_ms": seen.amount, "clean": not seen.detail}
        reward = (self._distance_m() - before_m) * _REWARD_PER_M
        return _readings(self.view), reward, bool(engine.over), False, info

    def export(self, file: File | None = None) -> bytes:
        """The episode so far as a `.race` file for `submit`, also written to `file` if given."""
        if not self._tape:
            raise RefusedError("nothing has been driven yet; take a step first")
        inputs = np.frombuffer(bytes(self._tape), np.uint8).reshape(-1, 1, INPUT_BYTES)
        log = ghost_log(self.setup, start_engine(self.setup, unreported).advance(inputs))
        if file is not None:
            write_race_file(log, Path(file))
        return race_file_bytes(log)

    def _distance_m(self) -> float:
        return float(self._engine.sample(["distance_m"])["distance_m"][0])

    def _drive(self, inputs: Inputs, frames: int) -> Block:
        held = np.frombuffer(bytearray(inputs.packed() * frames), np.uint8)
        block = self._engine.advance(held.reshape(frames, 1, INPUT_BYTES))
        self._tape += block.inputs.tobytes()
        return block


def _readings(view: DriverView) -> Vector:
    readings = [
        view.speed_mps / 50,
        view.sideways_mps / 10,
        view.yaw_rate_rps,
        view.offset_m / 10,
        view.heading_error_rad,
        view.rpm / 10_000,
        view.gear / 5,
        view.nitrous_s / 5,
        float(view.off_pavement),
        min(view.time_s, 0.0),
    ]
    for point in map(view.road_ahead, LOOK_AHEAD_M):
        bearing_rad = math.atan2(point.right_m, point.ahead_m)
        readings += [bearing_rad, point.curvature_per_m * 20, point.width_m / 20]
    return np.clip(np.array(readings, np.float32), -_MOST_READING, _MOST_READING)


gymnasium.register(ENV_ID, f"{__name__}:{GhostEnv.__name__}")
