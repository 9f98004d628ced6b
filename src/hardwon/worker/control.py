"""Controls the resident worker from outside. A home's worker is whichever process holds its lock file."""

import contextlib
import os
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path

from hardwon.core import interpreter, pauses
from hardwon.core.config import Config
from hardwon.core.errors import HardwonError
from hardwon.core.files import locked, remove_file
from hardwon.core.home import Home

_RETRY_SECONDS = 15  # how soon a worker that failed to start is tried again
_HUNG_SECONDS = 10  # without a sign of life. A busy machine may keep a healthy worker waiting for several


def running_pid(home: Path) -> int | None:
    """The pid in the lock file is believed only while the lock is held, so it is never some other process's."""
    if not (lock := Home(home).worker_lock).exists():
        return None
    for _ in range(50):
        with locked(lock, wait=False) as free:
            if free:
                os.truncate(lock, 0)
                return None
        text = lock.read_text("ascii", "replace")
        if text.isdecimal() and _is_alive(int(text)):
            return int(text)
        time.sleep(0.01)  # it has only just taken the lock, or another process is looking too
    return None


def may_run(config: Config) -> bool:
    return config.worker == "on" and pauses.since(config.home) is None


def revive(config: Config, *, was_late: bool = False) -> None:
    """Launch a worker unless there is one, or one is on its way. Does not wait."""
    if not may_run(config):
        return
    late = Home(config.home).worker_late
    if was_late and not late.is_set():
        late.set()
    elif was_late and (late.age() or 0) > _HUNG_SECONDS:
        stop(config.home, patience=0)
    if running_pid(config.home):
        return
    late.clear()
    starting = Home(config.home).worker_starting
    if (age := starting.age()) is not None and age < _RETRY_SECONDS:
        return
    starting.set()
    settings = {"HARDWON_HOME": str(config.home), "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}
    command, environ = interpreter.running("hardwon.hook.worker"), {**os.environ, **settings}
    if sys.platform == "win32":
        from hardwon.worker import windows

        remove_file(Home(config.home).worker_address)  # a dead worker's port refuses only after two seconds
        windows.launch(command, environ)
        return
    import subprocess

    # The shell leaves at once, so the worker is nobody's child and no caller has to reap it.
    subprocess.run(
        ["/bin/sh", "-c", '"$@" &', "sh", *command],
        env=environ,
        cwd="/",
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        check=False,
    )


def start(config: Config) -> None:
    if config.worker == "off":
        raise HardwonError('The worker is off. It needs worker = "on".')
    if pauses.since(config.home) is not None:
        raise HardwonError(pauses.NOTICE)
    starting = Home(config.home).worker_starting
    if not running_pid(config.home):  # one that holds the lock may not be listening yet, and is waited for too
        starting.clear()
        revive(config)
    if not _soon(lambda: not starting.is_set(), 20) and not running_pid(config.home):
        raise HardwonError(f"The worker did not start. See {Home(config.home).log}.")


def stop(home: Path, patience: float = 3) -> None:
    starting = Home(home).worker_starting
    if (age := starting.age()) is not None and age < patience:  # one that is on its way would outlive this call
        _soon(lambda: not starting.is_set(), patience)
    if not (pid := running_pid(home)):
        return
    for sent, seconds in ((signal.SIGTERM, patience), (getattr(signal, "SIGKILL", signal.SIGTERM), 1)):
        with contextlib.suppress(OSError):  # it has gone, or is going
            os.kill(pid, sent)
        if _soon(lambda: running_pid(home) != pid, seconds):
            break
    if sys.platform == "win32":  # where it had no chance to clear up
        remove_file(Home(home).worker_address)


def _is_alive(pid: int) -> bool:
    if sys.platform == "win32":
        from hardwon.worker import windows

        return windows.is_alive(pid)
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True


def _soon(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True
