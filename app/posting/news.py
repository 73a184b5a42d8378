"""What there is to tell of a race or a season, and the posting of whatever is new."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from racereferee.answers.posts import Posted
from racereferee.domain.errors import RefusedError
from racereferee.domain.league.posts import PostBegun, PostEnded, PostEvent, last_word_on
from racereferee.domain.race import steward_events as decisions
from racereferee.domain.race.events import Event
from racereferee.domain.race.state import Race
from racereferee.posting.chat import decision_messages, poster_messages
from racereferee.posting.posters import Poster, result_poster
from racereferee.posting.webhook import MaybeDeliveredError, Message, NotDeliveredError, Webhook
from racereferee.projections.analysis.history import result_history
from racereferee.replay.log.post_log import POST_TOPICS, post_stream
from racereferee.replay.log.store import Store
from racereferee.stewarding.document import moves_in_words

_ANNOUNCED = (decisions.RulingMade, decisions.PenaltyRevoked, decisions.RaceVoided)
_AGAIN = "Look in the channel. If it is missing, post with --again"


class News(NamedTuple):
    slot: str
    texts: list[str]
    poster: Poster | None = None


def poster_news(slot: str, poster: Poster) -> News:
    return News(slot, poster_messages(poster), poster)


def race_news(race_id: str, race: Race, recorded: Sequence[Event]) -> Iterator[News]:
    """Yield each of the stewards' decisions, and then the result that they leave."""
    title = race.title or race_id
    announced = {one.id for one in race.casebook.decisions if isinstance(one, _ANNOUNCED)}
    for entry in result_history(recorded):
        if entry["id"] in announced:
            texts = decision_messages(title, entry, moves_in_words(entry["changes"]))
            yield News(f"{entry['id']} of {race_id}", texts)
    yield poster_news(f"the result of {race_id}", result_poster(race, title))


def post(store: Store, webhook: Webhook, news: Iterable[News], *, again: bool) -> Posted:
    """Send each message that this webhook has not had. With `again`, also any that is in doubt."""
    done: Posted = {"posted": [], "messages": 0, "warnings": []}
    for item in news:
        # A decision's words can improve in a later release, and it is still the same decision.
        digest = sha256("".join(item.texts).encode()).hexdigest() if item.poster else ""
        sent, picture = 0, _picture(item)
        for part, text in enumerate(item.texts):
            begun = PostBegun(item.slot, digest, part)
            if (last := _claim(store, webhook, begun, again)) is None:
                last_part = part == len(item.texts) - 1
                _send(store, webhook, begun, Message(text, picture if last_part else None))
                sent += 1
            elif isinstance(last, PostBegun):
                done["warnings"].append(f"{item.slot} may not have arrived. {_AGAIN}")
        done["posted"] += [item.slot] * bool(sent)
        done["messages"] += sent
    return done


def _picture(item: News) -> bytes | None:
    from racereferee.posting.picture import poster_png

    return None if item.poster is None else poster_png(item.poster)


def _claim(store: Store, webhook: Webhook, begun: PostBegun, again: bool) -> PostEvent | None:
    """Record that a message is about to go. Or return the event that says it must not."""
    found: list[PostEvent | None] = []

    def decide(recorded: list[PostEvent]) -> list[PostEvent]:
        last = last_word_on(recorded, begun)
        free = not last.delivered if isinstance(last, PostEnded) else last is None or again
        found.append(None if free else last)
        return [begun] if free else []

    store.update(post_stream(webhook.key), POST_TOPICS, decide)
    return found[-1]


def _send(store: Store, webhook: Webhook, begun: PostBegun, message: Message) -> None:
    def end(delivered: bool) -> None:
        ended = PostEnded(begun.slot, begun.digest, begun.part, delivered)
        store.update(post_stream(webhook.key), POST_TOPICS, lambda _: [ended])

    try:
        webhook.send(message)
    except NotDeliveredError as error:
        end(False)
        raise RefusedError(f"{begun.slot} was not posted: {error}") from None
    except MaybeDeliveredError as error:
        raise RefusedError(f"{begun.slot} may not have arrived: {error}. {_AGAIN}") from None
    end(True)
