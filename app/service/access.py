"""Who is calling, and an admin's keeping of tokens."""

import attrs

from racereferee.api.tokens import Role
from racereferee.races.reports import Row
from racereferee.service import bodies
from racereferee.service.context import Caller, Served
from racereferee.service.guard import router_for

drivers = router_for(Role.DRIVER, "access")
admins = router_for(Role.ADMIN, "access")


@drivers.get("/me")
def me(caller: Caller) -> Row:
    return attrs.asdict(caller)


@admins.get("/tokens")
def list_tokens(served: Served) -> list[Row]:
    return served.tokens.all()


@admins.post("/tokens")
def new_token(served: Served, body: bodies.NewToken) -> Row:
    return served.tokens.new(body.name, body.role)


@admins.delete("/tokens/{id_or_name}")
def revoke_token(served: Served, id_or_name: bodies.Name) -> Row:
    return {"revoked": served.tokens.revoke(id_or_name)}
