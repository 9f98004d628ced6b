"""The worker's calls to the configured model. One can take minutes, so they have a thread and a store of their own."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from hardwon.core import config, diagnostics
from hardwon.core.errors import ProviderError
from hardwon.hook.hook_runtime import HookRuntime
from hardwon.reflection import actions
from hardwon.runtime.runtime import Runtime

if TYPE_CHECKING:
    from hardwon.providers.base import Embedder


class _Borrowing(Runtime):
    """Waits for the store as a command does, and uses the worker's embedding model in place of a second one."""

    def __init__(self, settings: config.Config, lender: HookRuntime) -> None:
        super().__init__(settings)
        self._lender = lender

    def learning_embedder(self) -> "Embedder":
        return self._lender.load_embedder()


class Reflecting:
    def __init__(self, runtime: HookRuntime, on_work: Callable[[], None]) -> None:
        self._runtime, self._on_work = runtime, on_work
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        """Returns at once, and does nothing while an earlier round goes on."""
        if self._runtime.config.llm != "off" and not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._round, daemon=True)
            self._thread.start()

    def _round(self) -> None:
        known = self._runtime.config
        try:
            with suppress(ProviderError):  # settings that cannot work: `doctor` says why
                while self._ask(known):
                    self._on_work()
        except Exception as error:
            if known.home.is_dir():
                diagnostics.report(known.home, "reflecting", error)

    def _ask(self, known: config.Config) -> bool:
        saved = config.load(known.home)  # `known` is only as new as the last hook
        with _Borrowing(replace(saved, exclude=(*saved.exclude, *known.exclude)), self._runtime) as runtime:
            done = actions.ask_model(runtime, limit=1, wait=False)
        return bool(done.sessions and done.waiting)
