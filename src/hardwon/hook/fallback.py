"""Handles a payload in the hook's own process, with text search in place of vectors, and calls up a worker."""

import contextlib
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon import wiring
from hardwon.agents.base import HookCall
from hardwon.core import config, diagnostics
from hardwon.core.errors import ConfigError
from hardwon.core.home import Home
from hardwon.core.loading import load
from hardwon.hook import faults
from hardwon.hook.handle import given_up, handle

if TYPE_CHECKING:
    from hardwon.hook.hook_runtime import HookRuntime

_DEADLINE_SECONDS = 8.5  # nearly all that hosts allow, since to give up would open the gates


class InProcess:
    patience = 3.5
    retry_after = 30.0

    def __init__(self, settings: config.Config) -> None:
        self.config = settings
        self._runtime: HookRuntime | None = None

    def runtime(self) -> "HookRuntime":
        from hardwon.hook.hook_runtime import WAIT, HookRuntime

        self._runtime = self._runtime or HookRuntime(self.config, wait=WAIT)
        return self._runtime

    def meanwhile(self, job: Callable[[], None]) -> None:
        job()

    def catch_up(self, call: HookCall) -> None:
        if call.moment == "session_start":
            self.runtime().drain_briefly(1.0, logs=True)
            self._stand_in_for_worker()
            self.runtime().study_briefly(1.0)
            self.runtime().publish()
            Home(self.config.home).sweep()
        elif call.moment in ("prompt", "turn_end"):  # hosts allow too little time at a session's end
            self.runtime().drain_briefly(0.5, logs=call.moment == "turn_end")
            if call.moment == "turn_end":
                self.runtime().study_briefly(0.5)
                self._stand_in_for_worker()

    def _stand_in_for_worker(self) -> None:
        if self.config.worker == "off":  # or the one that is about to start does it
            for name in wiring.WITHOUT_WORKER:
                load(name)(self.runtime())


def _for_the_gates(home: Path) -> config.Config:
    """Enough to find the store, should its snapshot be lost as well."""
    try:
        url = config.load(home, {}).database_url
    except ConfigError:
        url = ""
    return config.Config(home, database_url=os.environ.get("HARDWON_DATABASE_URL") or url, worker="off")


def handle_here(agent: str, payload: bytes, now: float, trouble: OSError | None, extra_seconds: float) -> bytes:
    """`trouble` is why the worker did not answer, if it was asked. A large payload gets `extra_seconds`."""
    try:
        settings, fault = config.load(), ""
    except ConfigError as error:  # without the exclusions, capturing could store what it must not
        diagnostics.report(config.find_home(), "reading the settings", error)
        settings, fault = _for_the_gates(config.find_home()), faults.of_settings(error)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its thread pool only slows numpy's import
    output: list[str] = []
    host = InProcess(settings)
    taken = min(max(time.time() - now, 0), host.patience)  # by a late worker, or by a start on a busy machine
    host.patience -= taken / 2
    # In a thread, so that a store that never answers cannot hold up the agent. The event is spooled before that.
    thread = threading.Thread(
        target=lambda: output.append(handle(agent, payload, os.environ, now, host, fault)), daemon=True
    )
    thread.start()
    thread.join(_DEADLINE_SECONDS + extra_seconds - taken)
    if not output:
        diagnostics.report(settings.home, f"{agent} hook", TimeoutError("gave up waiting for the store"))
        output = [given_up(agent, payload, os.environ, now, settings.home)]
    if settings.worker == "on":
        from hardwon.worker import control as worker

        with contextlib.suppress(OSError):
            worker.revive(settings, was_late=isinstance(trouble, TimeoutError))
    return "".join(output).encode()
