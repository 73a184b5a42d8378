"""A real service on loopback, with a token for each role."""

import csv
import io
import sys
from contextlib import contextmanager

import attrs
import httpx
import pytest

from racereferee import Referee
from racereferee.live.pace import in_step
from racereferee.service.limits import Limits

REFEREE = [sys.executable, "-c", "import sys, racereferee.cli as cli; sys.exit(cli.main())"]
NAMES = {"driver": "Bruno Sá", "steward": "Sam Steward", "admin": "Ann Admin"}
UNHURRIED = Limits(messages_per_s=1e6, writes_per_s=1e6, requests_per_s=1e6)
"""A test's clock runs faster than any real client's."""


@attrs.frozen
class Hosted:
    referee: Referee
    service: object
    tokens: dict
    client: httpx.Client

    def call(self, role, method, path, **options):
        """`role` may also be a token, or None for none."""
        token = self.tokens.get(role, role)
        headers = {"Authorization": f"Bearer {token}"} if role else {}
        headers |= options.pop("headers", {})
        return self.client.request(method, f"/api{path}", headers=headers, **options)

    def ok(self, role, method, path, **options):
        answer = self.call(role, method, path, **options)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def token_for(self, name, role="driver"):
        return self.referee.tokens.new(name, role)["token"]

    def socket_url(self, lobby, part):
        return f"{self.service.url.replace('http', 'ws')}/api/lobbies/{lobby}/{part}"


@contextmanager
def served(folder, *, limits=UNHURRIED, new_pace=lambda: in_step, **options):
    referee = Referee(folder / "league.db")
    tokens = {role: referee.tokens.new(name, role)["token"] for role, name in NAMES.items()}
    with (
        referee.service(limits=limits, new_pace=new_pace, **options) as service,
        httpx.Client(base_url=service.url, timeout=300, trust_env=False) as client,
    ):
        yield Hosted(referee, service, tokens, client)


@pytest.fixture
def hosted(tmp_path):
    with served(tmp_path) as running:
        yield running


def inputs_of(referee, race, driver):
    table = io.StringIO()
    referee.write_inputs(race, table)
    rows = csv.DictReader(io.StringIO(table.getvalue()))
    return [
        (float(row["throttle"]), float(row["brake"])) for row in rows if row["driver"] == driver
    ]
