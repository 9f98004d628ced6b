"""Hooks and the worker must keep quiet, so their failures go to a small private file that `doctor` reads."""

import contextlib
import time
from pathlib import Path

from hardwon.core.files import open_private
from hardwon.core.home import Home
from hardwon.core.redact import redact

_MAX_BYTES = 256 * 2**10


def report(home: Path, doing: str, error: BaseException) -> None:
    """Append one line: the time in UTC, what was being done, the error and where it arose. Never raises."""
    where, trace = "", error.__traceback__
    while trace:
        where, trace = f" ({Path(trace.tb_frame.f_code.co_filename).name}:{trace.tb_lineno})", trace.tb_next
    message = " ".join(redact(f"{doing}: {type(error).__name__}: {error}").split())[:600]
    line = f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())} {message}{where}\n"
    with contextlib.suppress(OSError):
        path = Home(home).log
        if path.exists() and path.stat().st_size > _MAX_BYTES:
            path.replace(Home(home).older_log)
        with open_private(path, "ab") as file:
            file.write(line.encode("utf-8", "replace"))
