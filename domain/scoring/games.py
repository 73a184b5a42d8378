"""The scorers that rank by something other than time. Each states its tie-break."""

from collections.abc import Sequence
from fractions import Fraction

import attrs

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.observations import Feat
from racereferee.domain.race.state import Car, Status
from racereferee.domain.scoring.performance import Details, Performance
from racereferee.domain.setup.ruleset import Ruleset
from racereferee.domain.times import clock

_TERMS_SHOWN = 6


@attrs.frozen
class SumOfFeats:
    """A scorer that adds up the points of one kind of feat. Ties go to the best single feat."""

    feat: Feat
    noun: str
    best_column: str
    lost: Feat | None = None
    """The feat that marks an attempt as lost, if those are counted."""

    def __call__(self, car: Car, _field: Sequence[Car], _ruleset: Ruleset) -> Performance:
        points = car.points_for(self.feat)
        best = max(points, default=0)
        details = {_plural(self.noun): len(points), self.best_column: best}
        if self.lost is not None:
            details["lost"] = len(car.points_for(self.lost))
        return _scored(car, {self.noun: points}, (-best,), details)


def combat_takedown(car: Car, _field: Sequence[Car], _ruleset: Ruleset) -> Performance:
    """Rank by points for takedowns and hits, then by fewer wrecks, then by finishing order."""
    takedowns, hits = car.points_for(Feat.TAKEDOWN), car.points_for(Feat.HIT)
    wrecks = len(car.points_for(Feat.WRECKED))
    details = {"takedowns": len(takedowns), "hits": len(hits), "wrecks": wrecks}
    return _scored(car, {"takedown": takedowns, "hit": hits}, (wrecks, *_road_order(car)), details)


def canyon_lead_distance(car: Car, _field: Sequence[Car], _ruleset: Ruleset) -> Performance:
    """Rank by metres of lead, with retired cars last. Equal leads share a place."""
    leads = car.points_for(Feat.LEAD)
    own = _scored(car, {"lead": leads}, (), {"lead_m": sum(leads)})
    gaps = ", then ".join(f"{abs(one):,} m {'behind' if one < 0 else 'ahead'}" for one in leads)
    return attrs.evolve(
        own,
        rank=(car.status is Status.RETIRED, *(own.rank or ())),
        why=gaps + _less(car.score_penalty) if leads else own.why,
    )


def pursuit_escape(car: Car, field: Sequence[Car], _ruleset: Ruleset) -> Performance:
    """Rank by team total, then own points, then the earlier escape or the later bust."""

    def terms(one: Car) -> dict[str, list[int]]:
        kinds = {"escape": Feat.ESCAPE, "heat level": Feat.HEAT, "bust": Feat.BUST}
        return {name: one.points_for(kind) for name, kind in kinds.items()}

    escaped, out_frame = bool(car.points_for(Feat.ESCAPE)), car.out_frame or 0
    outcome = "escaped" if escaped else "busted" if car.retirement == "busted" else None
    details: Details = {"outcome": outcome, "heat": len(car.points_for(Feat.HEAT))}
    own = _scored(car, terms(car), (out_frame if escaped else -out_frame,), details)
    if not car.side:
        return own
    side_total = sum(_total(one, terms(one)) for one in field if one.side == car.side)
    return attrs.evolve(
        own,
        rank=(-side_total, *(own.rank or ())),
        why=f"{car.side} scored {side_total:,}; own {own.why}",
        details={"team": car.side, **details, "busts": len(car.points_for(Feat.BUST))},
    )


def goal_score(car: Car, field: Sequence[Car], _ruleset: Ruleset) -> Performance:
    """Rank by the team's goals, then by goals scored, then by fewer own goals."""
    goals = [
        (one.side == car.side) == (feat is Feat.GOAL)
        for one in field
        for feat, _ in one.feats
        if feat in (Feat.GOAL, Feat.OWN_GOAL)
    ]
    ours, theirs = goals.count(True), goals.count(False)
    score = ours - car.score_penalty
    scored, own = len(car.points_for(Feat.GOAL)), len(car.points_for(Feat.OWN_GOAL))
    personal = f"{_counted(scored, 'goal')}, {_counted(own, 'own goal')}"
    return Performance(
        rank=(-score, -scored, own),
        score=score,
        why=f"{car.side} {ours}-{theirs}{_less(car.score_penalty)}; {personal}",
        details={"team": car.side, "goals": scored, "own_goals": own},
    )


def eliminator_survival(car: Car, field: Sequence[Car], ruleset: Ruleset) -> Performance:
    """Rank by milliseconds survived. Cars that were never out go by finishing order."""
    out = car.status is Status.RETIRED
    last_frame = max((one.out_frame or 0 for one in field), default=0)
    frames = (car.out_frame or 0) if out else last_frame
    survived_ms = max((frames + 1) * 1000 // FRAMES_PER_SECOND - ruleset.countdown_s * 1000, 0)
    outlasted = sum(
        one.status is Status.RETIRED and (not out or (one.out_frame or 0) < frames) for one in field
    )
    penalty_ms = car.score_penalty + car.penalty_ms
    score = survived_ms - penalty_ms
    survived = f"survived {clock(survived_ms)} and outlasted {_counted(outlasted, 'car')}"
    return Performance(
        rank=(-score, out, *_road_order(car)),
        score=score,
        best_lap_ms=_best_lap_ms(car),
        why=survived + _less(penalty_ms),
        details={"outlasted": outlasted},
    )


def tournament_points(car: Car, field: Sequence[Car], ruleset: Ruleset) -> Performance:
    """Rank by points from the heats and the final, then by the place in the final."""
    table = ruleset.games.tournament.points if ruleset.games.tournament else ()
    placed = [one for one in field if one.laps and one.status is not Status.DISQUALIFIED]
    orders = [_road_order(one) for one in placed]
    final = 1 + sum(order < _road_order(car) for order in orders) if car in placed else None
    places = [*car.heat_places, final]
    sharing = [
        sum(one.heat_places[heat] == place for one in field)
        for heat, place in enumerate(car.heat_places)
    ]
    sharing.append(orders.count(_road_order(car)))
    points = [_pooled(table, place, cars) for place, cars in zip(places, sharing, strict=True)]
    names = [*(f"heat_{heat}" for heat in range(1, len(places))), "final"]
    return _scored(car, {"race": points}, _road_order(car), dict(zip(names, places, strict=True)))


def _pooled(table: Sequence[int], place: int | None, cars: int) -> int:
    """Return a place's points. Cars in a dead heat share them, rounded down."""
    return int(Fraction(sum(table[place - 1 : place - 1 + cars]), cars)) if place else 0


def _road_order(car: Car) -> tuple[int, int]:
    return -len(car.laps), car.laps[-1].elapsed_ms + car.penalty_ms if car.laps else 0


def _best_lap_ms(car: Car) -> int | None:
    return min((lap.lap_ms for lap in car.timed_laps), default=None)


def _total(car: Car, terms: dict[str, list[int]]) -> int:
    return sum(map(sum, terms.values())) - car.score_penalty


def _scored(
    car: Car, terms: dict[str, list[int]], tie_break: tuple[int, ...], details: Details
) -> Performance:
    """Add up a car's points, and write the sum out in words."""
    score = _total(car, terms)
    parts = [f"{_counted(len(ps), name)} ({_summed(ps)})" for name, ps in terms.items() if ps]
    why = f"{score:,} from {', '.join(parts)}" if parts else "nothing scored"
    return Performance(
        rank=(-score, *tie_break),
        score=score,
        why=why + _less(car.score_penalty),
        best_lap_ms=_best_lap_ms(car),
        details=details,
    )


def _less(penalty: int) -> str:
    if penalty < 0:
        return f", plus a credit of {-penalty:,}"
    return f", less a penalty of {penalty:,}" if penalty else ""


def _summed(points: list[int]) -> str:
    if len(points) > 1 and len(set(points)) == 1:
        return f"{points[0]:,} each"
    shown, rest = points[:_TERMS_SHOWN], points[_TERMS_SHOWN:]
    more = [f"{sum(rest):,} from {len(rest)} more"] if rest else []
    return " + ".join([*(f"{one:,}" for one in shown), *more])


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun if count == 1 else _plural(noun)}"


def _plural(noun: str) -> str:
    return noun + ("es" if noun.endswith("sh") else "s")
