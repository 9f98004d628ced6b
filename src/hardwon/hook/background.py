"""The worker's work between hooks: emptying the spool, keeping the index warm, and embedding.

It goes in short steps, and takes none while hooks are arriving.
"""

import contextlib
import gc
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NoReturn

from hardwon.capture import places
from hardwon.capture.session_queries import SessionQueries, is_running
from hardwon.core import diagnostics
from hardwon.core.actor import USER
from hardwon.core.errors import HardwonError, ProviderError
from hardwon.core.home import Home
from hardwon.hook.hook_runtime import HookRuntime
from hardwon.index.queries import PassageQueries
from hardwon.index.vectors import vector_queries
from hardwon.ledger.checking import check_code
from hardwon.notes.following import follow_notes
from hardwon.recall.prompting import searcher
from hardwon.reflection.background import Reflecting
from hardwon.retention.actions import expire
from hardwon.runtime.deadlines import until
from hardwon.runtime.drain import drain
from hardwon.teams.syncing import sync_team

_QUIET_SECONDS = 0.2  # without a hook, before a step begins
_MAX_DELAY_SECONDS = 3.0  # under a steady stream of hooks, a step is taken this often all the same
_POLL_SECONDS = 1.0  # for what other processes have written
_SNAPSHOT_SECONDS = 30.0
_NOTES_SECONDS = 10.0
_TEAM_SECONDS = 3.0
_REFLECT_SECONDS = 30.0
_EXPIRY_SECONDS, _RETRY_EXPIRY_SECONDS = 3600.0, 60.0
_MAX_BACKOFF_SECONDS = 60.0
_WRITE_WAIT = 5.0
_INDEX_SECONDS = 600.0
_QUICK_ANSWER_SECONDS = 0.15


class Background:
    def __init__(self, runtime: HookRuntime) -> None:
        self.runtime = runtime
        self._wake = threading.Event()
        self._hooks: set[object] = set()
        self._last_hook = self._last_work = time.monotonic()
        self._model = ""
        self._next_expiry = 0.0
        self._due: dict[str, float] = {}
        self._failures: dict[str, int] = {}
        self._reflecting = Reflecting(runtime, self._note_work)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        self._hooks.add(token := object())
        try:
            yield
        finally:
            self._last_hook = time.monotonic()
            self._hooks.discard(token)
            self._wake.set()

    def is_idle(self) -> bool:
        return time.monotonic() - max(self._last_hook, self._last_work) > self.runtime.config.worker_idle_seconds

    def run(self) -> NoReturn:
        self._attempt("loading the model", self._load_model)
        self._attempt("clearing up", Home(self.runtime.config.home).sweep)
        gc.freeze()  # a full collection over every loaded module would stall a hook
        if self.runtime.config.team_url:  # apart, since a server can hang
            threading.Thread(target=self._follow_team, daemon=True).start()
        while True:
            self._watch_server()
            self._attempt("emptying the spool", self._drain)
            self._attempt("learning", self._learn)
            self._attempt("reflecting", self._reflecting.start, every=_REFLECT_SECONDS)
            self._attempt("reading notes", self._follow_notes, every=_NOTES_SECONDS)
            self._attempt("expiring outputs", self._expire, every=_RETRY_EXPIRY_SECONDS)
            self._attempt("refreshing the index", self._warm)
            self._attempt("writing the snapshot", self.runtime.publish, every=_SNAPSHOT_SECONDS)
            self._attempt("loading the model", self._load_model)
            self._attempt("indexing vectors", self._index_vectors, every=_INDEX_SECONDS)
            deadline = time.monotonic() + _POLL_SECONDS * 5  # then the index takes in the new vectors
            while self._attempt("embedding", self._embed) and not self._wake.is_set() and time.monotonic() < deadline:
                pass
            if time.monotonic() < deadline:
                self._wake.wait(_POLL_SECONDS)
            self._wait_for_quiet()

    def _follow_team(self) -> NoReturn:
        while True:
            self._attempt("reaching the team", lambda: sync_team(self.runtime, wait=False, stop=until(_TEAM_SECONDS)))
            time.sleep(_TEAM_SECONDS)

    def _wait_for_quiet(self) -> None:
        deadline = time.monotonic() + _MAX_DELAY_SECONDS
        while (self._hooks or time.monotonic() - self._last_hook < _QUIET_SECONDS) and time.monotonic() < deadline:
            time.sleep(_QUIET_SECONDS / 4)
        self._wake.clear()

    def _attempt(self, doing: str, step: Callable[[], object], every: float = 0) -> object:
        """A step that fails is reported, and tried again ever more slowly."""
        if time.monotonic() < self._due.get(doing, 0):
            return None
        try:
            result = step()
        except Exception as error:
            failures = self._failures[doing] = self._failures.get(doing, 0) + 1
            self._due[doing] = time.monotonic() + min(2.0 ** min(failures, 10), _MAX_BACKOFF_SECONDS)
            if failures == 1:
                diagnostics.report(self.runtime.config.home, doing, error)
            return None
        self._failures[doing], self._due[doing] = 0, time.monotonic() + every
        return result

    def _note_work(self) -> None:
        self._last_work = time.monotonic()

    def _load_model(self) -> None:
        if not self._model and self.runtime.config.embeddings != "off":
            with contextlib.suppress(ProviderError):  # `doctor` and `stats` name this state; `setup` may yet mend it
                self._model = self.runtime.load_embedder().model

    def _watch_server(self) -> None:
        """Hooks leave a slow server alone until it answers quickly again, and then what waits need wait no longer."""
        if Home(self.runtime.config.home).store_outage.age() is not None:
            with contextlib.suppress(HardwonError):
                self.runtime.database.value("SELECT 1")  # which may have to connect
                asked = time.monotonic()
                self.runtime.database.value("SELECT 1")
                if time.monotonic() - asked < _QUICK_ANSWER_SECONDS:
                    Home(self.runtime.config.home).store_outage.clear()
                    self._due.clear()

    def _index_vectors(self) -> None:
        """In a thread, since the server takes minutes over it."""
        if self._model and self.runtime.store.shared:
            step = partial(vector_queries(self.runtime.store).keep_index, self._model)
            threading.Thread(target=self._attempt, args=("building the vector index", step), daemon=True).start()

    def _drain(self) -> None:
        if self.runtime.spool.waiting():
            drain(self.runtime.store, self.runtime.config, wait=_WRITE_WAIT)

    def _learn(self) -> None:
        overdue = until(_MAX_DELAY_SECONDS)
        if self.runtime.study(wait=False, stop=lambda: self._wake.is_set() or overdue()):
            self._last_work = time.monotonic()

    def _expire(self) -> None:
        if time.monotonic() >= self._next_expiry:
            overdue = until(_MAX_DELAY_SECONDS)
            done = expire(self.runtime, USER, wait=_WRITE_WAIT, stop=lambda: self._wake.is_set() or overdue())
            is_unfinished = self._wake.is_set() or done.outputs or done.telemetry
            self._next_expiry = time.monotonic() + (0 if is_unfinished else _EXPIRY_SECONDS)

    def _follow_notes(self) -> None:
        """In each project where an agent is at work, from the worktree of its latest session."""
        rows = SessionQueries(self.runtime.store).recent(None, 50, mine=True)
        roots = {row["project"]: row["root"] for row in reversed(rows) if is_running(row, time.time()) and row["root"]}
        follow_notes(self.runtime, map(places.locate, roots.values()), _POLL_SECONDS)
        for root in roots.values():
            check_code(self.runtime, places.locate(root))

    def _warm(self) -> None:
        searcher(self.runtime).index.warm(self._model)

    def _embed(self) -> int:
        from hardwon.recall.backfill import embed_next

        if not self._model or not PassageQueries(store := self.runtime.store).to_embed(self._model, 1):
            return 0
        vector_queries(store).require_model(self._model)
        with store.exclusive("embedding") as claimed:  # or every machine would embed the same passages
            embedder = self.runtime.embedder()
            done = embed_next(store, embedder, embedder.batch_size, wait=_WRITE_WAIT) if claimed else 0
        if done:
            self._note_work()
        return done
