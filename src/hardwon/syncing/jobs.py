"""The syncing that nobody asks for: the worker's, or else that of commands and hooks."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from hardwon.core import pauses
from hardwon.core.errors import HardwonError
from hardwon.runtime.deadlines import BRIEF_WAIT, until
from hardwon.runtime.job import STEP_SECONDS, Job, JobContext
from hardwon.runtime.runtime import Runtime
from hardwon.syncing.health import current_settings
from hardwon.worker.control import running_pid

if TYPE_CHECKING:
    from hardwon.syncing.rounds import Round

_EVERY_SECONDS = 10.0
_HOOK_SECONDS = 1.0
_COMMAND_SECONDS = 10.0  # a mount whose server is away never answers


def _sync(worker: JobContext) -> float:
    if current_settings(worker.runtime).sync_folder:
        overdue = until(STEP_SECONDS)
        _attempt(worker.runtime, _both_ways, overdue)
        if overdue():
            worker.note_work()
            return 0.0
    return _EVERY_SECONDS


def sync_briefly(runtime: Runtime) -> None:
    if runtime.config.sync_folder:
        _within(_HOOK_SECONDS, runtime, _both_ways, until(_HOOK_SECONDS / 2))


def receive(runtime: Runtime) -> None:
    if _falls_to_command(runtime):
        _within(_COMMAND_SECONDS, runtime, lambda round: round.receive(), until(BRIEF_WAIT))


def send(runtime: Runtime) -> None:
    if _falls_to_command(runtime):
        _within(_COMMAND_SECONDS, runtime, _both_ways, until(BRIEF_WAIT))


def _falls_to_command(runtime: Runtime) -> bool:
    config = runtime.config
    if not (config.sync_folder and runtime.may_reach_servers) or runtime.database.in_transaction:
        return False
    return pauses.since(config.home) is None and not running_pid(config.home)


def _both_ways(round: "Round") -> bool:
    """A deletion that waits in the folder is heard of before anything is sent."""
    return round.receive() and round.send()


def _within(seconds: float, runtime: Runtime, step: Callable[["Round"], object], stop: Callable[[], bool]) -> None:
    thread = threading.Thread(target=_attempt, args=(runtime, step, stop), daemon=True)
    thread.start()
    thread.join(seconds)


def _attempt(runtime: Runtime, step: Callable[["Round"], object], stop: Callable[[], bool]) -> None:
    from hardwon.syncing.rounds import running

    with suppress(HardwonError, OSError), running(runtime, wait=False, stop=stop) as round:  # `status` tells of it
        if round:
            step(round)


SYNC = Job("syncing", _sync, apart=True)
