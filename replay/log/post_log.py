"""The stream of what was posted to one webhook. It is named by a digest of the address."""

from racereferee.domain.league import posts
from racereferee.replay.log.codec import Topics

POST_TOPICS: Topics[posts.PostEvent] = Topics(
    {"post.begun.v1": posts.PostBegun, "post.ended.v1": posts.PostEnded}
)


def post_stream(webhook_key: str) -> str:
    return f"posts/{webhook_key}"
