"""The resident worker: it answers hooks from a warm process, and is only an accelerator.

There is one for each home. It holds nothing that is not on disk, so it simply exits: when idle, when told to, when
its code, settings or store have been replaced, and when its home is gone.
"""

import contextlib
import math
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NoReturn

from hardwon.agents.base import HookCall
from hardwon.core import config, diagnostics, pauses
from hardwon.core.config import Config
from hardwon.core.errors import ConfigError
from hardwon.core.files import locked, never_make, private_folder, stamp
from hardwon.core.home import Home
from hardwon.hook import client
from hardwon.hook.background import Background
from hardwon.hook.handle import handle
from hardwon.hook.hook_runtime import WAIT, HookRuntime
from hardwon.hook.relayed import run_command
from hardwon.worker import listening
from hardwon.worker.control import running_pid

_CHECK_SECONDS = 1.0
_READ_SECONDS = 5.0


@dataclass(slots=True)
class _Request:
    """The `Host` of one hook call."""

    config: Config
    background: Background
    waiting: list[Callable[[], None]] | None  # jobs that would slow the answer, until it is sent
    patience: float = 1.8
    retry_after: float = math.inf  # the background work watches for its return

    def runtime(self) -> HookRuntime:
        return self.background.runtime

    def meanwhile(self, job: Callable[[], None]) -> None:
        def attempt() -> None:
            try:
                job()
            except Exception as error:
                diagnostics.report(self.config.home, "after a hook", error)

        if (waiting := self.waiting) is None:
            threading.Thread(target=attempt, daemon=True).start()
        else:
            waiting.append(job)

    def answered(self) -> None:
        waiting, self.waiting = self.waiting, None
        for job in waiting or ():
            self.meanwhile(job)

    def catch_up(self, call: HookCall) -> None:
        if call.moment == "session_start":  # the last session may have ended a moment ago
            self.runtime().drain_briefly(0.8, logs=False)


class Worker:
    def __init__(self, settings: Config) -> None:
        self._home, self._late = settings.home, Home(settings.home).worker_late
        self._background = Background(HookRuntime(settings, wait=WAIT))
        self._identity = _identity(settings)
        self._stamps = self._stamped()
        self._store_file = self._store_inode()
        self._socket = private_folder(Path(client.socket_folder(str(settings.home)))) / "worker"
        self._listener = listening.Listener(self._socket)

    def serve(self) -> NoReturn:
        for sent in listening.STOP_SIGNALS:
            signal.signal(sent, lambda *_: self._leave())
        Home(self._home).worker_starting.clear()
        threading.Thread(target=self._listen, daemon=True).start()
        self._background.run()

    def _listen(self) -> NoReturn:
        listener = self._listener.socket
        listener.settimeout(_CHECK_SECONDS)
        while True:
            try:
                threading.Thread(target=self._answer, args=(listener.accept()[0],), daemon=True).start()
            except TimeoutError:
                if self._is_outdated() or self._background.is_idle() or not self._socket.exists():
                    self._leave()
                if not self._background.has_hooks:  # a request that never ends is a hang
                    self._late.clear()
            except (OSError, RuntimeError) as error:  # out of files or of threads
                diagnostics.report(self._home, "the worker", error)
                self._leave()

    def _answer(self, connection: socket.socket) -> None:
        with connection, contextlib.suppress(OSError, ValueError, ConfigError), self._background.paused():
            self._listener.admit(connection)
            connection.settimeout(_READ_SECONDS)
            with connection.makefile("rb") as stream:
                size = int.from_bytes(stream.read(8), "big")
                request = stream.read(size)
            head, _, payload = request.partition(b"\0\0")
            client_file, agent, now, *variables = os.fsdecode(head).split("\0")
            if len(request) < size:
                return
            environ = dict(variable.split("=", 1) for variable in variables)
            settings = _settings(self._home, tuple(environ.items()), stamp(Home(self._home).settings))
            is_fit = _identity(settings) == self._identity and _is_our_client(client_file) and not self._is_outdated()
            if agent == client.COMMAND and not (is_fit and settings == self._background.runtime.config):
                return  # a shell's settings, such as its exclusions, must not stand in for the agents'
            if not is_fit:
                self._leave()  # the hook handles this call itself, and starts a worker that suits it
            connection.sendall(b"+")
            self._background.runtime.config = settings
            host = _Request(settings, self._background, [])
            try:
                if agent == client.COMMAND:
                    output = run_command(self._background.runtime, payload)
                else:
                    output = handle(agent, payload, environ, float(now), host)
                connection.sendall(output.encode() + b"\0")
            finally:
                host.answered()
        self._late.clear()

    def _stamped(self) -> list[tuple[int, int] | None]:
        return [
            stamp(Path(client.__file__)),
            stamp(Path(client.__file__).parents[1] / "__init__.py"),
            stamp(Home(self._home).worker_lock),
        ]

    def _is_outdated(self) -> bool:
        # A store that was moved aside or deleted is still open here, and would swallow the spool.
        store_file = self._store_inode()
        self._store_file = self._store_file or store_file
        is_paused = pauses.since(self._home) is not None
        return is_paused or self._stamped() != self._stamps or store_file != self._store_file

    def _store_inode(self) -> int | None:
        found = stamp(Home(self._home).store)
        return found[0] if found else None

    def _leave(self) -> NoReturn:
        with contextlib.suppress(OSError):
            if stamp(Home(self._home).worker_lock) in (self._stamps[-1], None):  # or the socket is a successor's
                self._socket.unlink()
                self._socket.parent.rmdir()  # succeeds only for a folder outside the home
        os._exit(0)


def _identity(settings: Config) -> tuple[str, ...]:
    """The settings that a running worker cannot change."""
    return (
        settings.worker,
        settings.database_url,
        settings.team_url,
        settings.person,
        settings.machine,
        settings.embeddings,
        settings.embeddings_model,
        settings.embeddings_url,
        settings.embeddings_api_key,
        settings.llm,
        settings.llm_model,
        settings.llm_url,
        settings.llm_api_key,
    )


@lru_cache(maxsize=8)
def _settings(home: Path, environ: tuple[tuple[str, str], ...], file_stamp: object) -> Config:
    return config.load(home, dict(environ))


@lru_cache(maxsize=8)
def _is_our_client(file: str) -> bool:
    return os.path.realpath(file) == os.path.realpath(client.__file__)


def main() -> None:
    home = config.find_home()
    never_make(home)
    os.umask(0o077)
    sys.setswitchinterval(0.0005)  # a hook must get the interpreter back from background work at once
    try:
        while not running_pid(home):
            with locked(Home(home).worker_lock, wait=False) as ours:
                if ours:
                    Home(home).worker_lock.write_text(str(os.getpid()), "ascii")
                    Worker(config.load(home)).serve()
        if os.path.exists(client.socket_folder(str(home)) + "/worker"):  # or the one that won is not listening yet
            Home(home).worker_starting.clear()
    except Exception as error:
        diagnostics.report(home, "the worker", error)
