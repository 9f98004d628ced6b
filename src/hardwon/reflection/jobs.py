"""The worker's calls to the configured model. One can take minutes, so they have a thread and a store of their own."""

from contextlib import suppress
from dataclasses import replace

from hardwon.core import config, diagnostics
from hardwon.core.errors import ProviderError
from hardwon.reflection import actions
from hardwon.runtime.job import NEVER, Job, JobContext
from hardwon.runtime.runtime import Runtime

_EVERY_SECONDS = 300.0


def _reflect(worker: JobContext) -> float:
    known = worker.runtime.config
    if known.llm == "off":
        return NEVER
    try:
        with suppress(ProviderError):  # settings that cannot work: `doctor` says why
            while _ask(known):
                worker.note_work()
    except Exception as error:  # the worker would try again within seconds, at the cost of the user's quota
        if known.home.is_dir():
            diagnostics.report(known.home, "reflecting", error)
    return _EVERY_SECONDS


def _ask(known: config.Config) -> bool:
    saved = config.load(known.home)  # `known` is only as new as the last hook
    with Runtime(replace(saved, exclude=(*saved.exclude, *known.exclude))) as runtime:
        done = actions.ask_model(runtime, limit=1, unasked=True)
    return bool(done.calls and done.waiting)


REFLECT = Job("reflecting", _reflect, apart=True)
