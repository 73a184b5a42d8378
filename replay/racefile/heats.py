"""A tournament's final carries each heat as a whole `.race` file, so that it verifies alone."""

from racereferee.domain.decisions.race import race_from
from racereferee.domain.modes.tournament import CountHeat
from racereferee.domain.race.state import Race
from racereferee.domain.scoring.classification import standings
from racereferee.replay.log.race_log import RaceLog
from racereferee.replay.log.race_topics import race_events
from racereferee.replay.racefile.format import ZSTD_LEVEL, race_file_bytes


def places_in(heat: Race, final: Race) -> tuple[int | None, ...]:
    """Return a heat's places in the final's grid order. A voided heat gives no places."""
    by_driver = {} if heat.voided else {row.driver: row.position for row in standings(heat)}
    return tuple(by_driver.get(car.driver) for car in final.cars)


def heat_to_count(number: int, log: RaceLog, final: Race) -> CountHeat:
    places = places_in(race_from(race_events(log.records)), final)
    return CountHeat(number, places, race_file_bytes(log, ZSTD_LEVEL))
