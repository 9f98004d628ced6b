"""Shares a large import among a few processes, which write to the store as any others may.

A folder's files stay together and in order, so that a fork is read after the session that it copies.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from hardwon.capture.imported import Imported
from hardwon.capture.importer import COUNTS, Importer, Pending
from hardwon.core import interpreter
from hardwon.core.config import Config
from hardwon.core.findings import Progress
from hardwon.core.model import Place
from hardwon.store import Store
from hardwon.store.opening import open_store

_BYTES_A_PROCESS = 12 * 2**20  # less is read in about the time that a process takes to start
_MAX_PROCESSES = 4


def import_logs(
    store: Store, config: Config, place: Place | None, paths: list[Path], progress: Progress | None
) -> Imported:
    importer = Importer(store, config, place)
    pending = importer.pending(paths)
    total, done = sum(log.size for log in pending), Counter[int]()
    own, *others = shares(pending, min(_cores(), _MAX_PROCESSES, total // _BYTES_A_PROCESS))

    def reporter(share: int) -> Callable[[int], None]:
        def report(size: int) -> None:
            done[share] += size
            if progress:
                progress(min(total, sum(list(done.values()))), total)

        return report

    with ExitStack() as stack:
        helpers = [
            stack.enter_context(closing(_Helper(config, place, share, reporter(number))))
            for number, share in enumerate(others, 1)
        ]
        results = [importer.read(own, reporter(0))]
        for helper, share in zip(helpers, others, strict=True):
            # Whatever stopped a helper is met again here, where it can be reported.
            results.append(helper.result() or Importer(store, config, place).read(share))
    skipped = sorted((entry for result in results for entry in result.skipped), key=lambda entry: entry.path)
    counts: dict[str, Any] = {name: sum(getattr(result, name) for result in results) for name in ("files", *COUNTS)}
    return Imported(skipped=tuple(skipped), **counts)


def shares(pending: list[Pending], count: int) -> list[list[Pending]]:
    """At least one share, of about equal sizes."""
    folders: dict[Path, list[Pending]] = {}
    for log in pending:
        folders.setdefault(log.path.parent, []).append(log)
    sizes, owner = [0] * max(1, min(count, len(folders))), {}
    for size, folder in sorted(
        ((sum(log.size for log in logs), folder) for folder, logs in folders.items()), reverse=True
    ):
        owner[folder] = sizes.index(min(sizes))
        sizes[owner[folder]] += size
    return [[log for log in pending if owner[log.path.parent] == share] for share in range(len(sizes))]


class _Helper:
    def __init__(
        self, config: Config, place: Place | None, share: list[Pending], report: Callable[[int], None]
    ) -> None:
        self._result: Imported | None = None
        self._process = subprocess.Popen(
            interpreter.running(__name__), stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self._thread = threading.Thread(target=self._converse, args=((config, place, share), report), daemon=True)
        self._thread.start()

    def result(self) -> Imported | None:
        self._thread.join()
        return self._result

    def close(self) -> None:
        self._process.kill()
        self._process.wait()

    def _converse(self, task: object, report: Callable[[int], None]) -> None:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError, EOFError, pickle.UnpicklingError), self._process.stdout as answers:
            with self._process.stdin as requests:
                pickle.dump(task, requests)
            while isinstance(answer := pickle.load(answers), int):
                report(answer)
            self._result = answer


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def main() -> None:
    """A helper. If its parent has gone, the next report ends it."""

    def answer(message: object) -> None:
        pickle.dump(message, sys.stdout.buffer)
        sys.stdout.flush()

    config, place, share = pickle.load(sys.stdin.buffer)
    with closing(open_store(config)) as store:
        result = Importer(store, config, place).read(share, answer)
    answer(result)
