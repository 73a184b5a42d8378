"""The file of the private key that a server seals races with."""

import os
import threading
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from platformdirs import user_data_path

from racereferee.domain.errors import BadInputError, StoreError
from racereferee.replay.log.location import Location, beside, folder_of
from racereferee.replay.racefile.seals import read_private_key, write_key_pair


class LeagueKey:
    """The key that was given, or else the store's own, which need not exist yet."""

    def __init__(self, store: Location, given: str | os.PathLike[str] | None) -> None:
        self._making = threading.Lock()
        if given is not None:
            self.path = Path(given)
            read_private_key(self.path)  # A wrong file stops the server as it starts.
        elif isinstance(store, Path):
            self.path = beside(store, "-key")
        else:
            # PostgreSQL's other files are in the cache, which anyone may empty.
            self.path = user_data_path("race-referee") / "keys" / folder_of(store).name

    def public(self) -> Ed25519PublicKey | None:
        try:
            return read_private_key(self.path).public_key() if self.path.exists() else None
        except (BadInputError, OSError) as error:
            raise StoreError(f"cannot read the league's key: {error}") from None

    def public_pem(self) -> bytes | None:
        key = self.public()
        return key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo) if key else None

    def make(self) -> None:
        """Write a key, unless there is one."""
        with self._making:
            try:
                if not self.path.exists():
                    self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                    write_key_pair(self.path)
            except (BadInputError, OSError) as error:
                raise StoreError(f"cannot make the league's key: {error}") from None
