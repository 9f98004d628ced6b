"""The jobs that keep the runtime itself fresh."""

import gc
from contextlib import suppress

from hardwon.core.errors import ProviderError
from hardwon.core.home import Home
from hardwon.runtime.drain import drain
from hardwon.runtime.job import NEVER, NEXT_ROUND, WRITE_WAIT, Job, JobContext

_SNAPSHOT_SECONDS = 30.0


def _drain(worker: JobContext) -> float:
    if worker.runtime.spool.waiting():
        drain(worker.runtime.store, worker.runtime.config, wait=WRITE_WAIT)
    return NEXT_ROUND


def _learn(worker: JobContext) -> float:
    if worker.runtime.study(wait=False, stop=worker.step()):
        worker.note_work()
    return NEXT_ROUND


def _publish(worker: JobContext) -> float:
    worker.runtime.publish()
    return _SNAPSHOT_SECONDS


def _load_model(worker: JobContext) -> float:
    if worker.runtime.config.embeddings == "off":
        return NEVER
    with suppress(ProviderError):  # `doctor` and `stats` name this state; `setup` may yet mend it
        worker.model = worker.runtime.learning_embedder().model
    return NEVER if worker.model else NEXT_ROUND


def _clear_up(worker: JobContext) -> float:
    gc.freeze()  # a full collection over every loaded module would stall a hook
    Home(worker.runtime.config.home).sweep()
    return NEVER


CLEAR_UP = Job("clearing up", _clear_up)
DRAIN = Job("emptying the spool", _drain)
LEARN = Job("learning", _learn)
PUBLISH = Job("writing the snapshot", _publish)
LOAD_MODEL = Job("loading the model", _load_model)
