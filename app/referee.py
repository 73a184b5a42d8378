"""`Referee`: everything that the commands do, for programs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from racereferee.api.checking import checked
from racereferee.api.facade import Api
from racereferee.races.archive import File

if TYPE_CHECKING:
    from racereferee.service.limits import ServiceLimits
    from racereferee.service.server import Service


@checked
class Referee(Api):
    """Records, judges and verifies the races in one store.

    `store` is a path, a PostgreSQL URL, or `":memory:"` for a store that is deleted with this
    object. It is opened for each call, and only writing creates it. During long work,
    `progress(work, share)` is called with a share from 0 to 1, or None.

    A method that only reads a race takes its id or the path of a `.race` file. Any method raises
    `BadInputError` for an unknown name, a bad file or a wrong value, `WrongTypeError` for an
    argument of the wrong type, and `StoreError` if the database fails.

    >>> referee = Referee(":memory:")
    >>> referee.verify(referee.run(bots=2, laps=1).race).verdict == "verified"
    True
    """

    def service(
        self,
        host: str = "127.0.0.1",
        port: int = 0,
        *,
        allowed_hosts: Sequence[str] = (),
        limits: "ServiceLimits | None" = None,
        key: File | None = None,
    ) -> "Service":
        """Return the HTTP service on this store, which runs for the length of a `with` block.

        Port 0 takes a free one. `allowed_hosts` are further names that it answers to. `key` is the
        private key that it seals races with. With none, an admin can make one in the browser.

        >>> with referee.service() as service:
        ...     service.url
        'http://127.0.0.1:...'
        """
        from racereferee.service.limits import ServiceLimits
        from racereferee.service.server import Service

        limits = limits or ServiceLimits()
        return Service(self, host, port, allowed_hosts=allowed_hosts, limits=limits, key=key)
