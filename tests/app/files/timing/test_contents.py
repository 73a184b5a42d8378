import json

from racereferee.domain.race.timesheet import Session
from racereferee.files.timing.kinds import read_timesheet, sessions_in


def listed(content):
    """Return each session's name, kind and number of cars, once it has been read back by name."""
    found = sessions_in(content, "file")
    for one in found:
        sheet = read_timesheet(content, "file", one.name.casefold())
        assert (sheet.session, sheet.track, len(sheet.cars)) == one[1:]
    return [(one.name, one.session, one.cars) for one in found]


def test_a_table_holds_one_session_with_no_name():
    assert listed(b"driver,lap,time\nAda,1,60\nBo,1,61\n") == [("", Session.RACE, 2)]


def test_iracing_sessions_with_results_are_listed_in_the_files_order():
    sessions = [("PRACTICE", 0), ("QUALIFY", 1), ("HEAT", 2), ("HEAT", 3), ("FEATURE", 4)]
    results = [
        {
            "simsession_number": cars - 4,
            "simsession_name": name,
            "results": [{"display_name": f"Driver {at}"} for at in range(cars)],
        }
        for name, cars in sessions
    ]
    content = json.dumps({"session_results": results, "track": {"track_name": "Spa"}}).encode()
    assert listed(content) == [
        ("QUALIFY", Session.QUALIFYING, 1),
        ("HEAT 3", Session.RACE, 2),
        ("HEAT", Session.RACE, 3),
        ("FEATURE", Session.RACE, 4),
    ]


def test_rfactor_sessions_with_results_are_listed_in_the_files_order():
    driver = "<Driver><Name>Ada</Name></Driver>"
    content = (
        "<rFactorXML><RaceResults><TrackVenue>Spa</TrackVenue><Warmup><Laps>0</Laps></Warmup>"
        f"<Qualify>{driver}</Qualify><Race>{driver * 2}</Race><Race>{driver * 3}</Race>"
        "</RaceResults></rFactorXML>"
    )
    assert listed(content.encode()) == [
        ("Qualify", Session.QUALIFYING, 1),
        ("Race", Session.RACE, 2),
        ("Race 2", Session.RACE, 3),
    ]
