"""`Referee`: everything that the commands do, for programs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from racereferee.api.parts import Api

if TYPE_CHECKING:
    from racereferee.service.limits import ServiceLimits
    from racereferee.service.server import Service


class Referee(Api):
    """The races in one store: a path or a PostgreSQL URL.

    The store is opened for each call, and only writing creates it. During long work,
    `progress(work, share)` is called with a share from 0 to 1, or None.
    """

    def service(
        self,
        host: str = "127.0.0.1",
        port: int = 0,
        *,
        allowed_hosts: Sequence[str] = (),
        limits: "ServiceLimits | None" = None,
    ) -> "Service":
        """The HTTP service on this store. It runs for the length of a `with` block."""
        from racereferee.service.limits import ServiceLimits
        from racereferee.service.server import Service

        return Service(
            self, host, port, allowed_hosts=allowed_hosts, limits=limits or ServiceLimits()
        )
