"""The vehicles that come with the product."""

from racereferee.domain.setup.damage import DamageModel
from racereferee.domain.setup.handling import Profile
from racereferee.domain.setup.parts import (
    Aero,
    Aspiration,
    Body,
    Brakes,
    Draft,
    Drivetrain,
    Engine,
    Motor,
    Nitrous,
    Recharge,
    Suspension,
    TorquePoint,
    Transmission,
    Tyres,
)
from racereferee.domain.setup.vehicle import Base, Vehicle


def _engine(
    idle_rpm: float,
    peak_rpm: float,
    redline_rpm: float,
    peak_nm: float,
    aspiration: Aspiration = Aspiration.NATURAL,
    boost: float = 0.0,
) -> Engine:
    """Make an engine whose torque climbs to its peak and falls toward the redline."""
    shape = (
        (idle_rpm, 0.55),
        ((idle_rpm + peak_rpm) / 2, 0.85),
        (peak_rpm, 1.0),
        (redline_rpm, 0.84),
    )
    return Engine(
        idle_rpm=idle_rpm,
        peak_torque_rpm=peak_rpm,
        redline_rpm=redline_rpm,
        torque_curve=tuple(TorquePoint(rpm, round(peak_nm * share, 1)) for rpm, share in shape),
        aspiration=aspiration,
        boost=boost,
    )


_STREET = Base(
    profile=Profile.ARCADE,
    engine=_engine(850.0, 4000.0, 6800.0, 270.0, Aspiration.TURBO, 0.35),
    transmission=Transmission(
        drivetrain=Drivetrain.FWD,
        gear_ratios=(3.3, 2.1, 1.5, 1.15, 0.95, 0.74),
        final_drive=3.9,
        shift_ms=200.0,
    ),
    tyres=Tyres(dry_grip=1.1, wet_grip=0.9, dirt_grip=0.65, radius_m=0.32, life_km=600.0),
    body=Body(mass_kg=1350.0, length_m=4.3, width_m=1.8, front_weight=0.58, centre_height_m=0.48),
    aero=Aero(drag_area_m2=0.72, downforce_area_m2=0.1),
    suspension=Suspension(frequency_hz=1.6, damping_ratio=0.5, travel_m=0.14),
    brakes=Brakes(force_g=1.35, balance=0.76, fade_from_c=500.0),
    nitrous=Nitrous(),
)
_GT = Base(engine=_engine(1200.0, 6000.0, 8200.0, 560.0))
_FORMULA = Base(
    profile=Profile.SIMULATION,
    engine=_engine(4000.0, 10500.0, 12500.0, 550.0, Aspiration.TURBO, 0.2),
    transmission=Transmission(
        gear_ratios=(2.9, 2.3, 1.9, 1.6, 1.38, 1.22, 1.1, 1.0),
        final_drive=4.8,
        efficiency=0.95,
        shift_ms=20.0,
        clutch_kick=1.05,
    ),
    tyres=Tyres(
        dry_grip=1.9,
        wet_grip=1.43,
        dirt_grip=0.6,
        lateral_stiffness=20.0,
        peak_slip_deg=6.0,
        radius_m=0.36,
        best_heat_c=95.0,
        life_km=140.0,
    ),
    body=Body(
        mass_kg=798.0,
        length_m=5.4,
        wheelbase_m=3.5,
        front_weight=0.45,
        centre_height_m=0.27,
        steering_lock_deg=28.0,
    ),
    aero=Aero(drag_area_m2=1.3, downforce_area_m2=4.6, draft=Draft(curve=0.3)),
    suspension=Suspension(frequency_hz=3.8, travel_m=0.04),
    brakes=Brakes(force_g=5.5, balance=0.58, fade_from_c=1000.0),
)
_DRIFT = Base(
    profile=Profile.DRIFT,
    engine=_engine(1000.0, 5000.0, 7800.0, 480.0, Aspiration.TURBO, 0.4),
    transmission=Transmission(gear_ratios=(2.9, 2.0, 1.5, 1.2, 1.0, 0.82), clutch_kick=1.8),
    tyres=Tyres(
        dry_grip=1.15, wet_grip=0.9, lateral_stiffness=11.0, peak_slip_deg=10.0, heating=0.4
    ),
    body=Body(
        mass_kg=1250.0, length_m=4.5, width_m=1.85, front_weight=0.52, steering_lock_deg=58.0
    ),
    aero=Aero(drag_area_m2=0.85, downforce_area_m2=0.3),
    suspension=Suspension(frequency_hz=2.0, travel_m=0.1),
    brakes=Brakes(force_g=1.5, balance=0.68),
    nitrous=Nitrous(recharge=Recharge.VICTORY),
)
_RALLY = Base(
    profile=Profile.RALLY,
    engine=_engine(1100.0, 4500.0, 7500.0, 330.0, Aspiration.TURBO, 0.45),
    transmission=Transmission(
        drivetrain=Drivetrain.AWD, gear_ratios=(3.1, 2.2, 1.65, 1.3, 1.08, 0.92), final_drive=4.6
    ),
    tyres=Tyres(
        dry_grip=1.25,
        wet_grip=1.04,
        dirt_grip=0.95,
        lateral_stiffness=12.0,
        peak_slip_deg=10.0,
        radius_m=0.32,
        best_heat_c=70.0,
    ),
    body=Body(
        mass_kg=1260.0,
        length_m=4.1,
        width_m=1.85,
        wheelbase_m=2.55,
        front_weight=0.53,
        centre_height_m=0.45,
        steering_lock_deg=38.0,
    ),
    aero=Aero(drag_area_m2=0.95, downforce_area_m2=0.7),
    suspension=Suspension(frequency_hz=1.4, damping_ratio=0.5, travel_m=0.28),
    brakes=Brakes(force_g=1.6, balance=0.7),
)
_TRUCK = Base(
    profile=Profile.OFF_ROAD,
    engine=_engine(700.0, 3800.0, 6200.0, 720.0, Aspiration.SUPERCHARGED, 0.25),
    transmission=Transmission(
        drivetrain=Drivetrain.FOUR_BY_FOUR,
        gear_ratios=(3.2, 2.1, 1.5, 1.15, 0.95, 0.8),
        final_drive=5.0,
        efficiency=0.84,
        shift_ms=250.0,
    ),
    tyres=Tyres(
        dry_grip=1.0,
        wet_grip=0.84,
        dirt_grip=0.9,
        lateral_stiffness=10.0,
        peak_slip_deg=11.0,
        radius_m=0.46,
        best_heat_c=60.0,
        life_km=800.0,
    ),
    body=Body(
        mass_kg=2600.0,
        length_m=5.4,
        width_m=2.25,
        wheelbase_m=3.3,
        front_weight=0.52,
        centre_height_m=0.7,
        steering_lock_deg=36.0,
    ),
    aero=Aero(drag_area_m2=2.0, downforce_area_m2=0.0, draft=Draft(curve=-0.3)),
    suspension=Suspension(frequency_hz=1.0, damping_ratio=0.45, travel_m=0.55),
    brakes=Brakes(force_g=1.2, balance=0.72, fade_from_c=550.0),
    nitrous=Nitrous(recharge=Recharge.PICKUP),
)
_BIKE = Base(
    profile=Profile.BIKE,
    engine=_engine(1400.0, 11000.0, 14000.0, 115.0),
    transmission=Transmission(
        drivetrain=Drivetrain.BIKE_CHAIN,
        gear_ratios=(2.5, 2.0, 1.7, 1.5, 1.36, 1.22),
        final_drive=4.3,
        shift_ms=50.0,
    ),
    tyres=Tyres(dry_grip=1.45, wet_grip=1.1, dirt_grip=0.55, radius_m=0.31, life_km=200.0),
    body=Body(
        mass_kg=275.0,
        length_m=2.1,
        width_m=0.8,
        wheelbase_m=1.45,
        front_weight=0.5,
        centre_height_m=0.3,
    ),
    aero=Aero(drag_area_m2=0.36, downforce_area_m2=0.0, draft=Draft(max_reduction=0.18)),
    suspension=Suspension(frequency_hz=2.0, travel_m=0.12),
    brakes=Brakes(force_g=1.5, balance=0.8),
)
_REPULSORS = Tyres(
    dry_grip=2.4,
    wet_grip=2.04,
    dirt_grip=2.4,
    lateral_stiffness=12.0,
    peak_slip_deg=10.0,
    radius_m=0.5,
    best_heat_c=40.0,
    heating=0.0,
    life_km=10_000.0,
)
_ANTI_GRAV = Base(
    profile=Profile.ANTI_GRAV,
    motor=Motor(
        torque_nm=1100.0, power_kw=800.0, max_rpm=12_000.0, regeneration=0.1, battery_kwh=900.0
    ),
    transmission=Transmission(drivetrain=Drivetrain.HOVER, gear_ratios=(1.0,), final_drive=5.4),
    tyres=_REPULSORS,
    body=Body(
        mass_kg=850.0,
        length_m=5.0,
        width_m=2.4,
        wheelbase_m=3.0,
        front_weight=0.5,
        centre_height_m=0.0,
        steering_lock_deg=35.0,
    ),
    aero=Aero(drag_area_m2=0.9, downforce_area_m2=1.5),
    suspension=Suspension(frequency_hz=0.8, damping_ratio=0.5, travel_m=1.2),
    brakes=Brakes(force_g=2.8, balance=0.5, fade_loss=0.0),
    nitrous=Nitrous(multiplier=1.6),
)
_POD = Base(
    profile=Profile.POD_RACER,
    engine=_engine(3000.0, 9000.0, 14000.0, 950.0),
    transmission=Transmission(
        drivetrain=Drivetrain.HOVER_MAGNET, gear_ratios=(1.6, 1.0), final_drive=5.6, shift_ms=0.0
    ),
    tyres=_REPULSORS,
    body=Body(
        mass_kg=1000.0,
        length_m=6.5,
        width_m=2.6,
        wheelbase_m=3.6,
        front_weight=0.5,
        centre_height_m=0.0,
        steering_lock_deg=35.0,
    ),
    aero=Aero(drag_area_m2=1.0, downforce_area_m2=1.0),
    suspension=Suspension(frequency_hz=0.9, damping_ratio=0.6, travel_m=1.2),
    brakes=Brakes(force_g=2.6, balance=0.5, fade_loss=0.0),
    nitrous=Nitrous(multiplier=1.5, recharge=Recharge.PICKUP),
)
_ELECTRIC = Base(
    motor=Motor(torque_nm=720.0, power_kw=420.0, max_rpm=16_000.0, regeneration=0.25),
    transmission=Transmission(
        drivetrain=Drivetrain.AWD, gear_ratios=(1.0,), final_drive=7.8, efficiency=0.95
    ),
    tyres=Tyres(dry_grip=1.3, wet_grip=1.04, life_km=250.0),
    body=Body(mass_kg=1850.0, length_m=4.8, width_m=1.95, wheelbase_m=2.9, front_weight=0.49),
    aero=Aero(drag_area_m2=0.65, downforce_area_m2=0.7),
    suspension=Suspension(frequency_hz=1.9, travel_m=0.11),
    brakes=Brakes(force_g=1.6),
)

VEHICLES = {
    vehicle.id: vehicle
    for vehicle in (
        Vehicle(id="street", name="Street hatchback", base=_STREET),
        Vehicle(id="gt", name="GT racer", base=_GT),
        Vehicle(id="formula", name="Formula single-seater", base=_FORMULA),
        Vehicle(id="drift", name="Drift coupé", base=_DRIFT),
        Vehicle(id="rally", name="Rally car", base=_RALLY, damage=DamageModel(toughness=1.5)),
        Vehicle(id="truck", name="Trophy truck", base=_TRUCK, damage=DamageModel(toughness=2.0)),
        Vehicle(id="bike", name="Superbike", base=_BIKE),
        Vehicle(id="anti-grav", name="Anti-gravity craft", base=_ANTI_GRAV),
        Vehicle(id="pod", name="Racing pod", base=_POD, damage=DamageModel(toughness=1.5)),
        Vehicle(id="electric", name="Electric saloon", base=_ELECTRIC),
    )
}
