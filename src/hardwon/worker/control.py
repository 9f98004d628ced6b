"""Controls the resident worker from outside. A home's worker is whichever process holds its lock file."""

import contextlib
import os
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path

from hardwon.core import diagnostics, interpreter, pauses
from hardwon.core.config import Config
from hardwon.core.errors import HardwonError
from hardwon.core.files import locked, private_folder

_RETRY_SECONDS = 15  # how soon a worker that failed to start is tried again


def lock_path(home: Path) -> Path:
    return home / "run" / "worker.lock"


def starting_path(home: Path) -> Path:
    """Exists from the moment that a worker is launched until it listens."""
    return home / "run" / "worker.starting"


def running_pid(home: Path) -> int | None:
    """The pid in the lock file is believed only while the lock is held, so it is never some other process's."""
    if not lock_path(home).exists():
        return None
    for _ in range(50):
        with locked(lock_path(home), wait=False) as free:
            if free:
                os.truncate(lock_path(home), 0)
                return None
        text = lock_path(home).read_text("ascii", "replace")
        if text.isdecimal() and _is_alive(int(text)):
            return int(text)
        time.sleep(0.01)  # it has only just taken the lock, or another process is looking too
    return None


def may_run(config: Config) -> bool:
    return config.worker == "on" and sys.platform != "win32" and pauses.since(config.home) is None


def revive(config: Config, *, hung: bool = False) -> None:
    """Launch a worker unless there is one, or one is on its way. Does not wait."""
    if not may_run(config):
        return
    if hung:
        stop(config.home, patience=0)
    elif running_pid(config.home):
        return
    marker = starting_path(config.home)
    with contextlib.suppress(FileNotFoundError):
        if abs(time.time() - marker.stat().st_mtime) < _RETRY_SECONDS:
            return
    private_folder(marker.parent)
    marker.touch(0o600)
    import subprocess

    # The shell leaves at once, so the worker is nobody's child and no caller has to reap it.
    subprocess.run(
        ["/bin/sh", "-c", '"$@" &', "sh", *interpreter.running("hardwon.hook.worker")],
        env={**os.environ, "HARDWON_HOME": str(config.home), "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"},
        cwd="/",
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        check=False,
    )


def start(config: Config) -> None:
    if config.worker == "off" or sys.platform == "win32":
        raise HardwonError('The worker is off. It needs worker = "on", and a system with Unix sockets.')
    if pauses.since(config.home) is not None:
        raise HardwonError(pauses.NOTICE)
    starting_path(config.home).unlink(missing_ok=True)
    revive(config)
    if not _soon(lambda: not starting_path(config.home).exists(), 20):
        raise HardwonError(f"The worker did not start. See {diagnostics.log_path(config.home)}.")


def stop(home: Path, patience: float = 3) -> None:
    if sys.platform == "win32":
        return
    with contextlib.suppress(FileNotFoundError):  # one that is on its way would outlive this call
        if time.time() - starting_path(home).stat().st_mtime < patience:
            _soon(lambda: not starting_path(home).exists(), patience)
    if not (pid := running_pid(home)):
        return
    for sent, seconds in ((signal.SIGTERM, patience), (signal.SIGKILL, 1)):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, sent)
        if _soon(lambda: running_pid(home) != pid, seconds):
            return


def _is_alive(pid: int) -> bool:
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
