"""A proxy on loopback that adds TLS under a host name of its own, as a league's would."""

import asyncio
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


@contextmanager
def tls_proxy(host, port, folder):
    """Passes connections on to a port of this machine, and yields its own address."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    (pem := folder / "proxy.pem").write_bytes(_self_signed(host))
    context.load_cert_chain(pem)

    async def connected(reader, writer):
        behind_reader, behind_writer = await asyncio.open_connection("127.0.0.1", port)
        with suppress(asyncio.CancelledError):  # The browser may still be connected at the end.
            await asyncio.gather(_copy(reader, behind_writer), _copy(behind_reader, writer))

    async def run():
        server = await asyncio.start_server(connected, "127.0.0.1", 0, ssl=context)
        address.append(f"https://{host}:{server.sockets[0].getsockname()[1]}")
        listening.set()
        await asyncio.to_thread(stopping.wait)
        server.close()

    address, listening, stopping = [], threading.Event(), threading.Event()
    (thread := threading.Thread(target=lambda: asyncio.run(run()))).start()
    try:
        assert listening.wait(60)
        yield address[0]
    finally:
        stopping.set()
        thread.join()


async def _copy(reader, writer):
    try:
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                writer.write(data)
                await writer.drain()
    finally:
        writer.close()


def _self_signed(host):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={host}")
    day = timedelta(days=1)
    made = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    return private + made.sign(key, hashes.SHA256()).public_bytes(pem)
