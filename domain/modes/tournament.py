"""A tournament: heats with logs of their own, and a final that counts their results."""

import attrs

from racereferee.domain.errors import RefusedError
from racereferee.domain.race import events
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.state import Race
from racereferee.domain.setup.mode import Scoring
from racereferee.domain.setup.race_setup import MAX_SEED, RaceSetup
from racereferee.domain.stewarding.procedure import MAX_PROSE_LENGTH
from racereferee.domain.validation import MAX_TEXT_LENGTH

MAX_HEAT_FILE_BYTES = 6 << 20


@attrs.frozen
class CountHeat:
    heat: int
    places: tuple[int | None, ...]
    race_file: bytes
    at: str = ""
    by: str = ""
    reason: str = ""


def heats_of(final: RaceSetup) -> list[RaceSetup]:
    """Return the heats' set-ups. Each has the next seed, and every second reverses the grid."""
    ruleset = final.ruleset
    if not (tournament := ruleset.games.tournament):
        return []
    plain = attrs.evolve(ruleset, games=attrs.evolve(ruleset.games, tournament=None))
    return [
        attrs.evolve(
            final,
            mode=attrs.evolve(final.mode, scoring=Scoring.FINISH_ORDER, ruleset=plain),
            entries=final.entries[:: -1 if heat % 2 == 0 else 1],
            seed=(final.seed + heat) % (MAX_SEED + 1),
        )
        for heat in range(1, tournament.races)
    ]


def count_heat(race: Race, command: CountHeat) -> list[events.HeatCounted]:
    """Count a heat in the final. Heats come in order, and a recount replaces the places."""
    heats, counted = len(heats_of(race.setup)), len(race.cars[0].heat_places) if race.cars else 0
    if race.voided:
        raise RefusedError("the final was voided, so no heat can be counted in it")
    if race.phase not in (Phase.OFFICIATING, Phase.RESULTS):
        raise RefusedError(
            f"heats are counted from Officiating on, and the final is in {race.phase}"
        )
    if not 1 <= command.heat <= min(counted + 1, heats):
        raise RefusedError(f"heat {command.heat} is not due: {counted} of {heats} are counted")
    places = [place for place in command.places if place is not None]
    if len(command.places) != len(race.cars) or not all(1 <= p <= len(race.cars) for p in places):
        raise RefusedError("a heat must give each car a place in the field, or none")
    if len(command.race_file) > MAX_HEAT_FILE_BYTES:
        limit = f"{MAX_HEAT_FILE_BYTES >> 20} MB"
        raise RefusedError(f"heat {command.heat}'s file is over {limit}; run shorter heats")
    _require_signed(race, command)
    return [events.HeatCounted(*attrs.astuple(command, recurse=False))]


def _require_signed(race: Race, command: CountHeat) -> None:
    if race.phase is Phase.RESULTS and not (command.by.strip() and command.reason.strip()):
        raise RefusedError("the points are final, so a recount needs --by and --reason")
    if max(len(command.by), len(command.at)) > MAX_TEXT_LENGTH:
        raise RefusedError(f"a name can have at most {MAX_TEXT_LENGTH} characters")
    if len(command.reason) > MAX_PROSE_LENGTH:
        raise RefusedError(f"a reason can have at most {MAX_PROSE_LENGTH} characters")
