"""The runtime as hooks use it: it gives up quickly, and never waits for a model to load."""

import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from hardwon.core import diagnostics
from hardwon.core.errors import HardwonError, ProviderError
from hardwon.runtime.deadlines import until
from hardwon.runtime.drain import drain
from hardwon.runtime.runtime import Runtime

if TYPE_CHECKING:
    from hardwon.providers.base import Embedder

WAIT = 0.25

_STUDY_LIMIT_SECONDS = 2.5


class HookRuntime(Runtime):
    may_reach_servers = False  # no step of a hook waits for the team's database

    @property
    def has_model(self) -> bool:
        """Or needs none."""
        return bool(self._embedder) or self.config.embeddings == "off"

    def embedder(self) -> "Embedder":
        if not self.has_model:
            raise ProviderError("The model is loaded only in the worker.")
        return self._embedder or super().embedder()

    def drain_briefly(self, seconds: float, *, logs: bool) -> None:
        """What does not get in now stays in the spool."""
        try:
            drain(self.store, self.config, wait=WAIT, logs=logs, stop=until(seconds))
        except (HardwonError, OSError) as error:
            if not self._store:
                raise
            diagnostics.report(self.config.home, "emptying the spool", error)

    def study_briefly(self, seconds: float) -> None:
        """A step that overruns is left behind, to end with the process: it must not cost the hook its answer."""

        def study() -> None:
            with suppress(Exception):  # the next `learn`, or the worker, meets it again and reports it
                self.study(wait=False, stop=until(seconds))

        thread = threading.Thread(target=study, daemon=True)
        thread.start()
        thread.join(_STUDY_LIMIT_SECONDS)
