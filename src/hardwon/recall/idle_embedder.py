"""Runs the local model in a process that gets only the CPU time which nobody else wants.

A thread would not do: put aside while it holds Python's lock, or the store's, it would hold up every hook.
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.core.config import Config
from hardwon.core.errors import ProviderError
from hardwon.core.helper_process import HelperProcess, serve

if TYPE_CHECKING:
    from hardwon.providers.base import Vectors

_LOWEST = 19


class IdleEmbedder(HelperProcess):
    batch_size = 32

    def __init__(self, config: Config, model: str) -> None:
        super().__init__(__name__, windows_flags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0))
        self.model, self._config = model, config

    def embed(self, texts: Sequence[str]) -> "Vectors":
        answer: Vectors | str | None = self.ask(self._config, self.model, list(texts))
        if answer is None or isinstance(answer, str):
            raise ProviderError(answer or "The process that embeds in the background has ended.")
        return answer

    def embed_query(self, text: str) -> "Vectors":
        raise ProviderError("A query cannot wait for an idle machine.")


def main() -> None:
    _give_way()
    from hardwon.providers.embeddings import open_embedder

    opened = cache(open_embedder)

    def answer(config: Config, model: str, texts: list[str]) -> "Vectors | str":
        try:
            embedder = opened(config)
            return embedder.embed(texts) if embedder.model == model else f"The model is no longer {model}."
        except ProviderError as error:
            return str(error)

    serve(answer)


def _give_way() -> None:
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.kernel32.SetPriorityClass(ctypes.c_void_p(-1), subprocess.IDLE_PRIORITY_CLASS)  # this process
    else:
        os.nice(_LOWEST)
    if sys.platform == "linux":  # which may share the CPU among sessions first, and only then look at a process
        with suppress(OSError):
            os.setsid()
            Path("/proc/self/autogroup").write_text(str(_LOWEST), "ascii")
