"""Routes that say who is calling, and let an admin manage tokens."""

from racereferee.answers.access import HolderRow, IssuedToken, TokenRow
from racereferee.api.tokens import Role
from racereferee.service import bodies
from racereferee.service.answers import Json, RevokedTokens
from racereferee.service.context import Caller, Served
from racereferee.service.guard import router_for

drivers = router_for(Role.DRIVER, "access")
admins = router_for(Role.ADMIN, "access")


@drivers.get("/me")
def me(caller: Caller) -> Json[HolderRow]:
    return {"name": caller.name, "role": caller.role}


@admins.get("/tokens")
def list_tokens(served: Served) -> Json[list[TokenRow]]:
    return served.tokens.all()


@admins.post("/tokens")
def new_token(served: Served, body: bodies.NewToken) -> Json[IssuedToken]:
    return served.tokens.new(body.name, body.role)


@admins.delete("/tokens/{id_or_name}")
def revoke_token(served: Served, id_or_name: bodies.Name) -> Json[RevokedTokens]:
    return {"revoked": served.tokens.revoke(id_or_name)}
