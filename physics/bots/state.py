"""The bots' state. It is in an array of its own, which the step never sees."""

from collections.abc import Callable
from enum import IntEnum

from racereferee.physics.v1.kernels.car import LANES, Car
from racereferee.physics.v1.kernels.compiled import kernel
from racereferee.physics.v1.kernels.lanes import side_by_side
from racereferee.physics.v1.kernels.passes import named_after
from racereferee.physics.v1.kernels.records import Record, locator, opener
from racereferee.physics.v1.kernels.road import wrapped_station
from racereferee.physics.v1.kernels.world import Race, car_at


class Line(IntEnum):
    RACING = 0
    LEFT = 1
    RIGHT = 2
    PIT = 3


class BotTable(Record):
    """The head of the bots' array, which says where the bots' records start."""

    bots_at: float


class Bot(Record):
    """One bot's state, stored in packs as cars are. `*_at` fields count cells from the bot."""

    STRIDE = LANES

    is_bot: float
    lines_at: float
    plans_at: float
    rivals_at: float
    gates_at: float
    gates: float
    signals: float

    pace: float
    """The share of the tyres' grip that it corners with."""
    power: float
    mistake_chance: float
    reaction_frames: float
    pit_skill: float
    mandatory_stops: float

    lane: float
    """From -1, on the left line, through the racing line to 1, on the right line."""
    wanted_lane: float
    commit_frames: float
    next_scan_frame: float
    rivals: float
    pitting: float
    steering_trim: float
    braking: float
    """Frames for which the brake will stay on."""
    stuck_frames: float
    backing_frames: float
    airborne: float
    spin_left_rad: float
    misjudged_block: float
    misjudgement: float
    """The share of the right speed that it takes through that block of road."""

    # From here on, what it works out in each frame.
    driving: float
    """0 while it only holds the brake."""
    condition: float
    """The car's condition as one number, from `speed_plan.condition_of`."""
    grip: float
    slowing_mps2: float
    horizon_m: float
    gate_mps: float
    recklessness: float
    """The share by which it exceeds its planned speed."""
    leftmost_m: float
    rightmost_m: float
    traffic_mps: float
    """This speed and the two offsets above are the limits that other cars set."""
    signal_mps: float
    limit_mps: float
    """The highest speed that traffic, signals, gates and the pits all permit."""
    line_offset_m: float
    line_x: float
    line_y: float
    line_bend_per_m: float
    plan_mps: float
    short_mps: float
    next_mps: float
    curvature_per_m: float
    """The turn that it is steering for."""
    easing: float

    steer: float
    """Positive to the left, like everything in the step."""
    throttle: float
    brake: float
    buttons: float


class LinePoint(Record):
    offset_m: float
    tangent_x: float
    tangent_y: float
    curvature_per_m: float
    step_m: float


class GateAdvice(Record):
    at_m: float
    corner_speed_mps: float
    corridor_m: float
    approach_m: float


bot_table_in = opener(BotTable)
_bot, _line_point, _gate = locator(Bot), locator(LinePoint), locator(GateAdvice)
_car = locator(Car)
_PACK_CELLS = len(Bot.FIELDS) * LANES
LINE_POINT_CELLS = len(LinePoint.FIELDS)
_GATE_CELLS = len(GateAdvice.FIELDS)


@kernel
def bot_at(bot_table: BotTable, index: int) -> Bot:
    return _bot(bot_table, int(bot_table.bots_at) + (index >> 3) * _PACK_CELLS + (index & 7))


def across_bots(rule: Callable[..., None]) -> Callable[..., None]:
    """Turn `rule(race, bot, car, *more)` into a pass over all bots, as `across_cars` does."""
    for_one_bot = kernel(rule)

    def in_lane(lane: int, race: Race, bot: Bot, car: Car, more: tuple[Record, ...]) -> None:
        for_one_bot(race, _bot(bot, lane), _car(car, lane), *more)

    def sweep(race: Race, bot_table: BotTable, *more: Record) -> None:
        for first in range(0, int(race.entries), LANES):
            pack = (race, bot_at(bot_table, first), car_at(race, first), more)
            in_lanes(min(int(race.entries) - first, LANES), pack)

    in_lanes = side_by_side(named_after(rule, in_lane))
    return kernel(named_after(rule, sweep))


@kernel
def line_point(race: Race, bot: Bot, line: int, station: int) -> LinePoint:
    row = line * int(race.stations) + wrapped_station(race, station)
    return _line_point(bot, int(bot.lines_at) + row * LINE_POINT_CELLS)


@kernel
def gate_advice(bot: Bot, index: int) -> GateAdvice:
    return _gate(bot, int(bot.gates_at) + index * _GATE_CELLS)


@kernel
def side_line(race: Race, bot: Bot) -> int:
    """Return the line that the bot's `lane` blends the racing line with."""
    if bot.pitting and bot.lane * race.pit_side > 0.0:
        return Line.PIT.value
    return Line.RIGHT.value if bot.lane > 0.0 else Line.LEFT.value


@kernel
def planned_offset_m(race: Race, bot: Bot, station: int) -> float:
    racing_m = line_point(race, bot, Line.RACING.value, station).offset_m
    side_m = line_point(race, bot, side_line(race, bot), station).offset_m
    return racing_m + (side_m - racing_m) * abs(bot.lane)
