"""Runs the worker's jobs, round after round. It begins no round while hooks are arriving."""

import contextlib
import threading
import time
from collections.abc import Iterator
from typing import NoReturn

from hardwon import wiring
from hardwon.core import diagnostics
from hardwon.core.errors import HardwonError
from hardwon.core.home import Home
from hardwon.core.loading import load
from hardwon.hook.hook_runtime import HookRuntime
from hardwon.runtime.job import NEVER, Job, JobContext

_QUIET_SECONDS = 0.2  # without a hook, before a round begins
_MAX_DELAY_SECONDS = 3.0  # under a steady stream of hooks, a round begins this often all the same
_POLL_SECONDS = 1.0  # for what other processes have written
_MAX_BACKOFF_SECONDS = 60.0
_QUICK_ANSWER_SECONDS = 0.15


class Background:
    def __init__(self, runtime: HookRuntime) -> None:
        self.runtime = runtime
        self._jobs: list[Job] = list(map(load, wiring.JOBS))
        self._context = JobContext(runtime)
        self._hooks: set[object] = set()
        self._last_hook = time.monotonic()
        self._due: dict[Job, float] = {}
        self._failures: dict[Job, int] = {}

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        self._hooks.add(token := object())
        try:
            yield
        finally:
            self._last_hook = time.monotonic()
            self._hooks.discard(token)
            self._context.hook_arrived.set()

    def is_idle(self) -> bool:
        busy_at = max(self._last_hook, self._context.last_work)
        return time.monotonic() - busy_at > self.runtime.config.worker_idle_seconds

    def run(self) -> NoReturn:
        self._watch_server()
        for job in self._jobs:  # the first round, in which each job that runs apart gets its thread
            if job.apart:
                threading.Thread(target=self._repeat, args=(job,), daemon=True).start()
            else:
                self._attempt(job)
        while True:
            if not self._context.has_backlog:
                self._context.hook_arrived.wait(_POLL_SECONDS)
            self._context.has_backlog = False
            self._wait_for_quiet()
            self._watch_server()
            for job in self._jobs:
                if not job.apart:
                    self._attempt(job)

    def _repeat(self, job: Job) -> None:
        while self._due.get(job) != NEVER:
            self._attempt(job)
            time.sleep(_POLL_SECONDS)

    def _wait_for_quiet(self) -> None:
        deadline = time.monotonic() + _MAX_DELAY_SECONDS
        while (self._hooks or time.monotonic() - self._last_hook < _QUIET_SECONDS) and time.monotonic() < deadline:
            time.sleep(_QUIET_SECONDS / 4)
        self._context.hook_arrived.clear()

    def _attempt(self, job: Job) -> None:
        """If it is due. One that fails is reported, and tried again ever more slowly."""
        if time.monotonic() < self._due.get(job, 0):
            return
        try:
            pause, self._failures[job] = job.run(self._context), 0
        except Exception as error:
            failures = self._failures[job] = self._failures.get(job, 0) + 1
            pause = min(2.0 ** min(failures, 10), _MAX_BACKOFF_SECONDS)
            if failures == 1:
                diagnostics.report(self.runtime.config.home, job.doing, error)
        self._due[job] = time.monotonic() + pause

    def _watch_server(self) -> None:
        """Hooks leave a slow server alone until it answers quickly again, and then what waits need wait no longer."""
        if (outage := Home(self.runtime.config.home).store_outage).is_set():
            with contextlib.suppress(HardwonError):
                self.runtime.database.value("SELECT 1")  # which may have to connect
                asked = time.monotonic()
                self.runtime.database.value("SELECT 1")
                if time.monotonic() - asked < _QUICK_ANSWER_SECONDS:
                    outage.clear()
                    self._due.clear()
