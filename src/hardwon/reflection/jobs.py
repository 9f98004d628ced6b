"""The worker's calls to the configured model. One can take minutes, so they have a thread and a store of their own."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from hardwon.core import config, diagnostics
from hardwon.core.errors import ProviderError
from hardwon.reflection import actions
from hardwon.runtime.job import NEVER, Job, JobContext
from hardwon.runtime.runtime import Runtime

if TYPE_CHECKING:
    from hardwon.providers.base import Embedder

_EVERY_SECONDS = 30.0


class _Borrowing(Runtime):
    """Waits for the store as a command does, and uses the worker's embedding model in place of a second one."""

    def __init__(self, settings: config.Config, lender: Runtime) -> None:
        super().__init__(settings)
        self._lender = lender

    def learning_embedder(self) -> "Embedder":
        return self._lender.learning_embedder()


def _reflect(worker: JobContext) -> float:
    known = worker.runtime.config
    if known.llm == "off":
        return NEVER
    try:
        with suppress(ProviderError):  # settings that cannot work: `doctor` says why
            while _ask(worker.runtime, known):
                worker.note_work()
    except Exception as error:  # the worker would try again within seconds, at the cost of the user's quota
        if known.home.is_dir():
            diagnostics.report(known.home, "reflecting", error)
    return _EVERY_SECONDS


def _ask(lender: Runtime, known: config.Config) -> bool:
    saved = config.load(known.home)  # `known` is only as new as the last hook
    with _Borrowing(replace(saved, exclude=(*saved.exclude, *known.exclude)), lender) as runtime:
        done = actions.ask_model(runtime, limit=1, wait=False)
    return bool(done.sessions and done.waiting)


REFLECT = Job("reflecting", _reflect, apart=True)
