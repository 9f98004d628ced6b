"""The port and the tokens of earlier starts, so that a bookmark opens again.

Only hashes are kept, so no token can be read from the home. A read-only dashboard, which an agent may start, has a
port and tokens of its own.
"""

import hashlib
import os
import secrets
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from hardwon.core.errors import InvalidInput
from hardwon.core.files import locked, write_atomically
from hardwon.core.home import Home

HOST = "127.0.0.1"

_PORTS = range(20_000, 32_000)  # below those that systems hand to outgoing connections
_TRIES = 20
_TOKENS_KEPT = 1000
_SOCKET_TABLES = ("/proc/net/tcp", "/proc/net/tcp6")
_OPEN = ("01", "0A")  # connected, and listening


class Address(NamedTuple):
    listener: socket.socket
    token: str
    hashes: frozenset[str]  # of all the tokens that open it


def hash_of(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def is_ours(port: int, to: int) -> bool | None:
    """Whether this user has a socket, where the system tells, as Linux does. Root forwards ports, as in WSL."""
    if sys.platform != "linux":
        return None
    for table in _SOCKET_TABLES:
        with suppress(OSError), open(table, encoding="ascii") as rows:
            for _, local, remote, state, _, _, _, user, *_ in map(str.split, rows):
                if local.endswith(f":{port:04X}") and remote.endswith(f":{to:04X}") and state in _OPEN:
                    return int(user) in (0, os.geteuid())
    return None


@contextmanager
def listening(home: Path, port: int, *, read_only: bool) -> Iterator[Address]:
    """On `port`, or else where it listened last. A second dashboard gets an address that is not kept."""
    file, token = Home(home).dashboard / ("read-only" if read_only else "writable"), secrets.token_urlsafe(24)
    with ExitStack() as held:
        is_first, last, hashes = False, 0, list[str]()
        with suppress(OSError, ValueError):  # a home that cannot be written, or a first start
            if is_first := held.enter_context(locked(file.with_suffix(".lock"), wait=False)):
                first, *hashes = file.read_text("ascii").split()
                last = int(first) % 2**16
        listener = held.enter_context(_on(port) if port else _near(last))
        taken = listener.getsockname()[1]
        # A click on a bookmark sends its token to whoever has the port then. It must be of no use to them.
        do_last = (port or taken == last) and is_ours(taken, 0)
        hashes = [*(hashes if do_last else ()), hash_of(token)][-_TOKENS_KEPT:]
        if is_first:
            with suppress(OSError):
                write_atomically(file, "\n".join([str(taken), *hashes]).encode())
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms for an ACK
        yield Address(listener, token, frozenset(hashes))


def _on(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InvalidInput(f"Cannot listen on port {port}: {cause}. Name another, or leave --port out.") from error


def _near(last: int) -> socket.socket:
    for port in filter(None, (last, *(secrets.choice(_PORTS) for _ in range(_TRIES)))):
        with suppress(OSError):
            return socket.create_server((HOST, port))
    return _on(0)
