"""A made-up race as each game would send it, a bad network, and packet captures."""

import math
import random
import struct
from functools import cache
from typing import NamedTuple

from racereferee.replay.telemetry.recording import Recording

EPOCH_MS = 1_780_000_000_000


class Pose(NamedTuple):
    """Seen from above, with y a quarter turn anticlockwise from x."""

    x: float
    y: float
    heading: float
    speed: float


class Race(NamedTuple):
    """Cars that lap a circle anticlockwise, each in its own lane. The last on the grid wins."""

    cars: int = 4
    laps: int = 3
    start_ms: int = 2000
    radius_m: int = 60

    def name(self, car):
        return f"Zoë {car}"

    def top_speed(self, car):
        return 40 + 3 * car / self.cars

    def distance_m(self, car, ms):
        time_s = max(ms - self.start_ms, 0) / 1000
        return self.top_speed(car) * (time_s + 2 * math.expm1(-time_s / 2)) - 5 - car

    def pose(self, car, ms):
        angle, radius = self.distance_m(car, ms) / self.radius_m, self.radius_m + 3 * (car % 4) - 4
        speed = -self.top_speed(car) * math.expm1(-max(ms - self.start_ms, 0) / 2000)
        x, y = radius * math.cos(angle), radius * math.sin(angle)
        return Pose(x, y, angle + math.pi / 2, speed * radius / self.radius_m)

    def end_ms(self, car, lap):
        return _end_ms(self, car, lap)

    def lap_ms(self, car, lap):
        return self.end_ms(car, lap) - self.end_ms(car, lap - 1)

    def done(self, car, ms):
        return min(max(int(self.distance_m(car, ms) // (math.tau * self.radius_m)), 0), self.laps)

    def order(self, ms):
        def rank(car):
            return min(self.end_ms(car, self.laps), ms), -self.distance_m(car, ms)

        return sorted(range(self.cars), key=rank)

    @property
    def over_ms(self):
        return self.end_ms(0, self.laps) + 1000


@cache
def _end_ms(race, car, lap):
    low, high, line_m = race.start_ms, 10**8, lap * math.tau * race.radius_m
    while lap and low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if race.distance_m(car, middle) >= line_m else (middle + 1, high)
    return low


def badly_delivered(packets, seed=1, lost=0.05):
    """Lose some of the (time, datagram) pairs, and repeat or delay as many again."""
    chance, arrivals = random.Random(seed), []
    for ms, datagram in packets:
        if (luck := chance.random()) >= lost:
            delays = (0, 120) if luck < 1.5 * lost else (120,) if luck < 2 * lost else (0,)
            arrivals += [(ms + delay, datagram) for delay in delays]
    return sorted(arrivals, key=lambda arrival: arrival[0])


def sessions_of(decoder, packets, take_every=50):
    """Return the recording of each session that a decoder finds, and whether it ended."""
    sessions, unended, ms = [], {}, 0

    def take(now_ms):
        for key, part, ended in decoder.take(EPOCH_MS + now_ms):
            if key not in unended:
                sessions.append(unended.setdefault(key, [[], False]))
            unended[key][0] += [part] if part else []
            if ended:
                unended.pop(key)[1] = True

    for count, (ms, datagram) in enumerate(packets, start=1):
        decoder.feed(datagram, EPOCH_MS + ms)
        if count % take_every == 0:
            take(ms)
    take(ms + 20_000)
    return [(Recording.joined(parts), ended) for parts, ended in sessions]


class F1Game:
    """Writes the packets of an EA F1 game."""

    def __init__(self, race, year=2025, session_id=7, session_type=None, online=False):
        self.race, self.year, self.session_id, self.online = race, year, session_id, online
        self.session_type = session_type or (10 if year == 2023 else 15)
        self.frame = 0

    def packet(self, kind, ms, body):
        header = (self.year, self.year % 100, 1, 0, 1, kind, self.session_id, ms / 1000)
        return struct.pack("<H5BQfIIBB", *header, self.frame, self.frame, 0, 255) + body

    def _cars(self, size, record):
        return b"".join(record(car).ljust(size, b"\0") for car in range(self.race.cars)).ljust(
            22 * size, b"\0"
        )

    def motion(self, ms):
        def record(car):
            x, y, heading, speed = self.race.pose(car, ms)
            east, south = math.cos(heading), -math.sin(heading)
            axes = (round(32767 * part) for part in (east, 0, south, -south, 0, east))
            return struct.pack("<6f6h", x, 3, -y, speed * east, 0, speed * south, *axes)

        return self.packet(0, ms, self._cars(60, record))

    def session(self, ms, safety_car=0):
        body = struct.pack("<BbbBHBbB", 0, 30, 20, self.race.laps, 377, self.session_type, 11, 0)
        body += bytes(10 + 21 * 5) + bytes([safety_car, self.online])
        return self.packet(1, ms, body.ljust((644 if self.year == 2023 else 753) - 29, b"\0"))

    def lap_data(self, ms):
        race, order = self.race, self.race.order(ms)

        def record(car):
            done = race.done(car, ms)
            lap = min(done + 1, race.laps)
            times = (race.lap_ms(car, done) if done else 0, max(ms - race.end_ms(car, lap - 1), 0))
            standing = (order.index(car) + 1, lap, *bytes(9), car + 1, 4, 2 + (done == race.laps))
            return (
                struct.pack("<II", *times)
                + bytes(22 if self.year == 2023 else 24)
                + bytes(standing)
            )

        return self.packet(2, ms, self._cars(50 if self.year == 2023 else 57, record) + b"\xff\xff")

    def event(self, ms, code, details=b""):
        return self.packet(3, ms, code + bytes(details).ljust(12, b"\0"))

    def participants(self, ms):
        def record(car):
            return bytes([0, 255, car, car % 10, 0, 10 + car, 1]) + self.race.name(car).encode()

        size = {2023: 58, 2024: 60, 2025: 57}[self.year]
        return self.packet(4, ms, bytes([self.race.cars]) + self._cars(size, record))

    def telemetry(self, ms):
        record = struct.pack("<HfffBbH", 150, 0.75, -0.25, 0.125, 0, 4, 11_000)
        return self.packet(6, ms, self._cars(60, lambda car: record) + bytes(3))

    def classification(self, ms):
        def record(car):
            return bytes([self.race.order(ms).index(car) + 1, self.race.laps, car + 1, 0, 0, 3])

        size = 46 if self.year == 2025 else 45
        return self.packet(8, ms, bytes([self.race.cars]) + self._cars(size, record))

    def history(self, ms, car):
        done = self.race.done(car, ms)
        times = [self.race.lap_ms(car, lap + 1) for lap in range(min(done, 100))]
        laps = b"".join(
            struct.pack("<IHBHBHBB", t, 2000, 0, 3000, 0, *divmod(t - 5000, 60_000)[::-1], 15)
            for t in times
        )
        return self.packet(11, ms, bytes([car, done + 1, 1, 0, 0, 0, 0]) + laps.ljust(1424, b"\0"))

    def opening(self):
        return []

    def driving(self, from_ms, to_ms, hz=20):
        """Yield the time and the datagram of each packet in a stretch of the race."""
        for step in range(math.ceil(from_ms * hz / 1000), math.ceil(to_ms * hz / 1000)):
            ms = step * 1000 // hz
            self.frame += 1
            packets = [self.session(ms)] if step % (hz // 2) == 0 else []
            packets += [self.participants(ms)] if step % (5 * hz) == 0 else []
            packets += [self.event(ms, b"LGOT")] if ms == self.race.start_ms else []
            packets += [self.lap_data(ms), self.motion(ms), self.telemetry(ms)]
            if (turn := step * 20 / hz).is_integer():
                packets.append(self.history(ms, int(turn) % self.race.cars))
            yield from ((ms, packet) for packet in packets)

    def ending(self):
        ms = self.race.over_ms
        histories = [self.history(ms, car) for car in range(self.race.cars)]
        return [(ms, one) for one in (self.event(ms, b"SEND"), self.classification(ms), *histories)]

    def whole_race(self, hz=20):
        return [*self.driving(0, self.race.over_ms, hz), *self.ending()]


def _wide(text):
    return bytes([len(text)]) + text.encode("utf-32-le")


def _narrow(text, length="B"):
    return struct.pack(f"<{length}", len(text.encode())) + text.encode()


class AcServer:
    """Writes the packets of an Assetto Corsa server, and answers a plug-in's requests."""

    def __init__(self, race, index=2, session_type=3):
        self.race, self.index, self.session_type = race, index, session_type
        self.interval_ms = None

    def session(self, ms, kind=59):
        names = _wide("Night") + _narrow("ks_vallelunga") + _narrow("club") + _narrow("Race")
        lengths = struct.pack("<B3HBB", self.session_type, 0, self.race.laps, 2, 20, 30)
        elapsed = struct.pack("<i", ms - self.race.start_ms)
        return (
            bytes([kind, 4, self.index, self.index, 3]) + names + lengths + _narrow("sun") + elapsed
        )

    def connection(self, slot, name, kind=51):
        car = _narrow("mx5") + _narrow("red")
        return bytes([kind]) + _wide(name) + _wide(f"id of {name}") + bytes([slot]) + car

    def car_info(self, slot):
        name = self.race.name(slot)
        return bytes([54, slot, 1]) + b"".join(
            map(_wide, ("mx5", "red", name, "", f"id of {name}"))
        )

    def update(self, ms, car):
        x, y, heading, speed = self.race.pose(car, ms)
        velocity = (speed * math.cos(heading), 0, -speed * math.sin(heading))
        return struct.pack("<BB6fBHf", 53, car, x, 3, -y, *velocity, 5, 7000, 0.5)

    def lap(self, ms, car):
        race = self.race
        packet = struct.pack("<BBIBB", 73, car, race.lap_ms(car, race.done(car, ms)), 0, race.cars)
        for one in race.order(ms):
            done = race.done(one, ms)
            total_ms = race.end_ms(one, done) - race.start_ms
            packet += struct.pack("<BIHB", one, total_ms, done, done == race.laps)
        return packet + struct.pack("<f", 1)

    def collision(self, speed_kph, *cars):
        return bytes([130, 12 - len(cars), *cars]) + struct.pack("<7f", speed_kph, *range(6))

    def answers(self, ms, request):
        if request[0] == 200:
            (self.interval_ms,) = struct.unpack("<xH", request)
        if request == b"\xcc\xff\xff":
            return [self.session(ms)]
        return [self.car_info(request[1])] if request[0] == 201 else []

    def opening(self):
        joins = [self.connection(car, self.race.name(car)) for car in range(self.race.cars)]
        return [(0, packet) for packet in (*joins, self.session(0, kind=50))]

    def driving(self, from_ms, to_ms, hz=20):
        for ms in range(from_ms, to_ms, 1000 // hz):
            for car in range(self.race.cars):
                yield ms, self.update(ms, car)
                if self.race.done(car, ms) > self.race.done(car, ms - 1000 // hz):
                    yield ms, self.lap(ms, car)

    def ending(self):
        return [(self.race.over_ms, bytes([55]) + _wide("results/race.json"))]

    def whole_race(self, hz=20):
        return [*self.opening(), *self.driving(0, self.race.over_ms, hz), *self.ending()]


class AccGame:
    """Writes the packets of Competizione, and answers a client's requests."""

    PASSWORD = "pässword"

    def __init__(self, race, index=2, session_type=10, yaw=lambda heading: -heading - math.pi / 2):
        self.race, self.index, self.session_type, self.yaw = race, index, session_type, yaw
        self.registered = False

    def _lap(self, ms, car=0):
        splits = [] if ms is None or ms < 6000 else [2000, 3000, ms - 5000]
        time_ms = 2**31 - 1 if ms is None else ms
        layout = f"<iHHB{len(splits)}i4B"
        return struct.pack(layout, time_ms, 1001 + car, 0, len(splits), *splits, 0, 1, 0, 0)

    def tick(self, ms, phase=None):
        since_ms = ms - self.race.start_ms
        phase = phase or (4 if since_ms < 0 else 5)
        session = (0, self.index, self.session_type, phase, max(since_ms, -1), 9e5, 1001)
        cameras = b"".join(_narrow(text, "H") for text in ("Drivable", "Chase", "Basic HUD"))
        weather = struct.pack("<Bf5B", 0, 5e4, 20, 30, 0, 0, 0)
        return struct.pack("<BHHBBffi", 2, *session) + cameras + weather + self._lap(None)

    def update(self, ms, car):
        race, (x, y, heading, speed) = self.race, self.race.pose(car, ms)
        done, place = race.done(car, ms), race.order(ms).index(car) + 1
        pose = (x, -y, math.remainder(self.yaw(heading), math.tau), 1, round(3.6 * speed))
        fields = (3, 1001 + car, 0, 1, 6, *pose, place, place, place, 0.5, done, 0)
        last = self._lap(race.lap_ms(car, done) if done else None, car)
        current = self._lap(max(ms - race.end_ms(car, done), 0), car)
        return struct.pack("<BHHBB3fB4HfHi", *fields) + last + last + current

    def entry_list(self, cars):
        return struct.pack(f"<BiH{len(cars)}H", 4, 9, len(cars), *(1001 + car for car in cars))

    def entry(self, car):
        names = b"".join(_narrow(text, "H") for text in (*self.race.name(car).split(), "ZOE"))
        details = struct.pack("<iBBHB", 10 + car, 0, 0, 3, 1) + names + struct.pack("<BH", 1, 3)
        return struct.pack("<BHB", 6, 1001 + car, 22) + _narrow("Blue", "H") + details

    def track(self):
        return (
            struct.pack("<Bi", 5, 9) + _narrow("Zolder", "H") + struct.pack("<iiBB", 3, 377, 0, 0)
        )

    def event(self, kind, text, car):
        return bytes([7, kind]) + _narrow(text, "H") + struct.pack("<ii", 1234, 1001 + car)

    def answers(self, ms, request):
        if request[:2] == b"\1\4":
            self.registered = _narrow(self.PASSWORD, "H") in request
            error = _narrow("" if self.registered else "Password incorrect", "H")
            return [struct.pack("<BiBB", 1, 9, self.registered, 0) + error]
        if request == struct.pack("<Bi", 10, 9):
            cars = range(self.race.cars)
            return [self.entry_list(cars), *map(self.entry, cars)]
        return [self.track()] if request == struct.pack("<Bi", 11, 9) else []

    def opening(self):
        requests = (struct.pack("<Bi", kind, 9) for kind in (10, 11))
        return [(0, packet) for request in requests for packet in self.answers(0, request)]

    def driving(self, from_ms, to_ms, hz=20):
        for ms in range(from_ms, to_ms, 1000 // hz):
            yield ms, self.tick(ms)
            yield from ((ms, self.update(ms, car)) for car in range(self.race.cars))

    def ending(self):
        times = range(self.race.over_ms, self.race.over_ms + 200, 50)
        return [(ms, self.tick(ms, phase=7)) for ms in times]

    def whole_race(self, hz=20):
        return [*self.opening(), *self.driving(0, self.race.over_ms, hz), *self.ending()]


LINK_HEADERS = {
    "ethernet": (1, lambda v6: bytes(12) + (b"\x86\xdd" if v6 else b"\x08\x00")),
    "vlan": (1, lambda v6: bytes(12) + b"\x81\x00\x00\x05" + (b"\x86\xdd" if v6 else b"\x08\x00")),
    "cooked": (113, lambda v6: struct.pack(">HHH8xH", 0, 772, 6, 0x86DD if v6 else 0x800)),
    "cooked 2": (276, lambda v6: struct.pack(">H2xIHBB8x", 0x86DD if v6 else 0x800, 1, 772, 0, 6)),
    "loopback": (0, lambda v6: struct.pack("<I", 24 if v6 else 2)),
    "raw": (101, lambda v6: b""),
}


def capture_of(packets, link="ethernet", *, v6=False, pcapng=False):
    """Return a capture file of (time, datagram) pairs."""
    link_type, link_header = LINK_HEADERS[link]

    def frame(datagram):
        udp = struct.pack(">4H", 50_000, 20_777, 8 + len(datagram), 0) + datagram
        if v6:
            ip = struct.pack(">IHBB", 6 << 28, len(udp), 17, 64) + 2 * (bytes(15) + b"\1")
        else:
            ip = struct.pack(">BxH4xBB2x", 0x45, 20 + len(udp), 64, 17) + 2 * bytes([127, 0, 0, 1])
        return link_header(v6) + ip + udp

    def block(kind, body):
        length = struct.pack("<I", 12 + len(body) + -len(body) % 4)
        return struct.pack("<I", kind) + length + body + bytes(-len(body) % 4) + length

    def record(ms, data):
        time_us = 1000 * (EPOCH_MS + ms)
        stamp = divmod(time_us, 2**32 if pcapng else 10**6)
        body = struct.pack("<4I", *stamp, len(data), len(data)) + data
        return block(6, bytes(4) + body) if pcapng else body

    if pcapng:
        start = block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1))
        start += block(1, struct.pack("<H2xI", link_type, 0))
    else:
        start = struct.pack("<IHH8xII", 0xA1B2C3D4, 2, 4, 262_144, link_type)
    return start + b"".join(record(ms, frame(datagram)) for ms, datagram in packets)


def f1_23_sample_as_pcap(shared_data):
    """Return the real F1 23 start as a capture, with its recorder's changes undone.

    That recorder wrote an id before each packet, dropped the last bytes of some, and multiplied
    the pedals and the steering by 100.
    """
    data = (shared_data / "recordings/f1-23-udp-race-start/test_recording.bin").read_bytes()
    sizes = {0: (1349, 0), 2: (1129, 2), 6: (1349, 3), 7: (1239, 0), 10: (953, 0)}
    packets, at = [], 0
    while at < len(data):
        size, dropped = sizes[data[at]]
        packet = bytearray(data[at + 1 : at + 1 + size] + bytes(dropped))
        for pedals in range(31, 1349, 60) if data[at] == 6 else ():
            values = struct.unpack_from("<3f", packet, pedals)
            struct.pack_into("<3f", packet, pedals, *(value / 100 for value in values))
        packets.append((round(1000 * struct.unpack_from("<f", packet, 15)[0]), bytes(packet)))
        at += 1 + size
    return capture_of(packets)
