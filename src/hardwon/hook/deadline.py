"""Keeps a hook from waiting for a shared store that is slow or down.

The server is asked one trivial question before the store is first used, and the hook's steps share one deadline.
Once either runs out, later hooks do not ask at all for a while.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from hardwon.agents.base import HookCall
from hardwon.core import diagnostics
from hardwon.core.errors import HardwonError, StoreAway
from hardwon.core.home import Home
from hardwon.runtime.hook_context import Host

if TYPE_CHECKING:
    from hardwon.runtime.runtime import Runtime

Result = TypeVar("Result")

_LAST_CHANCE_SECONDS = 0.1


class StoreDeadline:
    """A `Host` whose `runtime` raises `StoreAway` at once when the store is."""

    def __init__(self, host: Host) -> None:
        self.config, self.patience, self.retry_after = host.config, host.patience, host.retry_after
        self._host, self._deadline = host, time.monotonic() + host.patience
        age = Home(self.config.home).store_outage.age()
        self._away: bool | None = True if age is not None and age < self.retry_after else None

    def runtime(self) -> "Runtime":
        if self._away is None:
            self._ask()
        if self._away:
            raise StoreAway
        return self._host.runtime()

    def catch_up(self, call: HookCall) -> None:
        if call.moment in ("session_start", "prompt", "turn_end"):
            self.runtime()
            self._host.catch_up(call)

    def meanwhile(self, job: Callable[[], None]) -> None:
        def attempt() -> None:
            with suppress(StoreAway):
                job()

        self._host.meanwhile(attempt)

    def within_time(self, step: Callable[[], Result]) -> Result:
        if self._away:  # the step cannot reach the store
            return step()
        return self._waited_for(step, self._deadline - time.monotonic())

    def _ask(self) -> None:
        try:
            database = self._host.runtime().database
            seconds = min(self.config.database_wait_ms / 1000, self.patience)
            self._waited_for(lambda: database.value("SELECT 1"), seconds)
            self._away = bool(self._away)
        except StoreAway:
            raise
        except HardwonError as error:  # a refusal is quick, so the next hook may as well ask again
            self._away = True
            diagnostics.report(self.config.home, "reaching the store", error)

    def _waited_for(self, step: Callable[[], Result], seconds: float) -> Result:
        """A step that overruns is left behind in its thread."""
        answer: Future[Result] = Future()

        def run() -> None:
            try:
                answer.set_result(step())
            except Exception as error:
                answer.set_exception(error)

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        thread.join(max(seconds, _LAST_CHANCE_SECONDS))
        if answer.done():
            return answer.result()
        self._away = True
        Home(self.config.home).store_outage.set()
        slow = TimeoutError("the server is too slow, so hooks go on without it and events wait on disk")
        diagnostics.report(self.config.home, "reaching the store", slow)
        raise StoreAway
