"""Another process of Hardwon's, which answers requests over its pipes and ends when they close.

Unlike one from `multiprocessing`, it never imports the main module of the program that uses Hardwon.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from hardwon.core import interpreter


class HelperProcess:
    def __init__(self, module: str, *, windows_flags: int = 0) -> None:
        """The module's `main()` calls `serve`."""
        self.process = subprocess.Popen(
            interpreter.running(module),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=windows_flags | getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def ask(self, *request: object) -> Any:
        """None if it has died."""
        assert self.process.stdin and self.process.stdout
        with suppress(OSError, ValueError, EOFError, pickle.UnpicklingError):
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        return None

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            with suppress(OSError):
                pipe.close()


def serve(answer: Callable[..., object]) -> None:
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        pickle.dump(answer(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.flush()
