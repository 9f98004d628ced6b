"""The syncing that nobody asks for: the worker's, or else that of commands and hooks."""

import threading
from collections.abc import Callable
from contextlib import suppress

from hardwon.core import diagnostics, pauses
from hardwon.core.errors import ConfigError, HardwonError
from hardwon.core.home import Home
from hardwon.runtime.deadlines import BRIEF_WAIT, until
from hardwon.runtime.job import NEXT_ROUND, STEP_SECONDS, Job, JobContext
from hardwon.runtime.runtime import Runtime
from hardwon.syncing.health import current_settings, standing
from hardwon.worker.control import running_pid

_EVERY_SECONDS = 10.0
_HOOK_SECONDS = 1.0
_COMMAND_SECONDS, _RETRY_SECONDS = 10.0, 60.0  # a mount whose server is away never answers


def _sync(worker: JobContext) -> float:
    with suppress(ConfigError):  # hooks tell of it
        if current_settings(worker.runtime).sync_folder:
            _attempt(worker.runtime, overdue := until(STEP_SECONDS))
            if overdue():
                worker.note_work()
                return NEXT_ROUND
    return _EVERY_SECONDS


def sync_briefly(runtime: Runtime) -> None:
    if runtime.config.sync_folder:
        ends_within(_HOOK_SECONDS, lambda: _attempt(runtime, until(_HOOK_SECONDS / 2)))


def receive(runtime: Runtime) -> None:
    _for_command(runtime, sends=False)


def send(runtime: Runtime) -> None:
    _for_command(runtime, sends=True)


def ends_within(seconds: float, step: Callable[[], object]) -> bool:
    """One that overruns is left behind, to end with the process."""
    (thread := threading.Thread(target=step, daemon=True)).start()
    thread.join(seconds)
    return not thread.is_alive()


def _for_command(runtime: Runtime, *, sends: bool) -> None:
    if _falls_to_command(runtime):
        sends = sends or bool(standing(runtime.config).problem)  # which only a whole round can show to be over
        if not ends_within(_COMMAND_SECONDS, lambda: _attempt(runtime, until(BRIEF_WAIT), sends=sends)):
            Home(runtime.config.home).sync_outage.set()


def _falls_to_command(runtime: Runtime) -> bool:
    config = runtime.config
    if not (config.sync_folder and runtime.may_reach_servers) or runtime.database.in_transaction:
        return False
    if (age := Home(config.home).sync_outage.age()) is not None and age < _RETRY_SECONDS:
        return False
    return pauses.since(config.home) is None and not running_pid(config.home)


def _attempt(runtime: Runtime, stop: Callable[[], bool], *, sends: bool = True) -> None:
    """It takes in first, so that it hears of a deletion before it sends anything."""
    try:
        from hardwon.syncing.rounds import running

        with running(runtime, wait=False, stop=stop) as round:
            if round and round.receive() and sends:
                round.send()
    except (HardwonError, OSError):
        pass  # `status` and `doctor` tell of it
    except Exception as error:
        diagnostics.report(runtime.config.home, "syncing", error)


SYNC = Job("syncing", _sync, apart=True)
