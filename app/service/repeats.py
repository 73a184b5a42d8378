"""Makes any write safe to repeat: one that is sent again with its key gets the first answer."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from hashlib import sha256

import anyio
import attrs
from fastapi import HTTPException, Request, Response
from python_multipart.multipart import parse_options_header

from racereferee.api.tokens import Holder
from racereferee.domain.validation import MAX_TEXT_LENGTH

HEADER = "Idempotency-Key"
KEPT_PER_HOLDER = 100

_key = ContextVar("key", default="")


def current_key() -> str:
    """Return the key of the write in hand. A decision records it, so it outlasts a restart."""
    return _key.get()


@attrs.define
class _Write:
    turn: anyio.Lock = attrs.field(factory=anyio.Lock)
    digest: bytes = b""
    answer: Response | None = None


class Repeats:
    """Each token holder's latest writes. A refused one is not kept, so it can be mended."""

    def __init__(self) -> None:
        self._writes: dict[Holder, dict[str, _Write]] = defaultdict(dict)

    async def once(
        self, request: Request, handle: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        """Handle a write, unless it was done before. A repeat waits for one that is under way."""
        if not (key := request.headers.get(HEADER, "")):
            return await handle(request)
        if len(key) > MAX_TEXT_LENGTH:
            raise HTTPException(400, f"an {HEADER} has at most {MAX_TEXT_LENGTH} characters")
        digest, own = await _digest_of(request), self._writes[request.state.holder]
        write = own.setdefault(key, _Write())
        if len(own) > KEPT_PER_HOLDER:
            del own[next(iter(own))]
        async with write.turn:
            if write.answer is None:
                before = _key.set(key)
                try:
                    write.digest, write.answer = digest, await handle(request)
                finally:
                    _key.reset(before)
            elif write.digest != digest:
                raise HTTPException(409, f"this {HEADER} was used for another request")
            return write.answer


async def _digest_of(request: Request) -> bytes:
    # An upload gets a new boundary each time that it is sent.
    boundary = parse_options_header(request.headers.get("content-type"))[1].get(b"boundary", b"")
    body = (await request.body()).replace(boundary, b"")
    return sha256(f"{request.method} {request.scope['path']!a} ".encode() + body).digest()
