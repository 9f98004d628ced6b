"""Starting and stopping the resident worker. Hooks start it by themselves."""

import time
from contextlib import suppress
from dataclasses import dataclass

from hardwon.capture.session_queries import SessionQueries
from hardwon.core.errors import ProviderError
from hardwon.index.queries import PassageQueries
from hardwon.providers.embeddings import model_name
from hardwon.runtime.action import Fresh, reads
from hardwon.runtime.runtime import Runtime
from hardwon.worker import control


@dataclass(frozen=True, slots=True)
class WorkerStatus:
    running: bool
    pid: int | None


@reads(Fresh.AS_IS)
def worker_status(runtime: Runtime) -> WorkerStatus:
    pid = control.running_pid(runtime.config.home)
    return WorkerStatus(pid is not None, pid)


@reads(Fresh.AS_IS)
def start_worker(runtime: Runtime) -> WorkerStatus:
    """Returns once it is listening."""
    control.start(runtime.config)
    return worker_status(runtime)


@reads(Fresh.AS_IS)
def stop_worker(runtime: Runtime) -> WorkerStatus:
    """Returns once it has gone. Nothing is lost, since it holds nothing that is not on disk."""
    control.stop(runtime.config.home)
    return worker_status(runtime)


def learn_in_background(runtime: Runtime) -> bool:
    """Call up the worker if there is something to learn or to embed, unless it is off. Returns whether it was."""
    if control.may_run(runtime.config):
        with suppress(ProviderError, OSError):
            if SessionQueries(runtime.store).unlearned(time.time(), 1) or (
                (model := model_name(runtime.config)) and PassageQueries(runtime.store).to_embed(model, 1)
            ):
                control.revive(runtime.config)
                return True
    return False
