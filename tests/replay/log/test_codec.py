import attrs
import msgpack
import pytest

from racereferee.domain.errors import BadInputError, UnknownVersionError
from racereferee.domain.observations import Seen
from racereferee.domain.race import (
    events,
    import_events,
    recording_events,
    reread_events,
    steward_events,
)
from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.domain.setup.track import Gate, Point, Track
from racereferee.replay.log.race_topics import RACE_TOPICS
from tests.support.paper_race import CLOSE_TAPE, entry, racing, seen


def test_every_event_reads_back_as_it_was_written():
    paper = racing()
    paper.do(
        *(seen(kind, car=0, subject=1, detail=1) for kind in Seen if kind > Seen.RACE_FINISHED)
    )
    paper.do(CLOSE_TAPE)
    cars = [events.DriverEntered(attrs.evolve(entry("A"), vehicle=v)) for v in VEHICLES.values()]
    for event in paper.events + cars:
        assert RACE_TOPICS.decode(*RACE_TOPICS.encode(event)) == event


def test_every_kind_of_event_has_a_topic():
    bases = (events.Cause, events.Claim, events.CarClaim, steward_events.Decision)
    bases += (import_events.Transcribed, reread_events.Correction)
    bases += (recording_events.RecordingEvent, recording_events.Derived)
    modules = (events, import_events, recording_events, reread_events, steward_events)
    named = [one for module in modules for one in vars(module).values()]
    kinds = {one for one in named if isinstance(one, type) and issubclass(one, bases)}
    assert kinds - set(bases) == set(RACE_TOPICS._classes.values())


def test_an_integer_in_a_float_field_gives_the_same_bytes():
    def encoded(number):
        points = (Point(number(0), number(0)), Point(number(90), number(0), number(5)))
        gate = Gate(at_m=number(9), half_width_m=number(4))
        track = Track(id="t", points=points, gates=(gate,), sector_ends_m=(number(30),))
        return RACE_TOPICS.encode(attrs.evolve(racing().events[0], track=track, seed=number(7)))

    assert encoded(int) == encoded(float)


@pytest.mark.parametrize(
    "change",
    [
        {"lap_ms": 1.9},
        {"lap_ms": True},
        {"lap_ms": "5"},
        {"lap_ms": 2**60},
        {"contact": 1},
        {"lap_ms": "5", "x": 1},
    ],
)
def test_reading_converts_nothing(change):
    topic, body = RACE_TOPICS.encode(events.LapCompleted(1, 0, 1, 1000, 1000))
    with pytest.raises(BadInputError, match="malformed"):
        RACE_TOPICS.decode(topic, msgpack.packb(msgpack.unpackb(body) | change))


@pytest.mark.parametrize("number", [float("nan"), float("inf")])
def test_a_number_that_is_not_finite_is_not_read(number):
    registered = racing().events[0]
    track = attrs.evolve(registered.track, run_off_m=number)
    with pytest.raises(BadInputError, match=r"track\.run_off_m"):
        RACE_TOPICS.decode(*RACE_TOPICS.encode(attrs.evolve(registered, track=track)))


def test_an_integer_is_not_taken_for_bytes():
    body = msgpack.packb({"frames": 1, "final_hash": 8, "tape_head": b""})
    with pytest.raises(BadInputError, match="final_hash"):
        RACE_TOPICS.decode("race.tape-closed.v1", body)


@pytest.mark.parametrize("body", [b"", b"\xc1", b"\x90", b"\x91" * 5000, b"\x81\x90\x00"])
def test_a_body_that_is_not_a_map_is_malformed(body):
    with pytest.raises(BadInputError, match="malformed"):
        RACE_TOPICS.decode("race.inputs-ended.v1", body)


def test_a_topic_cannot_name_a_python_object():
    with pytest.raises(UnknownVersionError):
        RACE_TOPICS.decode("pathlib:Path", b"\x80")


@pytest.mark.parametrize("event", [events.InputsEnded(1.5), events.DriverFaulted(1, 0, "\ud800")])
def test_a_value_that_cannot_be_recorded_is_refused(event):
    with pytest.raises(BadInputError, match="cannot record"):
        RACE_TOPICS.encode(event)
