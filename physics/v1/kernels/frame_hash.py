"""The frame hash: the state is rounded to a binary grid, and hashed with the previous hash."""

import numpy as np
import xxhash

from racereferee.physics.v1.kernels.car import LANES, MOVING_FIELDS, CarState
from racereferee.physics.v1.kernels.compiled import compiled_as, kernel, subroutine
from racereferee.physics.v1.kernels.game_fields import CarGameState
from racereferee.physics.v1.kernels.lanes import pick, side_by_side
from racereferee.physics.v1.kernels.records import Cell, cell_at
from racereferee.physics.v1.kernels.world import CARS_AT, PACK_CELLS, Race, RaceState

GRID = 2.0**-20
# Adding this to a number within 2**31 leaves its count of grid steps in the low bits of the sum.
# So one addition both rounds a value and gives its integer form, in any vector width.
_SHIFT = 1.5 * 2.0**52 * GRID
RACE_STATE_CELLS = len(RaceState.FIELDS)
_PLAIN_PACK_CELLS = len(CarState.FIELDS) * LANES
PACK_STATE_CELLS = _PLAIN_PACK_CELLS + len(CarGameState.FIELDS) * LANES
_MOVING_CELLS = tuple(CarState.FIELDS.index(name) * LANES for name in MOVING_FIELDS)


def xxh3(first: Cell, cells: int, seed: int) -> int:
    """Return XXH3-64 of more than 30 cells. Compiled code uses `scripts/core/xxh3.ll`."""
    return xxhash.xxh3_64_intdigest(first.cells[first.start : first.start + cells], int(seed))


@kernel
def _round_cell(value: float, state: Cell, hashed: Cell) -> None:
    shifted = value + _SHIFT
    state.value = shifted - _SHIFT
    hashed.value = shifted


@side_by_side
def _round_field(lane: int, state: Cell, hashed: Cell, cars: int) -> None:
    """Round one lane of a field. A lane that holds no car is set to zero."""
    value = pick(lane < cars, cell_at(state, lane).value, 0.0)
    _round_cell(value, cell_at(state, lane), cell_at(hashed, lane))


@subroutine
def _round_in_lanes(state: Cell, hashed: Cell, cells: int, cars: int, disturbed: bool) -> None:
    if disturbed:
        for first in range(0, cells, LANES):
            _round_field(LANES, (cell_at(state, first), cell_at(hashed, first), cars))
    elif cars == 1:
        for first in _MOVING_CELLS:
            _round_cell(cell_at(state, first).value, cell_at(state, first), cell_at(hashed, first))
    elif cars >= LANES:  # The same as below, but compiled it masks no lane.
        for first in _MOVING_CELLS:
            _round_field(LANES, (cell_at(state, first), cell_at(hashed, first), LANES))
    else:
        for first in _MOVING_CELLS:
            _round_field(LANES, (cell_at(state, first), cell_at(hashed, first), cars))


@compiled_as(_round_in_lanes)
def _round_to_grid(state: Cell, hashed: Cell, cells: int, _cars: int, _disturbed: bool) -> None:
    """Round with numpy, which in the interpreter is much quicker than cell by cell.

    It rounds every field even in a calm frame, so its hashes reveal a missing call of `disturb`.
    """
    values, shifted = (np.asarray(at.cells[at.start : at.start + cells]) for at in (state, hashed))
    shifted[:] = values + _SHIFT
    values[:] = shifted - _SHIFT


@kernel
def _round_race(state: Cell, hashed: Cell) -> None:
    for first in range(0, RACE_STATE_CELLS - LANES + 1, LANES):
        _round_field(LANES, (cell_at(state, first), cell_at(hashed, first), LANES))
    for index in range(RACE_STATE_CELLS // LANES * LANES, RACE_STATE_CELLS):
        _round_cell(cell_at(state, index).value, cell_at(state, index), cell_at(hashed, index))


@kernel
def round_and_hash(race: Race, previous_hash: int) -> int:
    """Round the whole state, which includes the frame's inputs, and return its chained hash."""
    hashed = cell_at(race, int(race.hashed_at))
    pack_cells = PACK_STATE_CELLS if race.has_games else _PLAIN_PACK_CELLS
    cells = int(race.packs) * pack_cells
    disturbed = race.disturbed_frame + 1.0 >= race.frame
    for pack in range(int(race.packs)):
        state, cars = cell_at(race, CARS_AT + pack * PACK_CELLS), int(race.cars) - pack * LANES
        _round_to_grid(state, cell_at(hashed, pack * pack_cells), pack_cells, cars, disturbed)
    _round_race(cell_at(race, 0), cell_at(hashed, cells))
    return xxh3(hashed, cells + RACE_STATE_CELLS, previous_hash)
