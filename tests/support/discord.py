"""A stand-in for a Discord webhook on loopback. It enforces Discord's documented limits."""

import json
import threading
import time
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

BURST, WINDOW_S = 3, 0.05


class Channel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/api/webhooks/1/SECRET"
        self.texts, self.pictures, self.pings, self.statuses = [], [], [], []
        self.troubles = []
        """What the next requests meet: a status, or "silence" after the message has arrived."""
        self.announces_limit = True
        self.lock, self.window_ends, self.left = threading.Lock(), 0.0, BURST
        self.too_soon = 0

    def take(self, body, picture):
        """Return the status, the headers and the JSON for a request."""
        # The pause starts when the client is told of it, so that no test depends on its speed.
        if not self.left:
            self.window_ends, self.left = time.monotonic() + WINDOW_S, BURST
        if (reset_s := self.window_ends - time.monotonic()) > 0:
            self.too_soon += self.statuses[-1] == 429
            return 429, {}, {"retry_after": reset_s, "global": False}
        self.left -= 1
        trouble = self.troubles.pop(0) if self.troubles else None
        if isinstance(trouble, int):
            return trouble, {}, {"retry_after": 0.01}
        text = body.get("content", "")
        if not 0 < len(text.encode("utf-16-le")) <= 2 * 2000 or len(picture or b"") > 10 << 20:
            return 400, {}, {"code": 50035}
        self.texts.append(text)
        self.pictures += [picture] * bool(picture)
        self.pings += [text] * (body.get("allowed_mentions") != {"parse": []} and "@" in text)
        limit = {"X-RateLimit-Remaining": self.left, "X-RateLimit-Reset-After": WINDOW_S}
        if self.announces_limit and not self.left:
            self.window_ends, self.left = time.monotonic() + WINDOW_S, BURST
        return trouble or 200, limit if self.announces_limit else {}, {"id": len(self.texts)}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        content, picture = self.rfile.read(int(self.headers["Content-Length"])), None
        if (kind := self.headers["Content-Type"]).startswith("multipart"):
            form = message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + content)
            parts = {
                one.get_param("name", header="content-disposition"): one.get_payload(decode=True)
                for one in form.get_payload()
            }
            content, picture = parts["payload_json"], parts["files[0]"]
        with self.server.lock:
            status, headers, answer = self.server.take(json.loads(content), picture)
            self.server.statuses.append(status)
        if status != "silence":
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def discord():
    with Channel() as channel:
        threading.Thread(target=channel.serve_forever, args=(0.01,), daemon=True).start()
        yield channel
        channel.shutdown()
