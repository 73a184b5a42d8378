"""What has been posted to one channel, so that nothing is posted there twice."""

from collections.abc import Iterable

import attrs


@attrs.frozen
class PostEvent:
    slot: str
    """What the message is about, such as a race's result or one ruling."""
    digest: str
    """Of all the text for that slot. When it changes, the slot is posted anew."""
    part: int


@attrs.frozen
class PostBegun(PostEvent):
    """A message is about to be sent. Unless an end follows, it may or may not have arrived."""


@attrs.frozen
class PostEnded(PostEvent):
    delivered: bool


def last_word_on(recorded: Iterable[PostEvent], wanted: PostBegun) -> PostEvent | None:
    """Return the latest event about a message, since its slot's text last changed."""
    last = None
    for event in recorded:
        if event.slot == wanted.slot and event.digest != wanted.digest:
            # Text that never arrived has replaced nothing.
            last = None if isinstance(event, PostEnded) and event.delivered else last
        elif (event.slot, event.part) == (wanted.slot, wanted.part):
            last = event
    return last
