"""Keeps a hook from waiting for a store that is slow or down, or for a machine that is too busy to open it.

A hook's steps share one deadline. A server is also asked one trivial question before the store is first used, and
once either has run out, later hooks do not ask it at all for a while.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from hardwon.agents.base import Advice, HookCall
from hardwon.core import diagnostics
from hardwon.core.errors import HardwonError, StoreAway
from hardwon.core.home import Home
from hardwon.runtime.hook_context import Host

if TYPE_CHECKING:
    from hardwon.runtime.runtime import Runtime

_WITHOUT_STORE_SECONDS = 2.5
_TELLING_SECONDS = 0.5  # more, for a step that has begun to note what it tells


class StoreDeadline:
    """A `Host` whose `runtime` raises `StoreAway` at once when the store is."""

    def __init__(self, host: Host) -> None:
        self.config, self.patience, self.retry_after = host.config, host.patience, host.retry_after
        self._host, self._away = host, None if host.config.database_url else False
        age = Home(self.config.home).store_outage.age() if self._away is None else None
        if age is not None and age < self.retry_after:
            self._away = True
        self._left_behind: set[threading.Thread] = set()
        self._turn = threading.Condition()
        self._is_telling = False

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

    def run(self, steps: Sequence[str], ask: Callable[[str], Advice], take: Callable[[Advice], None]) -> None:
        """A step that overruns is left behind in its thread, and begun again without the store. If the rest
        overrun too, what the earlier ones said still counts."""
        waiting = list(steps)

        def work() -> None:
            with suppress(StoreAway):
                while step := waiting[:1]:
                    answer = ask(step[0])
                    with self._turn:
                        self.begin_telling()
                        take(answer)
                        self._is_telling = False
                        del waiting[0]
                        self._turn.notify()

        for seconds in (self.patience, _WITHOUT_STORE_SECONDS):
            (thread := threading.Thread(target=work, daemon=True)).start()
            thread.join(seconds)
            with self._turn:
                self._turn.wait_for(lambda: not self._is_telling, _TELLING_SECONDS)
                self._left_behind.add(thread)
                self._is_telling = False
            if not waiting:
                break
            self._give_up()

    def begin_telling(self) -> None:
        """Before a change to the session's state: the agent must get all that it counts as told."""
        with self._turn:
            if threading.current_thread() in self._left_behind:
                raise StoreAway
            self._is_telling = True

    def _ask(self) -> None:
        @contextmanager
        def refused() -> Iterator[None]:
            try:
                yield
            except HardwonError as error:  # a refusal is quick, so the next hook may as well ask again
                self._away = True
                diagnostics.report(self.config.home, "reaching the store", error)

        def ask() -> None:
            with refused():
                database.value("SELECT 1")
                self._away = bool(self._away)

        with refused():
            database = self._host.runtime().database  # loading the driver is no fault of the server's
            (thread := threading.Thread(target=ask, daemon=True)).start()
            thread.join(self.config.database_wait_ms / 1000)
        if self._away is None:
            self._give_up()

    def _give_up(self) -> None:
        was_away, self._away = self._away, True
        if self.config.database_url and not was_away:
            Home(self.config.home).store_outage.set()
            slow = TimeoutError("the server is too slow, so hooks go on without it and events wait on disk")
            diagnostics.report(self.config.home, "reaching the store", slow)
