"""Races on paper: the aggregate fed with written observations, for rules that need no physics."""

from racereferee.domain.decisions.race import CloseTape, Enter, MoveTo, Register, decide
from racereferee.domain.observations import NO_CAR, Observation, Seen
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.state import evolve
from racereferee.domain.setup.race_setup import Entry
from racereferee.domain.setup.shipped_modes import CIRCUIT
from racereferee.domain.setup.shipped_tracks import shipped_track
from racereferee.domain.setup.shipped_vehicles import VEHICLES

NOON = "2030-01-01T12:00:00+00:00"
CLOSE_TAPE = CloseTape(600, bytes(8), bytes(32))


def entry(name, number=1):
    return Entry(name=name, number=number, vehicle=VEHICLES["gt"])


def registration(mode=CIRCUIT, online=False):
    return Register("Test", mode, shipped_track(mode.default_track), 1337, online)


def seen(kind, frame=0, car=NO_CAR, *, lap=1, time_ms=0, subject=0, amount=0, detail=0):
    return Observation(frame, kind, car, lap, time_ms, 0, subject, amount, detail)


class PaperRace:
    def __init__(self, *commands):
        self.race = None
        self.events = []
        self.do(*commands)

    def do(self, *commands):
        """Returns the new events."""
        before = len(self.events)
        for command in commands:
            for event in decide(self.race, command):
                self.race = evolve(self.race, event)
                self.events.append(event)
        return self.events[before:]


def counting_down(drivers="ABC", mode=CIRCUIT):
    entries = [Enter(entry(name, number)) for number, name in enumerate(drivers, start=1)]
    moves = MoveTo(Phase.STAGING, NOON), MoveTo(Phase.COUNTDOWN, NOON)
    return PaperRace(registration(mode), *entries, *moves)


def racing(drivers="ABC", mode=CIRCUIT):
    paper = counting_down(drivers, mode)
    paper.do(seen(Seen.RACE_STARTED))
    return paper
