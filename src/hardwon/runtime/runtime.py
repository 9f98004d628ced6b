"""One home's settings, store and model, each opened when first needed, and kept fresh around every action."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from typing import TYPE_CHECKING, Self, TypeVar, cast

from hardwon import wiring
from hardwon.capture import clock, places, projects
from hardwon.capture.project_queries import Project, ProjectQueries
from hardwon.capture.records import KnownProject
from hardwon.capture.session_queries import SessionQueries
from hardwon.capture.spool import ClosedSpool, Spool
from hardwon.core import diagnostics
from hardwon.core.config import Config
from hardwon.core.errors import InvalidInput, NotFound, StoreError
from hardwon.core.home import Home
from hardwon.core.loading import load
from hardwon.core.model import Place
from hardwon.runtime import learning, snapshots, upgrade
from hardwon.runtime.deadlines import until
from hardwon.runtime.drain import drain
from hardwon.store import Store
from hardwon.store.opening import DEFAULT_WAIT, connect, open_store
from hardwon.store.upgrade import UpgradeQueries

if TYPE_CHECKING:
    from hardwon.providers.base import Embedder


Folder = str | os.PathLike[str] | None

Helper = TypeVar("Helper")

BRIEF_WAIT = 2.0  # seconds, for what an answer can do without
_LEARNING_POLL = 0.05
_READER_LEARNING_SECONDS = 10.0


class Fresh(IntEnum):
    """What is brought up to date before an action first uses the store. Each includes those above it."""

    AS_IS = 0
    CAPTURED = 1  # what hooks have spooled, and teammates have sent
    LEARNED = 2
    PUBLISHED = 3  # the gates, and the snapshots that hooks read


class _Acting(threading.local):
    depth = 0
    due = reached = Fresh.AS_IS
    writes = 0  # the store's count, once it was fresh


class Runtime:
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
    def acting(self, fresh: Fresh, *, publishes: bool) -> Iterator[None]:
        """Around an action. One that never uses the store works without it, and one inside another costs nothing."""
        state = self._acting
        if not state.depth:
            state.due = state.reached = Fresh.AS_IS
            state.writes = self._writes()
        state.depth, state.due = state.depth + 1, max(state.due, fresh)
        try:
            yield
        finally:
            state.depth -= 1
            if not state.depth:
                state.due = Fresh.AS_IS
                if publishes and self._store and self._writes() != state.writes:
                    self.publish()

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
            self.refresh_snapshots()
        state.writes = self._writes() if is_unchanged else state.writes

    def helper(self, make: Callable[["Runtime"], Helper]) -> Helper:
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
            self._embedder = self._embedder or open_embedder(self.config)
            return self._embedder

    def project_at(self, place: Place) -> Project | None:
        """Looking notes a new clone or folder of a known project. It makes one only to hold its vanished worktrees."""
        from hardwon.capture.joining import joiner

        store, wait = self.store, min(self.wait, BRIEF_WAIT)
        project = projects.find(store, place)
        if place.checkout and not self.read_only:
            with suppress(StoreError):  # it is noted the next time
                if project and not projects.is_settled(store, place):
                    with store.transaction(wait):
                        project = projects.ensure(store, place)
                    self.publish()
                if joiner.offer(store, place, project, wait):
                    project = projects.find(store, place)
                    self.publish()
        return project

    def note_clones(self) -> None:
        """A clone may have got another remote since an agent was last in it."""
        for one in ProjectQueries(self.store).all():
            for clone in projects.clones(self.store, one.id):
                self.project_at(clone)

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
        if studied := learning.learn(
            self.store, self.config, time.time(), self.learning_embedder, wait=wait, stop=stop
        ):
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
        return Runtime.embedder(self)  # learning loads the model even where recall would not wait for it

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

    def named(self, folder: Folder) -> Folder:
        """Text that is no folder may be a project's name, id or remote."""
        if not isinstance(folder, str) or folder in ("", ".", "..") or folder.startswith(("/", "~", "./", "../")):
            return folder
        here = places.locate(folder) if os.path.isdir(folder) else None
        if here and (os.sep in folder or here.root == places.normal(os.path.realpath(folder))):
            return folder
        found = projects.called(self.store, folder)
        if here and found and projects.find(self.store, here) not in found:
            raise InvalidInput(
                f"{folder} is both a folder here and another project. Write ./{folder}, or the id {found[0].id}."
            )
        if here or not found:
            return folder
        if len(found) > 1:
            choices = ", ".join(f"{one.id} ({one.remote or one.root})" for one in found)
            raise InvalidInput(f"{len(found)} projects are called {folder}. Give a folder, or one of: {choices}.")
        return KnownProject(found[0].id, found[0].name, found[0].root, 0, None)

    def folder(self, folder: Folder) -> str:
        """The folder from which a call's relative paths start."""
        if isinstance(folder := self.named(folder), KnownProject):
            return self.place(folder).root
        return places.normal(os.path.realpath(os.path.expanduser(folder or ".")))

    def place(self, folder: Folder) -> Place:
        if isinstance(folder := self.named(folder), KnownProject):
            return projects.place_of(self.store, folder.id, folder.root)
        try:
            return places.locate(os.path.expanduser(folder) if folder is not None else os.getcwd())
        except FileNotFoundError as error:
            raise NotFound("The current folder no longer exists. Change to another, or name a project.") from error

    def project(self, folder: Folder) -> Project | None:
        """The project of a folder, which may be one that only the logs remember."""
        if isinstance(folder := self.named(folder), KnownProject):
            if not (known := ProjectQueries(self.store).get(folder.id)):
                raise NotFound(f"The project {folder.name} is gone, or has been merged with another.")
            return known
        name = os.fspath(folder) if folder is not None else ""
        gone = places.is_windows(places.normal(name)) and not os.path.isdir(name)
        place = Place(places.normal(name), exists=False) if gone else self.place(folder)
        project = self.project_at(place)
        if not project and not place.exists:
            raise NotFound(f"There is no folder {name}, and no such project. `hardwon projects` lists them.")
        return project

    def own_project(self, folder: Folder) -> str:
        """The id of the project that a new memory goes to, which is made if need be."""
        place = self.place(folder)
        if not (place.exists or place.project):
            raise NotFound(f"There is no folder {place.root}, and no such project. `hardwon projects` lists them.")
        if places.is_excluded(place, "", self.config.exclude):
            raise InvalidInput(f"{place.root} is excluded. `hardwon exclude --remove` includes it again.")
        with self.store.transaction():
            return projects.ensure(self.store, place).id

    def scope(self, folder: Folder, all_projects: bool) -> str | None:
        """A project's id for the store's queries: None for all, and '' where there is no project yet."""
        project = self.project(None if all_projects else folder)
        return None if all_projects else project.id if project else ""

    def publish(self) -> None:
        """Pass a change on to all that is kept outside the store: snapshots, brief files, and the team."""
        self.refresh_snapshots()
        for name in () if self.read_only else wiring.AFTER_SNAPSHOTS:
            load(name)(self)

    def refresh_snapshots(self) -> None:
        if self.read_only:
            return
        store = self.store
        for name in wiring.BEFORE_SNAPSHOTS:
            load(name)(self)
        try:
            snapshots.refresh(store, self.config.home, list(map(load, wiring.SNAPSHOTS)))
        except OSError as error:
            diagnostics.report(self.config.home, "writing the snapshot", error)
