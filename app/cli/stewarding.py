"""The commands that record a decision, from `protest` to `void`."""

from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

from racereferee.cli.commands import Answer, Commands, Referee
from racereferee.cli.options import DRIVER_HELP, RaceId, argument, flag
from racereferee.cli.output import Data, print_lines
from racereferee.cli.tables import Table, left, right
from racereferee.domain.errors import BadInputError

if TYPE_CHECKING:
    from racereferee.stewarding.receipts import Receipt

app = Commands()

Incident = Annotated[int | None, flag("--incident ID", "As `incidents` lists it.")]
Case = Annotated[str, argument("PROTEST_OR_APPEAL", "Such as P1 or A1.")]
Review = Annotated[bool, flag("--review", "Change results that are already final.")]


class _Penalties(TypedDict, total=False):
    """A flag for each kind of penalty. The keys are the kinds."""

    time: Annotated[str | None, flag("--time SECONDS", "Add this to the driver's time.")]
    places: Annotated[int, flag("--places N", "Drop the driver this many places.")]
    laps: Annotated[int, flag("--laps N", "Take this many laps away.")]
    deleted_lap: Annotated[int, flag("--delete-lap LAP", "Delete this lap's time.")]
    score: Annotated[int, flag("--score N", "Take this off the score.")]
    drive_through: Annotated[bool, flag("--drive-through", "After the race it becomes time.")]
    stop_go: Annotated[bool, flag("--stop-go", "After the race it becomes time.")]
    dsq: Annotated[bool, flag("--disqualify", "Disqualify the driver.")]
    warning: Annotated[bool, flag("--warning", "A warning, for the record.")]
    championship_points: Annotated[int, flag("--championship-points N", "Deduct in the season.")]
    licence_points: Annotated[int, flag("--licence-points N", "Add to the driver's licence.")]
    grid_drop: Annotated[int, flag("--grid-drop N", "Places back on the next grid.")]
    qualifying_ban: Annotated[int, flag("--qualifying-ban ROUNDS", "A ban from qualifying.")]
    race_ban: Annotated[int, flag("--ban ROUNDS", "A ban from racing.")]
    result_at_lap: Annotated[
        int, flag("--result-at-lap LAP", "Take the whole race's result at this lap.")
    ]
    time_credit: Annotated[str | None, flag("--time-credit SECONDS", "Take this off the time.")]
    bonus_points: Annotated[int, flag("--bonus-points N", "Add in the season.")]
    season_ban: Annotated[bool, flag("--season-ban", "A ban for the rest of the season.")]


class _Outcome(TypedDict):
    no_action: Annotated[
        bool, flag("--no-action --lift", "No penalty. On appeal, lift the old one.")
    ]
    uphold: Annotated[bool, flag("--uphold", "Dismiss an appeal: the ruling stands.")]
    driver: Annotated[
        str | None, flag("--driver NAME", f"Whom to penalise, if not the accused. {DRIVER_HELP}")
    ]


class _Decision(TypedDict):
    by: Annotated[str, flag("--by NAME", "Who files or decides. Required.")]
    reason: Annotated[str, flag("--reason TEXT", "Why. Required.")]
    request: Annotated[str, flag("--request-id ID", "A retry with this id is applied once.")]


class _Protest(_Decision, total=False):
    incident: Incident
    lap: Annotated[int, flag("--lap N", "The lap, if no incident fits.")]
    links: Annotated[list[str], flag("--link URL", "Stored, never fetched. Repeats.")]
    received: Annotated[
        str | None, flag("--received TIME", "When it came, if not now: 2030-05-17 21:30.")
    ]
    accepted_by: Annotated[str, flag("--accepted-by NAME", "Who lets a late protest in.")]
    accepted_because: Annotated[str, flag("--accepted-because TEXT", "Why they let it in.")]


class _Previewable(_Decision):
    preview: Annotated[
        bool, flag("--preview", "Show the result before and after, and record nothing.")
    ]


class _Ruling(_Previewable, total=False):
    offence: Annotated[str, flag("--offence NAME", "One of the season's, with its usual penalty.")]
    rule: Annotated[str, flag("--rule TEXT", "The rule that was applied.")]
    evidence: Annotated[
        str | None, flag("--evidence DIGEST", "By default, what `evidence` last showed.")
    ]


@app.add()
def protest(
    referee: Referee,
    race: RaceId,
    against: Annotated[str, flag("--against DRIVER", f"The accused. {DRIVER_HELP}")],
    flags: _Protest,
) -> Answer:
    """File a protest. --by is who protests, and --reason the complaint."""
    return _answer(referee.stewards(race).protest(against, **flags))


@app.add()
def rule(
    referee: Referee, race: RaceId, case: Case, outcome: _Outcome, given: _Penalties, flags: _Ruling
) -> Answer:
    """Decide a protest or an appeal. On appeal, the new ruling replaces the old."""
    return _answer(referee.stewards(race).rule(case, **_proposed(given, outcome, flags)))


@app.add()
def vote(
    referee: Referee, race: RaceId, case: Case, outcome: _Outcome, given: _Penalties, flags: _Ruling
) -> Answer:
    """Vote on a case in private. When a quorum agrees, the ruling is made with the last reason."""
    return _private(referee.stewards(race).vote(case, **_proposed(given, outcome, flags)), case)


@app.add()
def comment(referee: Referee, race: RaceId, case: Case, flags: _Decision) -> Answer:
    """Say something about a case that only stewards can read. --reason is the comment."""
    return _private(referee.stewards(race).comment(case, **flags), case)


@app.add()
def penalty(
    referee: Referee,
    race: RaceId,
    given: _Penalties,
    flags: _Ruling,
    driver: Annotated[str | None, argument("DRIVER", DRIVER_HELP)] = None,
    incident: Incident = None,
    review: Review = False,
) -> Answer:
    """Give penalties without a protest. They add up, and each can be revoked alone."""
    stewards, penalties = referee.stewards(race), _amounts(given)
    _sign_preview(flags)
    return _answer(stewards.penalty(driver, penalties, incident=incident, review=review, **flags))


@app.add()
def appeal(
    referee: Referee,
    race: RaceId,
    ruling: Annotated[str, argument("RULING", "Such as R1.")],
    flags: _Decision,
) -> Answer:
    """Appeal against a ruling, even after the results are final. `rule` decides it."""
    return _answer(referee.stewards(race).appeal(ruling, **flags))


@app.add()
def statement(referee: Referee, race: RaceId, case: Case, flags: _Decision) -> Answer:
    """Give a party's side of an open case. --reason is the statement."""
    return _answer(referee.stewards(race).statement(case, **flags))


@app.add()
def withdraw(referee: Referee, race: RaceId, case: Case, flags: _Decision) -> Answer:
    """Withdraw your own protest or appeal."""
    return _answer(referee.stewards(race).withdraw(case, **flags))


@app.add()
def revoke(
    referee: Referee,
    race: RaceId,
    penalty: Annotated[str, argument("PENALTY", "As `penalties` lists it.")],
    flags: _Previewable,
    review: Review = False,
) -> Answer:
    """Lift a penalty. It stays on the record."""
    _sign_preview(flags)
    return _answer(referee.stewards(race).revoke(penalty, review=review, **flags))


@app.add()
def finalize(referee: Referee, race: RaceId, flags: _Decision) -> Answer:
    """Make the results final. After that only an appeal or a review changes them."""
    return _answer(referee.stewards(race).finalize(**flags))


@app.add()
def void(referee: Referee, race: RaceId, flags: _Previewable) -> Answer:
    """Take a race that was entered by mistake out of standings and boards, permanently."""
    _sign_preview(flags)
    return _answer(referee.stewards(race).void(**flags))


def _proposed(given: _Penalties, outcome: _Outcome, flags: _Ruling) -> dict[str, Any]:
    """Return the arguments of a ruling or a vote on a case."""
    penalties, uphold = _amounts(given), outcome["uphold"]
    if outcome["no_action"] + uphold + bool(penalties or flags.get("offence")) != 1:
        raise BadInputError("give one of --no-action, --uphold, or penalties such as --time 5")
    _sign_preview(flags)
    return {"penalties": penalties, "driver": outcome.get("driver"), "uphold": uphold, **flags}


def _amounts(flags: Data) -> dict[str, int]:
    """Return the amount of each penalty that was given."""
    return {
        kind: _milliseconds(kind, value) if "time" in kind else 0 if value is True else value
        for kind, value in flags.items()
        if value is not False
    }


def _milliseconds(kind: str, seconds: str) -> int:
    try:
        time_ms = Decimal(seconds.strip().removesuffix("s").replace(",", ".")) * 1000
        if abs(time_ms) < 2**53 and time_ms == time_ms.to_integral_value():
            return int(time_ms)
    except ArithmeticError:
        pass
    raise BadInputError(
        f"--{kind.replace('_', '-')} takes seconds to the millisecond, such as 5 or 2.5, "
        f"not {seconds!r}"
    )


def _sign_preview(flags: _Previewable) -> None:
    """Fill in --by and --reason for a preview, which nobody has to sign."""
    if flags["preview"]:
        flags["by"], flags["reason"] = flags["by"] or "(preview)", flags["reason"] or "(preview)"


def _answer(receipt: "Receipt") -> Answer:
    from racereferee.stewarding.receipts import receipt_row

    data = dict(receipt_row(receipt))
    if receipt.id is None:
        return Answer(data, _print_preview)
    del data["before"], data["after"]
    return Answer(data, _print_recorded)


def _print_recorded(done: Data) -> None:
    from racereferee.stewarding.document import moves_in_words

    print_lines(f"Recorded {done['id']} as version {done['version']}: {done['what']}")
    if done["changes"]:
        print_lines(f"Places: {moves_in_words(done['changes'])}")


def _private(receipt: "Receipt", case: str) -> Answer:
    """Answer a vote or a comment. Only a vote that makes a ruling changes the race."""
    answer = _answer(receipt)
    if receipt.id != case.strip().upper():
        return answer
    return Answer(answer.data, f"Recorded for the stewards alone: {receipt.what}")


def _print_preview(preview: Data) -> None:
    before = {row["driver"]: row for row in preview["before"]}
    rows = [{**row, "old": before[row["driver"]]} for row in preview["after"]]
    columns = [
        right("Before", lambda row: row["old"]["position"]),
        right("After", "position"),
        left("Driver"),
        left("Was", lambda row: row["old"]["why"]),
        left("Would be", lambda row: "" if row["why"] == row["old"]["why"] else row["why"]),
    ]
    Table(columns, f"Preview, and nothing was recorded: {preview['what']}").print(rows)
