"""Adds automatic penalties and race control's orders to the casebook while a race runs."""

import attrs

from racereferee.domain.observations import Order, OrderKind
from racereferee.domain.penalties import PenaltyKind, Sanction
from racereferee.domain.race import events
from racereferee.domain.race.casebook import REFEREE, Casebook, Ruling
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.setup.mode import Mode
from racereferee.domain.setup.regulations import Ladder

_PENALTY_OF = {
    OrderKind.DRIVE_THROUGH: PenaltyKind.DRIVE_THROUGH,
    OrderKind.STOP_GO: PenaltyKind.STOP_GO,
}
_OFF_THE_TRACK = (events.IncidentKind.TRACK_LIMITS, events.IncidentKind.CUT)


def ladder_for(mode: Mode, kind: events.IncidentKind) -> Ladder | None:
    """Return an offence's ladder, or None if the mode handles it or the penalty has no effect."""
    games = mode.ruleset.games
    ladder: Ladder | None = getattr(mode.ruleset.regulations.ladders, kind, None)
    loses_the_lap = mode.basis.by_best_lap and not games.any_lap_counts
    is_a_foul = games.launch and kind is events.IncidentKind.JUMP_START
    if ladder is None or is_a_foul or (loses_the_lap and kind in _OFF_THE_TRACK):
        return None
    adds_time = any(rung.kind is PenaltyKind.TIME for rung in ladder.rungs)
    return None if adds_time and not mode.basis.timed_ladders else ladder


def ladders_give_orders(mode: Mode) -> bool:
    ladders = filter(None, (ladder_for(mode, kind) for kind in events.IncidentKind))
    return any(rung.kind in _PENALTY_OF.values() for ladder in ladders for rung in ladder.rungs)


def orders_due(casebook: Casebook) -> list[tuple[Order, str]]:
    """Return an order and its reason for each automatic penalty not yet ordered."""
    return [
        (Order(order, penalty.sanction.car), casebook.ruling(penalty.ruling).stamp.reason)
        for penalty in casebook.in_force
        for order, kind in _PENALTY_OF.items()
        if penalty.sanction.kind is kind and penalty.sanction.car is not None
        if not penalty.ordered
    ]


def after_incurred(casebook: Casebook, incurred: events.PenaltyIncurred) -> Casebook:
    reason = f"{incurred.offence.replace('_', ' ')} on lap {incurred.lap}, offence {incurred.count}"
    ruling = Ruling(
        casebook.next_ruling_id,
        Stamp(REFEREE, reason, at=""),
        incident=incurred.incident,
        rule=f"ladders.{incurred.offence}",
        frame=incurred.frame,
    )
    return casebook.with_ruling(ruling, [Sanction(incurred.car, incurred.kind, incurred.amount)])


def after_order(
    casebook: Casebook, order: events.OrderGiven, mode: Mode, most_laps: int
) -> Casebook:
    ruling = Ruling(
        casebook.next_ruling_id, Stamp(order.by, order.reason, at=""), frame=order.frame
    )
    if order.kind is OrderKind.RED_FLAG:
        laps_back = mode.ruleset.regulations.red_flag_laps_back
        if not (laps_back and most_laps and mode.basis.by_laps):
            return casebook
        lap = max(most_laps + 1 - laps_back, 1)
        return casebook.with_ruling(ruling, [Sanction(None, PenaltyKind.RESULT_AT_LAP, lap)])
    if (kind := _PENALTY_OF.get(order.kind)) is None:
        return casebook
    due = casebook.to_serve(order.car, kind, ordered=False) if order.by == REFEREE else None
    if due is None:
        casebook = casebook.with_ruling(ruling, [Sanction(order.car, kind)])
    return casebook.with_changed((due or ruling).id, lambda one: attrs.evolve(one, ordered=True))


def after_served(casebook: Casebook, served: events.PenaltyServed) -> Casebook:
    kind = _PENALTY_OF.get(served.kind)
    due = kind and casebook.to_serve(served.car, kind, ordered=True)
    if not due:
        return casebook
    return casebook.with_changed(due.id, lambda one: attrs.evolve(one, served=True))
