"""The way to the worker on Windows, whose Python has no Unix sockets: a loopback port that is private all the same.

Any user can reach a port, or take one that a dead worker left. So the worker writes its port and two passwords to a
file in the home. A caller says the first, and sends its request only once it has heard the second.
"""

import _socket
import os

_SIZE = 16
_GREETING_SECONDS = 5.0


class Passwords:
    def __init__(self) -> None:
        self._callers, self._workers = os.urandom(_SIZE), os.urandom(_SIZE)

    def address(self, port: int) -> bytes:
        """What the file holds."""
        return self._callers + self._workers + b"%d" % port

    def admit(self, connection: _socket.socket) -> None:
        from hmac import compare_digest

        connection.settimeout(_GREETING_SECONDS)
        connection.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
        if not compare_digest(connection.recv(_SIZE), self._callers):
            raise PermissionError("the caller is not this user's")
        connection.sendall(self._workers)


def connect(file: str, seconds: float) -> _socket.socket:
    """Raises OSError unless the worker that wrote the file answers."""
    with open(file, "rb") as stream:
        callers, workers, port = stream.read(_SIZE), stream.read(_SIZE), stream.read()
    if not port.isdigit():
        raise ConnectionError(f"{file} names no port")
    connection = _socket.socket()
    try:
        connection.settimeout(seconds)
        connection.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
        connection.connect(("127.0.0.1", int(port)))
        connection.sendall(callers)
        if connection.recv(_SIZE) != workers:
            raise ConnectionError("another program has the worker's port")
    except OSError:
        connection.close()
        raise
    return connection
