"""One home's settings, store and model, each opened when first needed, and kept fresh around every action."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import IntEnum
from typing import TYPE_CHECKING, Self, TypeVar, cast

from hardwon import wiring
from hardwon.capture import clock
from hardwon.capture.session_queries import SessionQueries
from hardwon.capture.spool import ClosedSpool, Spool
from hardwon.core import diagnostics
from hardwon.core.config import Config
from hardwon.core.errors import HardwonError, StoreError
from hardwon.core.home import Home
from hardwon.core.loading import load
from hardwon.runtime import learning, snapshots, upgrade
from hardwon.runtime.deadlines import BRIEF_WAIT, until
from hardwon.runtime.drain import drain
from hardwon.store import Store
from hardwon.store.opening import DEFAULT_WAIT, connect, open_store
from hardwon.store.upgrade import UpgradeQueries

if TYPE_CHECKING:
    from hardwon.providers.base import Embedder


Helper = TypeVar("Helper")

_LEARNING_POLL = 0.05
_READER_LEARNING_SECONDS = 10.0


class Fresh(IntEnum):
    """What is brought up to date before an action first uses the store. Each includes those above it."""

    AS_IS = 0
    CAPTURED = 1  # what hooks have spooled, and teammates have sent
    LEARNED = 2
    PUBLISHED = 3  # the snapshots that stop a tool call, so that an answer agrees with the hooks


class _Acting(threading.local):
    """The action that a thread is in, together with those that it has called."""

    depth = 0
    due = reached = Fresh.AS_IS
    publishes = False
    writes = 0  # the store's count, when nothing was left to publish


class FreshStore:
    """The part of `Runtime` that knows nothing of projects."""

    may_reach_servers = True  # other than the store's own

    def __init__(self, config: Config, *, wait: float = DEFAULT_WAIT, read_only: bool = False) -> None:
        """`wait` is how many seconds a write waits for another writer."""
        self.config, self.read_only = config, read_only
        self.spool = (ClosedSpool if read_only else Spool)(config.home)
        self.wait = wait
        self._opening = threading.RLock()
        self._loading_model = threading.Lock()
        self._connecting = threading.Lock()
        self._database: Store | None = None
        self._store: Store | None = None
        self._embedder: Embedder | None = None
        self._helpers: dict[object, object] = {}
        self._acting = _Acting()
        self._has_tried_upgrade = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        for resource in (self._database, self._embedder):
            if resource:
                resource.close()
        self._database = self._store = self._embedder = None
        self._acting.writes = 0  # the next connection counts anew
        self.drop_helpers()

    @property
    def database(self) -> Store:
        """Having it costs no word with a server."""
        with self._connecting:
            self._database = self._database or connect(self.config, self.wait)
            return self._database

    @property
    def store(self) -> Store:
        with self._opening:
            if not self._store:
                self._store = open_store(self.config, database=self.database)
                self._store.read_only = self.read_only
                Home(self.config.home).store_outage.clear()
            store = self._store
        if (due := self._acting.due) > self._acting.reached and not store.in_transaction:
            self._freshen(due)
        return store

    @contextmanager
    def acting(self, fresh: Fresh, *, publishes: bool = False) -> Iterator[None]:
        """Around an action. One that never uses the store works without it, and one inside another costs nothing."""
        state, settings = self._acting, self.config
        if not state.depth:
            state.reached, state.publishes, state.writes = Fresh.AS_IS, False, self._writes()
        state.depth, state.due, state.publishes = state.depth + 1, max(state.due, fresh), state.publishes or publishes
        try:
            yield
        except BaseException:
            with suppress(HardwonError, OSError):  # what it stored still counts, but its own error is the one to tell
                self._end_action(settings)
            raise
        self._end_action(settings)

    def _end_action(self, settings: Config) -> None:
        state = self._acting
        state.depth -= 1
        if state.depth:
            return
        state.due = Fresh.AS_IS
        if state.publishes and self._store and self._writes() != state.writes:
            self.publish()
        elif state.publishes and self.config != settings:  # snapshots are made from the store alone
            self._pass_on()

    def _writes(self) -> int:
        return self._database.writes if self._database else 0

    def _freshen(self, fresh: Fresh) -> None:
        state = self._acting
        state.reached, is_unchanged = fresh, self._writes() == state.writes
        if fresh >= Fresh.LEARNED:
            self.catch_up_learning()
        else:
            self.catch_up()
        if fresh >= Fresh.PUBLISHED:
            self.refresh_snapshots(wiring.BLOCKING_SNAPSHOTS)
        state.writes = self._writes() if is_unchanged else state.writes

    def helper(self, make: Callable[[Self], Helper]) -> Helper:
        """What `make` gave the first time: something of a feature's that is slow to build, such as the search."""
        with self._opening:
            if make not in self._helpers:
                self._helpers[make] = make(self)
            return cast(Helper, self._helpers[make])

    def drop_helpers(self) -> None:
        helpers, self._helpers = self._helpers, {}
        for helper in helpers.values():
            if isinstance(helper, Store):
                helper.close()

    def embedder(self) -> "Embedder":
        from hardwon.providers.embeddings import open_embedder

        with self._loading_model:
            self._embedder = self._embedder or open_embedder(self.config, hurried=not self.may_reach_servers)
            return self._embedder

    def catch_up(self) -> None:
        """Take in what hooks have spooled. A reader can do without it when the store is busy or read-only."""
        if self.read_only:
            return
        try:
            drain(self.store, self.config, wait=min(self.wait, BRIEF_WAIT))
        except (StoreError, OSError):
            if not self._store:
                raise
        if not (self._has_tried_upgrade or self.database.in_transaction):
            self._has_tried_upgrade = True  # one wait is enough, and learning does the rest
            with suppress(StoreError, OSError):
                self.upgrade(wait=False, stop=until(_READER_LEARNING_SECONDS))
        for name in wiring.BEFORE_READING:
            load(name)(self)

    def study(self, *, wait: bool = True, stop: Callable[[], bool] = lambda: False) -> int:
        """Learn from the sessions that have changed. Returns how many there were."""
        if not self.upgrade(wait=wait, stop=stop):
            return 0
        studied = learning.learn(self.store, self.config, time.time(), self.learning_embedder, wait=wait, stop=stop)
        if studied:
            clock.believed(self.store, time.time())  # so that it shows if they were learned by a wrong clock
            self.publish()
        return studied

    def upgrade(self, *, wait: bool = True, stop: Callable[[], bool] = lambda: False) -> bool:
        """Mend what an earlier release stored. Returns whether all of it now is."""
        if upgrade.run(self.store, self.config, wait=wait, stop=stop):
            self.drop_helpers()  # the search holds the old index
            self.publish()
        return not UpgradeQueries(self.store).due()

    def learning_embedder(self) -> "Embedder":
        return FreshStore.embedder(self)  # learning loads the model even where recall would not wait for it

    def catch_up_learning(self) -> bool:
        """Before showing what was learned, whether the worker is off or at it just now. Returns whether all was."""
        if self.read_only:
            return not self.has_unlearned()
        self.catch_up()
        overdue, impatient = until(_READER_LEARNING_SECONDS), until(BRIEF_WAIT)
        with suppress(StoreError, OSError):
            while not self.study(wait=False, stop=overdue) and self.has_unlearned() and not impatient():
                time.sleep(_LEARNING_POLL)
        return not self.has_unlearned()

    def has_unlearned(self) -> bool:
        return bool(UpgradeQueries(self.store).due() or SessionQueries(self.store).unlearned(time.time(), 1))

    def publish(self) -> None:
        """Pass a change on to all that is kept outside the store: snapshots, brief files, and the team."""
        self.refresh_snapshots()
        self._pass_on()
        self._acting.writes = self._writes()

    def _pass_on(self) -> None:
        for name in () if self.read_only else wiring.AFTER_SNAPSHOTS:
            load(name)(self)

    def refresh_snapshots(self, names: Sequence[str] = wiring.SNAPSHOTS) -> None:
        if self.read_only:
            return
        store = self.store
        for name in wiring.BEFORE_SNAPSHOTS:
            load(name)(self)
        try:
            snapshots.refresh(store, self.config.home, list(map(load, names)))
        except OSError as error:
            diagnostics.report(self.config.home, "writing the snapshot", error)
