"""Works out the race's figures for a ruleset's games, and adds their police and traffic."""

import attrs

from racereferee.domain.setup.envelope import KMH_PER_MPS
from racereferee.domain.setup.games import Games, PowerUp, Wreck
from racereferee.domain.setup.handling import Assists, Profile
from racereferee.domain.setup.race_setup import Entry, RaceSetup
from racereferee.domain.setup.vehicle import Vehicle
from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.game_fields import Item, Role, WreckRule
from racereferee.physics.v1.kernels.games.ball import centre_ball
from racereferee.physics.v1.kernels.limits import return_to_start
from racereferee.physics.v1.kernels.maths import Purpose, chance, frames_in, lerp
from racereferee.physics.v1.kernels.world import Race, car_at
from racereferee.physics.v1.setup.car import Fields

POLICE, TRAFFIC = "Police", "Traffic"
_COP_CRUISE_MPS = 40.0
_CLEAR_OF_GRID_M = 80.0


def has_games(games: Games) -> bool:
    """Return whether the step has anything to do for these games."""
    return attrs.evolve(games, tournament=None, any_lap_counts=False, damage_scale=1.0) != Games()


def power_up_table(games: Games) -> list[float]:
    power_ups: tuple[PowerUp, ...] = games.combat.power_ups if games.combat else ()
    return [Item[power_up.name] for power_up in power_ups]


def extras_of(setup: RaceSetup) -> list[Entry]:
    """Return the police and traffic. Police drive the pole car's vehicle, so a chase is fair."""
    games = setup.ruleset.games

    def extra(name: str, vehicle: Vehicle) -> Entry:
        tame = attrs.evolve(
            vehicle,
            base=attrs.evolve(vehicle.base, profile=Profile.ARCADE),
            tune=attrs.evolve(vehicle.tune, automatic=True),
        )
        return Entry(name=name, number=0, vehicle=tame, dial=0, assists=Assists(auto_brake=1.0))

    police = (
        [extra(POLICE, setup.entries[0].vehicle)] * games.pursuit.police if games.pursuit else []
    )
    traffic = [extra(TRAFFIC, games.traffic.vehicle)] * games.traffic.cars if games.traffic else []
    return police + traffic


def game_fields(games: Games) -> Fields:
    fields: Fields = {
        "has_games": has_games(games),
        "wreck_rule": WreckRule[Wreck(games.wreck).name],
        "wreck_wait_frames": frames_in(games.wreck_s),
        "checkpoints": games.checkpoints,
    }
    if launch := games.launch:
        fields |= _copied(launch, "bog_drive_scale", bog_time_frames="bog_s")
        fields["launch_window"] = launch.window
    if drifting := games.drifting:
        fields |= _copied(drifting, "most_links", link_frames="link_s")
        fields |= {"drift_from_deg": drifting.from_deg, "drift_from_mps": drifting.from_mps}
    if stunts := games.stunts:
        fields |= _copied(
            stunts, "most_links points_per_air_s points_per_half_turn", link_frames="link_s"
        )
        fields["scores_stunts"] = 1
    if games.elimination:
        fields |= _copied(games.elimination, "", eliminate_every_frames="every_s")
        fields["eliminates"] = 1
    if lead := games.lead:
        fields |= {"winning_lead_m": lead.winning_m, "swap_roles": lead.swap_roles}
    if games.pursuit:
        fields |= _copied(
            games.pursuit,
            "sight_m bust_within_m bust_below_mps escape_points bust_points points_per_heat",
            heat_every_frames="heat_every_s",
            escape_frames="escape_s",
            bust_frames="bust_s",
        )
    if combat := games.combat:
        fields |= _copied(
            combat,
            "bolt_range_m shockwave_range_m hit_damage hit_points takedown_points",
            reload_time_frames="reload_s",
            shield_time_frames="shield_s",
            boost_time_frames="boost_s",
        )
        fields |= {"power_ups": len(combat.power_ups), "item_charges": combat.charges}
    if plays := games.power_plays:
        fields |= _copied(plays, "", hazard_time_frames="lasts_s")
        fields |= {"hazard_reach_m": plays.reach_m, "hazard_damage": plays.damage}
        fields["power_per_frame"] = 1.0 / frames_in(plays.charge_s)
    if ball := games.ball:
        fields |= _copied(ball, "goal_width_m winning_goals")
        fields |= {"ball_radius_m": ball.radius_m, "ball_mass_kg": ball.mass_kg}
    if games.traffic:
        fields["points_per_damage"] = games.traffic.points_per_damage
    return fields


def _copied(rules: object, same_names: str, **frames_from_seconds: str) -> Fields:
    same = {name: getattr(rules, name) for name in same_names.split()}
    return same | {name: frames_in(getattr(rules, s)) for name, s in frames_from_seconds.items()}


def assign_roles(race: Race, games: Games) -> None:
    """Give out sides and roles, and move whoever does not start from the grid."""
    entries, police = int(race.entries), games.pursuit.police if games.pursuit else 0
    for index in range(int(race.cars)):
        car = car_at(race, index)
        if index >= entries + police and games.traffic:
            _join_traffic(race, car, index - entries - police, games.traffic.cars)
            car.cruise_mps *= games.traffic.speed_kmh / KMH_PER_MPS
        elif index >= entries:
            _join_police(race, car, index - entries)
        elif games.in_teams:
            car.side = index % 2
            car.role = Role.COP if games.pursuit and car.side else Role.RACER
        if games.ball and index < entries:
            _take_kick_off_place(race, car, mates=(entries + 1 - index % 2) // 2)
    if games.ball:
        centre_ball(race)


def _join_traffic(race: Race, car: Car, number: int, of: int) -> None:
    spot, lane, pace = (chance(race.seed, draw, car.index, Purpose.TRAFFIC) for draw in range(3))
    car.role, car.cosmetic_damage = Role.TRAFFIC, 0.0
    clear_m = min(_CLEAR_OF_GRID_M, race.length_m / 4)
    car.home_distance_m = lerp(clear_m, race.length_m - 2 * clear_m, (number + 0.7 * spot) / of)
    car.home_across = 0.28 if lane < 0.5 else 0.72
    _move_to_start(race, car)
    car.cruise_mps, car.cruise_offset_m = lerp(0.8, 1.2, pace), car.offset_m


def _join_police(race: Race, car: Car, number: int) -> None:
    """Place a police car. Every second one waits up the road; the others start behind the grid."""
    car.role, car.cruise_mps = Role.COP, _COP_CRUISE_MPS
    last_m = car_at(race, int(race.entries) - 1).distance_m
    car.home_distance_m = 150.0 * number if number % 2 else last_m - 20.0 - 6.0 * number
    car.home_across = 0.5
    _move_to_start(race, car)


def _take_kick_off_place(race: Race, car: Car, mates: int) -> None:
    rank = int(car.index) // 2
    depth = 0.3 - 0.04 * rank
    across = (rank + 0.75) / (mates + 1)
    car.home_distance_m = race.length_m * (1.0 - depth if car.side else depth)
    car.home_across = 1.0 - across if car.side else across
    car.home_facing = -1.0 if car.side else 1.0
    _move_to_start(race, car)


def _move_to_start(race: Race, car: Car) -> None:
    return_to_start(race, car, car)
    car.grid_distance_m = car.distance_m
    # In case its start is where another car stands.
    car.ghost_frames = 2.0
