import threading

import attrs
import msgpack
import numpy as np
import pytest

from racereferee import BadInputError, Inputs
from racereferee.domain.decisions.race import race_from
from racereferee.domain.observations import Order, OrderKind
from racereferee.domain.race import events
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.setup.race_setup import Difficulty
from racereferee.replay.log.links import START, linked
from racereferee.replay.log.race_log import RaceLog, stored_log
from racereferee.replay.log.race_topics import race_events
from racereferee.replay.log.store import Store
from racereferee.replay.log.tape import BlockBatch
from racereferee.replay.playback.recorder import Recorder
from racereferee.replay.racefile.format import write_race_file
from racereferee.replay.racefile.tampering import with_events, with_steering_nudged, with_tape
from racereferee.replay.verify.verifier import verify
from tests.support.databases import stored_rows, tamper


@pytest.fixture
def caught_at(cli, tmp_path):
    """Exports a forged log, and returns the frame at which `verify` says it goes wrong."""

    def check(log):
        write_race_file(log, tmp_path / "forged.race")
        ran = cli("verify", "forged.race", "--json")
        assert (ran.status, ran.json["verdict"]) == (1, "mismatch")
        assert ran.json["reason"]
        return ran.json["first_bad_frame"]

    return check


def first(log, kind):
    return next(event for event in race_events(log.records) if isinstance(event, kind))


def replaced(log, old, *new):
    return with_events(
        log, lambda all_: [e for one in all_ for e in (new if one == old else [one])]
    )


def inserted(log, new):
    """In its proper place by frame, as a careful forger would."""
    later = next(
        event
        for event in race_events(log.records)
        if (events.frame_of(event) or 0) > new.frame or isinstance(event, events.TapeClosed)
    )
    return replaced(log, later, new, later)


def whole_tape(log):
    batches = list(log.batches())
    return np.concatenate([r.inputs for r in batches]), np.concatenate([r.hashes for r in batches])


def cut(inputs, hashes, frames=6000):
    return [
        BlockBatch.cut(at, inputs[at : at + frames], hashes[at : at + frames])
        for at in range(0, len(hashes), frames)
    ]


def test_the_forgers_tools_alone_change_nothing(short_log):
    copy = with_tape(short_log, cut(*whole_tape(short_log)))
    verdict = verify(lambda: copy)
    assert (verdict.verdict, verdict.head, verdict.reason) == ("verified", short_log.head, None)


@pytest.mark.parametrize("frame", [0, 59, 60, 1234, -1])
def test_a_changed_input_is_caught_in_its_frame(short_log, caught_at, frame):
    frame %= first(short_log, events.TapeClosed).frames
    assert caught_at(with_steering_nudged(short_log, frame, car=2)) == frame


def test_a_changed_frame_hash_is_caught_in_its_frame(short_log, caught_at):
    inputs, hashes = whole_tape(short_log)
    hashes[777] ^= 1
    assert caught_at(with_tape(short_log, cut(inputs, hashes))) == 777


def test_a_changed_lap_time_is_caught(short_log, caught_at):
    lap = first(short_log, events.LapCompleted)
    assert (
        caught_at(replaced(short_log, lap, attrs.evolve(lap, lap_ms=lap.lap_ms - 1))) == lap.frame
    )


def test_a_dropped_incident_is_caught(referee, caught_at):
    referee.run(race="wild", laps=1, drivers=[lambda _: Inputs(throttle=1.0)])
    with Store(referee.store) as store:
        log = stored_log(store, "wild")
        incident = first(log, events.IncidentNoted)
        assert caught_at(replaced(log, incident)) == incident.frame


def test_an_invented_pit_stop_hit_is_caught(short_log, caught_at):
    hit = events.PitStepTimed(1000, 0, 1, step=0, hit=True, cost_ms=800)
    assert caught_at(inserted(short_log, hit)) == 1000


@pytest.mark.parametrize("kind", [events.CarFinished, events.PhaseReached])
def test_a_finish_moved_to_an_earlier_frame_is_caught(short_log, caught_at, kind):
    finish = [event for event in race_events(short_log.records) if isinstance(event, kind)][-1]
    early = attrs.evolve(finish, frame=finish.frame - 30)
    assert caught_at(replaced(short_log, finish, early)) == early.frame
    assert caught_at(inserted(replaced(short_log, finish), early)) == early.frame


def test_no_claim_can_be_dropped_or_doubled(short_log):
    for claim in race_events(short_log.records):
        if isinstance(claim, events.Claim):
            for forged in (replaced(short_log, claim), replaced(short_log, claim, claim, claim)):
                assert verify(lambda log=forged: log).first_bad_frame == claim.frame


def test_of_two_forgeries_the_earlier_is_named(short_log, caught_at):
    nudged = with_steering_nudged(short_log, 300, car=0)
    assert caught_at(inserted(nudged, events.LapVoided(250, 0, 1))) == 250
    assert caught_at(inserted(nudged, events.LapVoided(350, 0, 1))) == 300


def test_a_tape_cut_short_or_run_on_is_caught(short_log, caught_at):
    inputs, hashes = whole_tape(short_log)
    longer = np.concatenate([inputs, inputs[:9]]), np.concatenate([hashes, hashes[:9]])
    assert caught_at(with_tape(short_log, cut(*longer))) == len(hashes)
    assert caught_at(with_tape(short_log, cut(inputs[:-1], hashes[:-1]))) == len(hashes) - 1
    assert caught_at(with_tape(short_log, cut(inputs[:, :3], hashes))) == 0


def test_inputs_cannot_be_said_to_end_while_the_tape_goes_on(short_log, caught_at):
    assert caught_at(inserted(short_log, events.InputsEnded(1000))) == 1000


@pytest.mark.parametrize("change", [{"final_hash": bytes(8)}, {"tape_head": b""}, {"frames": 5}])
def test_the_closing_event_must_name_the_real_tape(short_log, caught_at, change):
    closing = first(short_log, events.TapeClosed)
    caught_at(replaced(short_log, closing, attrs.evolve(closing, **change)))


def test_a_more_powerful_car_than_the_one_recorded_is_caught(short_log, caught_at):
    entered = first(short_log, events.DriverEntered)
    vehicle = entered.entry.vehicle
    weaker = attrs.evolve(vehicle, customisation=attrs.evolve(vehicle.customisation, power=100))
    forged = events.DriverEntered(attrs.evolve(entered.entry, vehicle=weaker))
    assert (
        caught_at(replaced(short_log, entered, forged))
        < first(short_log, events.SectorCompleted).frame
    )


@pytest.mark.parametrize("car", [1, 64, -2])
def test_an_invented_order_is_caught(short_log, caught_at, car):
    assert (
        caught_at(inserted(short_log, events.OrderGiven(600, OrderKind.RETIRE, car, "", ""))) == 600
    )


def test_an_invalid_set_up_never_reaches_the_physics(short_log, monkeypatch):
    monkeypatch.delattr("racereferee.replay.playback.player.start_engine")
    registered = first(short_log, events.RaceRegistered)
    track = attrs.evolve(registered.track, run_off_m=-1.0)
    verdict = verify(lambda: replaced(short_log, registered, attrs.evolve(registered, track=track)))
    assert verdict.verdict == "mismatch"
    assert "track.run_off_m" in verdict.reason


@pytest.mark.parametrize("name", ["physics", "rules"])
def test_an_unknown_version_cannot_be_verified_even_if_its_set_up_is_unreadable(
    short_log, cli, tmp_path, name
):
    (topic, body), *rest = [(record.topic, record.body) for record in short_log.records]
    future = msgpack.unpackb(body) | {f"{name}_version": 99, "track": "in a later shape"}
    records = list(linked(START, [(topic, msgpack.packb(future)), *rest]))
    write_race_file(RaceLog(records, short_log.batches), tmp_path / "future.race")
    ran = cli("verify", "future.race", "--json")
    assert (ran.status, ran.json["verdict"]) == (3, "cannot_verify")
    assert f"{name} version 99" in ran.json["reason"]


def with_last_sector_as(log, rewrite):
    contents = [(record.topic, record.body) for record in log.records]
    at = max(index for index, (topic, _) in enumerate(contents) if "sector" in topic)
    contents[at] = contents[at][0], msgpack.packb(rewrite(msgpack.unpackb(contents[at][1])))
    return RaceLog(list(linked(START, contents)), log.batches)


def test_a_true_claim_with_its_fields_in_another_order_verifies(short_log):
    turned = with_last_sector_as(short_log, lambda fields: dict(reversed(fields.items())))
    assert turned.head != short_log.head
    assert verify(lambda: turned).verdict == "verified"


@pytest.mark.parametrize("nudged", [False, True])
def test_a_malformed_claim_is_refused_even_after_a_mismatch(short_log, nudged):
    log = with_steering_nudged(short_log, 200, 0) if nudged else short_log
    malformed = with_last_sector_as(log, lambda fields: fields | {"lap": float(fields["lap"])})
    with pytest.raises(BadInputError, match=r"sector-completed\.v1 is malformed"):
        verify(lambda: malformed)


def test_a_claim_past_a_limit_is_refused_before_any_physics(short_log, monkeypatch):
    monkeypatch.setattr("racereferee.replay.verify.verifier.Playback", None)
    bloated = with_last_sector_as(short_log, lambda _: {"frame": [[0] * 1000] * 600})
    with pytest.raises(BadInputError, match="500,000 parts"):
        verify(lambda: bloated)


def test_no_single_event_can_be_taken_off_the_end(short_log):
    assert verify(lambda: with_events(short_log, lambda all_: all_[:-1])).verdict == "mismatch"


def test_a_cut_tail_shows_against_a_head_kept_elsewhere(short_log):
    shorter = with_events(short_log, lambda recorded: recorded[:-2])
    assert verify(lambda: shorter).phase is Phase.FINISHED
    assert verify(lambda: shorter, head=short_log.head).verdict == "mismatch"
    assert verify(lambda: short_log, head=short_log.head).verdict == "verified"


def test_a_changed_byte_in_any_stored_event_is_a_mismatch(referee):
    rows = stored_rows(referee.store)
    own = [row for row in rows if row[1] == "race/short"]
    tape = [row for row in rows if row[1] == "tape/short"]
    change = "UPDATE stored_events SET state = ? WHERE rowid = ?"
    for rowid, *_, state in own + tape[::20] + tape[-1:]:
        for at in (0, (32 + len(state)) // 2, len(state) - 1):
            changed = state[:at] + bytes([state[at] ^ 1]) + state[at + 1 :]
            tamper(referee.store, change, (changed, rowid))
            assert referee.verify("short").verdict == "mismatch"
        tamper(referee.store, change, (state, rowid))
    assert referee.verify("short").verdict == "verified"


@pytest.mark.parametrize("stream", ["race/short", "tape/short"])
@pytest.mark.parametrize(
    "change",
    [
        "topic = topic || 'x'",
        "state = 'text'",
        "originator_version = 9999",
        "originator_version = 0",
        "originator_id = 'x'",
    ],
)
def test_a_changed_column_of_a_stored_event_is_a_mismatch(referee, cli, stream, change):
    where = "WHERE originator_id = ? AND originator_version = 3"
    tamper(referee.store, f"UPDATE stored_events SET {change} {where}", [stream])
    assert cli("verify", "short").status == 1


def test_a_race_verifies_while_it_runs_and_after_orders_and_an_abort(short_log, referee):
    from racereferee.physics.bots.field import Bots

    recorder = Recorder(race_from(race_events(short_log.records)).setup, "Ordered")
    bots = Bots(recorder.engine, [Difficulty.PRO] * 4)
    with Store(referee.store) as store:
        recorder.start(store, "live")
        recorder.record(bots.race(600))
        running = referee.verify("live")
        recorder.order(Order(OrderKind.RETIRE, 2), by="Clerk", reason="oil leak")
        recorder.record(bots.race(100))
        recorder.abort("rain")
    assert (running.verdict, running.phase, running.frames) == ("verified", "Racing", 600)
    ended = referee.verify("live")
    assert (ended.verdict, ended.phase, ended.frames) == ("verified", "Aborted", 700)
    retired = [event for event in referee.events("live") if event["type"] == "CarRetired"]
    assert [(e["frame"], e["car"], e["reason"]) for e in retired] == [(600, 2, "ordered")]


def test_two_workers_give_the_verdict_of_one_on_true_and_forged_races(short_log, monkeypatch):
    monkeypatch.setattr("racereferee.replay.playback.player.BATCH_BLOCKS", 1)
    inputs, hashes = whole_tape(short_log)
    log = with_tape(short_log, cut(inputs, hashes, 120))
    lap = first(log, events.LapCompleted)
    false_lap = replaced(log, lap, attrs.evolve(lap, lap_ms=lap.lap_ms - 1))
    forged = [
        false_lap,
        with_steering_nudged(log, 400, 0),
        with_steering_nudged(false_lap, min(lap.frame + 130, len(hashes) - 1), 0),
        with_tape(log, cut(inputs[:-200], hashes[:-200], 120)),
        with_tape(
            log, [*cut(inputs, hashes, 120)[:3], BlockBatch.cut(360, inputs[:60, :0], hashes[:60])]
        ),
    ]
    threads = threading.active_count()
    for one in (log, *forged):
        alone, together = (verify(lambda one=one: one, workers=count) for count in (1, 2))
        assert alone == together
        assert (alone.verdict == "verified") == (one is log)
    assert threading.active_count() == threads
