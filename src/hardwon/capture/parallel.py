"""Has other processes read, mask and split the logs of a large import. This one stores them all, in their order."""

import gc
import os
import sys
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import cache
from pathlib import Path
from queue import SimpleQueue

from hardwon.capture.log_reader import LogReader, Reading, Recording
from hardwon.core.config import Config
from hardwon.core.helper_process import HelperProcess, serve
from hardwon.core.model import Place

Recorded = tuple[Reading, Recording] | None  # None leaves the log to the writer, which reports what is wrong with it

_BYTES_A_PROCESS = 12 * 2**20  # less is read in about the time that a process takes to start
_MAX_PROCESSES = 6
_AHEAD = 24  # logs


def recordings(
    config: Config, place: Place | None, logs: Sequence[tuple[Path, str, str]], size: int
) -> Generator[Recorded, None, None]:
    """One for each of the logs, which are given as `LogReader.read` takes them."""
    if (count := min(_cores(), _MAX_PROCESSES, len(logs), size // _BYTES_A_PROCESS)) < 2:
        yield from [None] * len(logs)
        return
    idle, waiting = SimpleQueue[HelperProcess](), deque[Future[Recorded]]()

    def record(log: tuple[Path, str, str]) -> Recorded:
        helper = idle.get()
        try:
            recorded: Recorded = helper.ask(config, place, *log)
            return recorded
        finally:
            idle.put(helper)

    with ThreadPoolExecutor(count) as threads, ExitStack() as helpers:
        for _ in range(count):
            idle.put(helpers.enter_context(closing(HelperProcess(__name__))))
        for log in logs:
            waiting.append(threads.submit(record, log))
            if len(waiting) > _AHEAD:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def main() -> None:
    reader = cache(LogReader)

    def answer(config: Config, place: Place | None, path: Path, id: str, resume: str) -> Recorded:
        with suppress(MemoryError):
            return reader(config, place).read(path, id, resume, recording := Recording()), recording
        return None

    gc.set_threshold(100_000)  # parsed JSON holds no cycles, and is most of what is made
    serve(answer)
