"""Runs the local model in a process that gets only the CPU time which nobody else wants.

A thread would not do: put aside while it holds Python's lock, or the store's, it would hold up every hook.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.core import interpreter
from hardwon.core.config import Config
from hardwon.core.errors import ProviderError

if TYPE_CHECKING:
    from hardwon.providers.base import Vectors

_LOWEST = 19


class IdleEmbedder:
    batch_size = 32

    def __init__(self, config: Config, model: str) -> None:
        self.model, self._config = model, config
        self._process = subprocess.Popen(
            interpreter.running(__name__),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0) | getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def embed(self, texts: Sequence[str]) -> "Vectors":
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump((self._config, list(texts)), self._process.stdin)
            self._process.stdin.flush()
            answer: tuple[str, Vectors] | ProviderError = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise ProviderError("The process that embeds in the background has ended.") from error
        if isinstance(answer, ProviderError):
            raise answer
        if answer[0] != self.model:
            raise ProviderError(f"The model has changed from {self.model}. Run `hardwon worker stop`.")
        return answer[1]

    def embed_query(self, text: str) -> "Vectors":
        raise ProviderError("A query cannot wait for an idle machine.")

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError):
            self._process.communicate()


def main() -> None:
    """It ends with its input, and so with the worker."""
    _give_way()
    from hardwon.providers.embeddings import open_embedder

    embedder = None
    with suppress(EOFError):
        while request := pickle.load(sys.stdin.buffer):
            try:
                embedder = embedder or open_embedder(request[0])
                pickle.dump((embedder.model, embedder.embed(request[1])), sys.stdout.buffer)
            except ProviderError as error:
                pickle.dump(ProviderError(str(error)), sys.stdout.buffer)
            sys.stdout.flush()


def _give_way() -> None:
    if sys.platform != "win32":
        os.nice(_LOWEST)
    if sys.platform == "linux":  # which may share the CPU among sessions first, and only then look at a process
        with suppress(OSError):
            os.setsid()
            Path("/proc/self/autogroup").write_text(str(_LOWEST), "ascii")
