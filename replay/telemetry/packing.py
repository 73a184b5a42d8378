"""A recording as the records of a race's samples stream, and back."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, pairwise

import attrs
import numpy as np
import zstandard

from racereferee.domain.errors import BadInputError, UnknownVersionError
from racereferee.domain.race.recorded import Note, RecordedCar, RecordedLap, Source
from racereferee.domain.validation import require_valid
from racereferee.replay.log.codec import Topics
from racereferee.replay.log.links import Record
from racereferee.replay.telemetry.recording import (
    ABSENT,
    MAX_RECORDED_CARS,
    MAX_SAMPLES,
    MAX_SPAN_MS,
    SAMPLE_CHANNELS,
    Recording,
    Samples,
    Whole,
)

_PART_SAMPLES = 65_536
_PART_ITEMS = 5_000
"""Laps, and notes."""
_TIME = "time_ms"
_LATEST_MS = 2**48


@attrs.frozen
class PackedColumn:
    """One channel of every car in a part, divided by `step` and differenced."""

    name: str
    step: int
    differences: int
    width: int
    """The bytes that each value takes."""


@attrs.frozen(kw_only=True)
class RecordingPart:
    """What a recording gained since the part before."""

    source: Source | None = None
    cars: tuple[RecordedCar, ...] = ()
    laps: tuple[RecordedLap, ...] = ()
    notes: tuple[Note, ...] = ()
    rewound_to_ms: int | None = None
    keys: tuple[str, ...] = ()
    counts: tuple[int, ...] = ()
    """How many samples each of `keys` has here."""
    columns: tuple[PackedColumn, ...] = ()
    values: bytes = b""
    """The columns one after another, each split into byte planes, and compressed by zstd."""


SAMPLE_TOPICS: Topics[RecordingPart] = Topics({"race.recording-part.v1": RecordingPart})


def packed(recording: Recording) -> Iterator[tuple[str, bytes]]:
    """Yield the topic and body of each record. A small recording takes one."""
    groups = list(_groups(recording.samples))
    items = max(len(recording.laps), len(recording.notes), 1)
    for number in range(max(len(groups), -(-items // _PART_ITEMS))):
        some = slice(number * _PART_ITEMS, (number + 1) * _PART_ITEMS)
        part = _with_samples(groups[number]) if number < len(groups) else RecordingPart()
        part = attrs.evolve(part, laps=recording.laps[some], notes=recording.notes[some])
        if not number:
            rewound = recording.rewound_to_ms
            part = attrs.evolve(
                part, source=recording.source, cars=recording.cars, rewound_to_ms=rewound
            )
        yield SAMPLE_TOPICS.encode(part)


def unpacked(records: Iterable[Record]) -> Recording:
    """Return the whole recording in a stream. Raises `BadInputError` if it is malformed."""

    def parts() -> Iterator[Recording]:
        total = 0
        for record in records:
            part = SAMPLE_TOPICS.decode(record.topic, record.body)
            if (total := total + sum(part.counts)) > MAX_SAMPLES:
                raise BadInputError(f"a recording can have at most {MAX_SAMPLES:,} samples")
            yield part_as_recording(part)

    recording = Recording.joined(parts())
    ends_ms = [int(one.time_ms[end]) for one in _filled(recording.samples) for end in (0, -1)]
    if len(recording.cars) > MAX_RECORDED_CARS:
        raise BadInputError(f"a recording can have at most {MAX_RECORDED_CARS} cars")
    if ends_ms and max(ends_ms) - min(ends_ms) > MAX_SPAN_MS:
        raise BadInputError(f"a recording can last at most {MAX_SPAN_MS // 3_600_000} hours")
    require_valid(recording.known_source.accuracy, "the recording's accuracy")
    return recording


def part_as_recording(part: RecordingPart) -> Recording:
    """Unpack one part's samples."""
    columns = _columns_in(part)
    time_ms, samples = columns.pop(_TIME, np.zeros(0, np.int64)), {}
    for key, (first, end) in zip(part.keys, pairwise([0, *accumulate(part.counts)]), strict=True):
        own = {name: column[first:end] for name, column in columns.items()}
        given = {name: column for name, column in own.items() if (column != ABSENT).any()}
        if not {"x_mm", "y_mm"} <= given.keys():
            raise _malformed()
        samples[key] = Samples(time_ms[first:end], given)
    facts = {name: getattr(part, name) for name in ("source", "cars", "laps", "notes")}
    return Recording(samples=samples, rewound_to_ms=part.rewound_to_ms, **facts)


def _filled(samples: Mapping[str, Samples]) -> list[Samples]:
    return [one for one in samples.values() if len(one.time_ms)]


def _groups(samples: Mapping[str, Samples]) -> Iterator[dict[str, Samples]]:
    """Share the samples among parts, car by car."""
    group, room = dict[str, Samples](), _PART_SAMPLES
    for key, own in samples.items():
        done = 0
        while done < len(own.time_ms):
            group[key] = own.where(slice(done, done + room))
            done, room = done + room, room - len(group[key].time_ms)
            if not room:
                yield group
                group, room = {}, _PART_SAMPLES
    if group:
        yield group


def _with_samples(group: Mapping[str, Samples]) -> RecordingPart:
    cars = list(group.values())
    columns = {_TIME: np.concatenate([car.time_ms for car in cars])}
    for name in (name for name in SAMPLE_CHANNELS if any(name in car.channels for car in cars)):
        own = [car.channels.get(name, np.full(len(car.time_ms), ABSENT)) for car in cars]
        columns[name] = np.concatenate(own)
    layout, planes = zip(*(_packed_column(*column) for column in columns.items()), strict=True)
    return RecordingPart(
        keys=tuple(group),
        counts=tuple(len(car.time_ms) for car in cars),
        columns=layout,
        values=zstandard.compress(b"".join(planes), 6),
    )


def _packed_column(name: str, values: Whole) -> tuple[PackedColumn, bytes]:
    step = int(np.gcd.reduce(values)) or 1
    changes = np.diff(values.astype(np.int64) // step, prepend=0)
    second = np.diff(changes, prepend=0)
    smooth = np.median(abs(second)) < np.median(abs(changes))
    chosen = second if smooth else changes
    zigzag = ((chosen << 1) ^ (chosen >> 63)).astype("<u8")
    width = (int(zigzag.max()).bit_length() + 7) // 8
    planes = zigzag.view(np.uint8).reshape(-1, 8)[:, :width].T
    return PackedColumn(name, step, 2 if smooth else 1, width), planes.tobytes()


def _columns_in(part: RecordingPart) -> dict[str, Whole]:
    count, names = sum(part.counts), [column.name for column in part.columns]
    if unknown := set(names) - {_TIME, *SAMPLE_CHANNELS}:
        raise UnknownVersionError.naming(f"the channel {min(unknown)[:40]!r}")
    if not (part.keys or part.counts):
        return {}
    shaped = len(part.keys) == len(part.counts) and min(part.counts) > 0 and _TIME in names
    sized = all(0 <= one.width <= 8 and one.differences in (1, 2) for one in part.columns)
    if not (shaped and sized and count <= _PART_SAMPLES and len(set(names)) == len(names)):
        raise _malformed()
    planes = _decompressed(part.values, count * sum(one.width for one in part.columns))
    found, at = {}, 0
    for column in part.columns:
        wide = np.zeros((count, 8), np.uint8)
        wide[:, : column.width] = planes[at : at + count * column.width].reshape(-1, count).T
        zigzag, at = wide.view("<u8")[:, 0], at + count * column.width
        values = (zigzag >> 1).astype(np.int64) ^ -(zigzag & 1).astype(np.int64)
        for _ in range(column.differences):
            values = np.cumsum(values)
        values = found[column.name] = values * column.step
        limit = _LATEST_MS if column.name == _TIME else -ABSENT
        if not -limit <= values.min() <= values.max() < limit:
            raise _malformed()
    return found


def _decompressed(values: bytes, size: int) -> "np.typing.NDArray[np.uint8]":
    try:
        if zstandard.frame_content_size(values) == size:
            return np.frombuffer(zstandard.decompress(values), np.uint8)
    except zstandard.ZstdError:
        pass
    raise _malformed()


def _malformed() -> BadInputError:
    return BadInputError("a part of the recording is malformed")
