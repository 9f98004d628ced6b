"""Runs the worker's jobs, round after round. They stand still for a hook, and rest when nothing happens."""

import _thread
import contextlib
import ctypes
import gc
import signal
import sys
import threading
import time
from collections.abc import Iterator
from typing import NoReturn

from hardwon import wiring
from hardwon.core import diagnostics
from hardwon.core.errors import HardwonError
from hardwon.core.files import stamp
from hardwon.core.home import Home
from hardwon.core.loading import load
from hardwon.hook.hook_runtime import HookRuntime
from hardwon.runtime.job import NEVER, Job, JobContext

_QUIET_SECONDS = 0.2  # without a hook, before a round begins
_MAX_DELAY_SECONDS = 3.0  # under a steady stream of hooks, a round begins this often all the same
_POLL_SECONDS = 1.0  # for what other processes have written
_LONGEST_POLL_SECONDS = 30.0  # for what leaves no sign in the home: a server's rows, and the passing of time
_MAX_BACKOFF_SECONDS = 60.0
_QUICK_ANSWER_SECONDS = 0.15
_GLANCE_SECONDS, _LONGEST_STILL_SECONDS = 0.004, 0.5
_RESTS_AFTER = 1 / 6  # of the time after which an idle worker leaves


class Background:
    def __init__(self, runtime: HookRuntime) -> None:
        self.runtime = runtime
        self._jobs: list[Job] = list(map(load, wiring.JOBS))
        self._context = JobContext(runtime)
        self._hooks: set[object] = set()
        self._last_hook = time.monotonic()
        self._due: dict[Job, float] = {}
        self._failures: dict[Job, int] = {}
        self._rounds, self._is_in_round = 0, False
        self._may_stop_at = 0.0

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        self._hooks.add(token := object())
        self._interrupt()
        try:
            yield
        finally:
            self._last_hook = time.monotonic()
            self._hooks.discard(token)
            self._context.hook_arrived.set()

    @property
    def has_hooks(self) -> bool:
        return bool(self._hooks)

    def is_idle(self) -> bool:
        return self._idle_seconds() > self.runtime.config.worker_idle_seconds

    def run(self) -> NoReturn:
        """In the main thread, which is the only one that Python lets another interrupt."""
        signal.signal(signal.SIGINT, self._stand_still)
        self._round()
        while True:
            self._wait_for_change()
            self._wait_for_quiet()
            self._round()

    def _round(self) -> None:
        context, was_resting, self._is_in_round = self._context, self._context.is_resting, True
        context.is_resting = self._idle_seconds() > self.runtime.config.worker_idle_seconds * _RESTS_AFTER
        self._watch_server()
        for job in self._jobs:
            if not job.apart:
                self._attempt(job)
            elif not self._rounds:
                threading.Thread(target=self._repeat, args=(job,), daemon=True).start()
        if context.is_resting and not was_resting:
            self._give_memory_back()
        self._rounds, self._is_in_round = self._rounds + 1, False

    def _interrupt(self, delay: float = 0) -> None:
        if delay:
            time.sleep(delay)
        if self._is_in_round and self._hooks:
            _thread.interrupt_main()

    def _stand_still(self, *_: object) -> None:
        """A hook lets go of the interpreter hundreds of times, and would have to win it back from a job each time.

        A hook that uses no CPU may be waiting for a lock that the job holds, so the job then goes on for a moment.
        """
        if (began := time.monotonic()) < self._may_stop_at:
            return
        self._may_stop_at = NEVER
        while self._hooks and time.monotonic() < began + _LONGEST_STILL_SECONDS:
            used = time.process_time()
            time.sleep(_GLANCE_SECONDS)
            if time.process_time() - used < _GLANCE_SECONDS / 4:
                _thread.start_new_thread(self._interrupt, (_GLANCE_SECONDS,))  # `threading` would take a lock
                self._may_stop_at = 0
                return
        self._may_stop_at = time.monotonic() + (time.monotonic() - began) / 8  # hooks on end must not starve the jobs

    def _idle_seconds(self) -> float:
        return time.monotonic() - max(self._last_hook, self._context.last_work)

    def _wait_for_change(self) -> None:
        """The longer nothing has happened, the longer it waits."""
        home, context = Home(self.runtime.config.home), self._context
        signs = (home.spool, home.store, home.store.with_name(home.store.name + "-wal"))
        before, due = list(map(stamp, signs)), time.monotonic() + min(self._idle_seconds() / 2, _LONGEST_POLL_SECONDS)
        while not (context.has_backlog or context.hook_arrived.wait(_POLL_SECONDS)):
            if time.monotonic() > due or list(map(stamp, signs)) != before:
                break
        context.has_backlog = False

    def _give_memory_back(self) -> None:
        self.runtime.database.close()  # only the connections that are not in use, each with its cache
        gc.collect()
        if sys.platform == "linux":
            with contextlib.suppress(AttributeError):  # only glibc keeps what was freed, and has this
                ctypes.CDLL(None).malloc_trim(0)

    def _repeat(self, job: Job) -> None:
        while self._due.get(job) != NEVER:
            rounds = self._rounds
            self._attempt(job)
            awaits_round = self._due.get(job, 0) <= time.monotonic()
            time.sleep(_POLL_SECONDS)
            while awaits_round and self._rounds == rounds:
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
