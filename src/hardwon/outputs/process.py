"""Runs a command as its caller would have, with the same stdin, signals and exit code, and hands over its output."""

import contextlib
import errno
import os
import queue
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence

from hardwon.shell.wrappers import ASSIGNMENT

_FORWARDED = [getattr(signal, f"SIG{name}", None) for name in ("INT", "TERM", "HUP", "QUIT", "USR1", "USR2")]
_PIECE = 2**18
_LINGER = 0.5  # seconds spent waiting for more, from processes that the command left behind
_LEFT_OVER = 2**25  # bytes taken from them


def run(argv: Sequence[str], feed: Callable[[bytes], None]) -> int:
    """Both streams go to `feed`, in their order. Returns the exit code as a shell gives it."""
    started: list[subprocess.Popen[bytes]] = []
    with _forwarding(started) as missed:
        try:
            started.append(child := _start(list(argv)))
        except OSError as error:
            missing = isinstance(error, FileNotFoundError)
            feed(os.fsencode(f"hardwon: {argv[0]}: {'command not found' if missing else error.strerror}\n"))
            return 127 if missing else 126
        for number in missed:
            child.send_signal(number)
        try:
            for piece in _pieces(child):
                feed(piece)
        except BaseException:
            child.terminate()
            raise
        code = child.wait()
    return code if code >= 0 else 128 - code


def _start(argv: list[str]) -> subprocess.Popen[bytes]:
    def start(words: list[str]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, bufsize=0, close_fds=False)

    is_script = len(argv) == 1 and re.search(r"[\s;|&<>$]", argv[0]) and not shutil.which(argv[0])
    if sys.platform == "win32":  # outside Git Bash, the `bash` on PATH is WSL's, which is another machine
        shell = (
            [shutil.which("bash") or "bash", "-c"] if "MSYSTEM" in os.environ else ["powershell", "-NoProfile", "-c"]
        )
        return start([*shell, argv[0]] if is_script else [shutil.which(argv[0]) or argv[0], *argv[1:]])
    if is_script:
        return start([shutil.which("bash") or "/bin/sh", "-c", argv[0]])
    try:
        return start(["env", *argv] if ASSIGNMENT.match(argv[0]) else argv)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
        return start(["/bin/sh", shutil.which(argv[0]) or argv[0], *argv[1:]])  # a script with no #! line


def _pieces(child: subprocess.Popen[bytes]) -> Iterator[bytes]:
    """Until the pipe closes or, if a process left in the background holds it, until soon after the command ends."""
    pieces: queue.Queue[bytes] = queue.Queue(16)
    assert child.stdout
    pipe = child.stdout

    def read() -> None:
        with pipe:
            while piece := pipe.read(_PIECE):
                pieces.put(piece)
        pieces.put(b"")

    threading.Thread(target=read, daemon=True).start()
    waited, left_over = 0.0, 0
    while waited < _LINGER and left_over < _LEFT_OVER:
        ended, start, size = child.poll() is not None, time.monotonic(), 0
        with contextlib.suppress(queue.Empty):
            if not (piece := pieces.get(timeout=0.1)):
                return
            size = len(piece)
        if ended:
            waited, left_over = waited + time.monotonic() - start, left_over + size
        if size:
            yield piece


@contextlib.contextmanager
def _forwarding(started: list[subprocess.Popen[bytes]]) -> Iterator[list[int]]:
    """Passes signals on, so that we outlive the command and can report. Yields those that came before it began."""
    missed: list[int] = []

    def forward(number: int, _: object) -> None:
        if not started:
            missed.append(number)
        elif number != signal.SIGINT or not _in_foreground():  # a terminal has already told the whole group
            started[0].send_signal(number)

    numbers = filter(None, _FORWARDED) if threading.current_thread() is threading.main_thread() else ()
    # One that is ignored, as under nohup, stays ignored for the command too.
    before = {n: signal.signal(n, forward) for n in numbers if signal.getsignal(n) != signal.SIG_IGN}
    try:
        yield missed
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _in_foreground() -> bool:
    if sys.platform == "win32":
        return True
    for descriptor in (0, 1, 2):
        with contextlib.suppress(OSError):
            return os.tcgetpgrp(descriptor) == os.getpgrp()
    return False
