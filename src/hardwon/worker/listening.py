"""Where the worker listens: at an address in a private folder, which only its user can reach."""

import os
import signal
import socket
import sys
from pathlib import Path

from hardwon.core.files import write_atomically
from hardwon.worker.loopback import Passwords

STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_BACKLOG = 128


class Listener:
    def __init__(self, address: Path, *, on_port: bool = False) -> None:
        self._passwords: Passwords | None = None
        if sys.platform == "win32" or on_port:
            self._passwords = Passwords()
            self.socket = socket.create_server(("127.0.0.1", 0), backlog=_BACKLOG)
            write_atomically(address, self._passwords.address(self.socket.getsockname()[1]))
            return
        if address.parent.stat().st_uid != os.getuid():
            raise PermissionError(f"{address.parent} belongs to another user")
        address.parent.chmod(0o700)
        address.unlink(missing_ok=True)
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.bind(str(address))
        self.socket.listen(_BACKLOG)

    def admit(self, connection: socket.socket) -> None:
        """To be called before anything is read from a caller. Raises OSError for another user's."""
        if self._passwords:
            self._passwords.admit(connection)
