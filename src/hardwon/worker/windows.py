"""Starts the worker on Windows, and tells whether it lives. There, `os.kill(pid, 0)` would send a Ctrl-C."""

import subprocess
import sys
from functools import partial
from pathlib import Path

if sys.platform == "win32":
    import _winapi

    # With no console at all, each `git` that the worker runs would open a window.
    _APART = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP

    def launch(command: list[str], environ: dict[str, str]) -> None:
        quiet, root = subprocess.DEVNULL, Path(sys.executable).anchor  # a folder that it ran in could not be deleted
        start = partial(subprocess.Popen, command, env=environ, cwd=root, stdin=quiet, stdout=quiet, stderr=quiet)
        try:
            start(creationflags=_APART | subprocess.CREATE_BREAKAWAY_FROM_JOB)  # or it may end with the hook
        except PermissionError:  # the host's job lets nothing leave
            start(creationflags=_APART)

    def is_alive(pid: int) -> bool:
        try:
            process = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
        except OSError:
            return False
        try:
            return _winapi.WaitForSingleObject(process, 0) == _winapi.WAIT_TIMEOUT
        finally:
            _winapi.CloseHandle(process)
