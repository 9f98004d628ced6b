"""Whose sessions and memories these are, and on which machine they were made."""

import contextlib
import platform
import sys
from functools import cache, cached_property

from hardwon.core.config import Config
from hardwon.core.files import write_atomically
from hardwon.core.home import Home


class Identity:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.is_alone = config.own_database == "on"  # whatever names the store's rows carry
        self.machine = _name(config.machine or platform.node()) or "unknown"

    @cached_property
    def person(self) -> str:
        """The first guess is kept, so that a new email address or host name does not orphan what was stored."""
        if named := _name(self._config.person):
            return named
        file = Home(self._config.home).person
        with contextlib.suppress(OSError, UnicodeError):
            if kept := _name(file.read_text("utf-8-sig")):
                return kept
        # Many people log in as `ubuntu`: with the machine, two of them are never taken for one.
        guess = _name(_git_email() or f"{_login()}@{self.machine}")
        with contextlib.suppress(OSError):
            write_atomically(file, f"{guess}\n".encode())
        return guess


@cache
def host_key() -> str:
    """Tells this machine's files from another's at the same path. A Mac's host name changes with the network."""
    if sys.platform == "darwin":
        import ctypes

        found, wait = ctypes.create_string_buffer(16), (ctypes.c_long * 2)(1, 0)  # a uuid_t, and a timespec
        if ctypes.CDLL(None).gethostuuid(found, wait) == 0:
            return found.raw.hex()
    return platform.node()


def _name(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.lower().split())))[:200]


def _git_email() -> str:
    import subprocess

    try:
        asked = ["git", "config", "--global", "--includes", "user.email"]
        answer = subprocess.run(asked, stdin=subprocess.DEVNULL, capture_output=True, timeout=2, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return answer.stdout.decode(errors="replace").strip()


def _login() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # a container's user may have no name
        return "user"
