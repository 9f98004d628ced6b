"""What every part of the API shares. The store, the index and the model are each opened when first needed."""

import os
import threading
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from hardwon import config, diagnostics, outage
from hardwon.agents import brief_file
from hardwon.capture import accounts, clock, places, projects, snapshots
from hardwon.capture.drain import drain, until
from hardwon.capture.spool import ClosedSpool, Spool
from hardwon.config import Config
from hardwon.continuity.experience import notice
from hardwon.errors import ConfigError, InvalidInput, NotFound, StoreError
from hardwon.gates import arming
from hardwon.gates.snapshot import SNAPSHOT as GATES
from hardwon.gates.standing import gate_of
from hardwon.learning import pipeline
from hardwon.model import Place
from hardwon.recall import brief_files, fixes, last_briefs, lessons, standing, tied_files, trial
from hardwon.results import KnownProject
from hardwon.store import DEFAULT_WAIT, Store, connect, require_postgres
from hardwon.store.database import Database, Row
from hardwon.store.projects import Project
from hardwon.upkeep.upgrade import runner as upgrade

if TYPE_CHECKING:
    from hardwon.providers.base import Embedder
    from hardwon.recall.search import Search
    from hardwon.teams.link import Link
    from hardwon.teams.server import TeamServer

Folder = str | os.PathLike[str] | None

_SNAPSHOTS: list[snapshots.Snapshot[Any]] = [
    lessons.SNAPSHOT,
    trial.SNAPSHOT,
    tied_files.SNAPSHOT,
    standing.SNAPSHOT,
    fixes.SNAPSHOT,
    notice.SNAPSHOT,
]
_READER_WAIT = 2.0
_LEARNING_POLL = 0.05
_READER_LEARNING_SECONDS = 10.0
_TEAM_RETRY_SECONDS = 30.0
_MAX_COUNT = 2**31


class Core:
    def __init__(self, config: Config, *, wait: float = DEFAULT_WAIT, read_only: bool = False) -> None:
        """`wait` is how many seconds a write waits for another writer."""
        self.config, self.read_only = config, read_only
        self.spool = (ClosedSpool if read_only else Spool)(config.home)
        self._wait = wait
        self._opening = threading.RLock()
        self._loading_model = threading.Lock()
        self._connecting = threading.Lock()
        self._database: Database | None = None
        self._store: Store | None = None
        self._embedder: Embedder | None = None
        self._search: Search | None = None
        self._server: TeamServer | None = None
        self._has_tried_upgrade = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        for resource in (self._database, self._embedder, self._server):
            if resource:
                resource.close()
        self._database = self._store = self._embedder = self._search = self._server = None

    @property
    def database(self) -> Database:
        """Having it costs no word with a server."""
        with self._connecting:
            self._database = self._database or connect(self.config, self._wait)
            return self._database

    @property
    def store(self) -> Store:
        with self._opening:
            if not self._store:
                self._store = Store(self.config, database=self.database)
                self._store.db.read_only = self.read_only
                outage.clear(self.config.home)
            return self._store

    @property
    def searcher(self) -> "Search":
        from hardwon.recall.index import Index
        from hardwon.recall.search import Search

        with self._opening:
            self._search = self._search or Search(self.store, Index(self.store, self.config.home), self.embedder)
            return self._search

    @property
    def _team_server(self) -> "TeamServer":
        require_postgres(self.config.team_url, "team_url")
        from hardwon.teams.server import TeamServer

        with self._opening:
            self._server = self._server or TeamServer(self.config.team_url, self.database.identity, _READER_WAIT)
            return self._server

    @property
    def _team(self) -> "Link":
        server = self._team_server
        from hardwon.teams.link import Link

        return Link(self.store, self.config, server)

    def sync_team(self, *, wait: bool = True, stop: Callable[[], bool] = lambda: False) -> None:
        """Take in teammates' work in the shared projects, and send the user's."""
        if self.config.team_url and self._upgrade(wait=wait, stop=stop):  # which masks what an earlier release missed
            if self._team.receive(wait=wait, stop=stop):
                self._refresh_gates(*_SNAPSHOTS)
            self._team.send(wait=wait, stop=stop)
            outage.clear(self.config.home, outage.TEAM)

    def _receive_from_team(self) -> None:
        if self._with_team(lambda: self._team.receive(wait=False, stop=until(_READER_WAIT))):
            self._refresh_gates(*_SNAPSHOTS)

    def _send_to_team(self) -> None:
        if self.config.team_url and not self.store.upgrade.due():
            self._with_team(lambda: self._team.send(wait=False, stop=until(_READER_WAIT)))

    def _with_team(self, step: Callable[[], object]) -> object:
        """A command does without a server that is down, and the next ones do not wait for it either."""
        if not self.config.team_url or self.read_only or self.database.in_transaction:
            return None
        if (age := outage.age(self.config.home, outage.TEAM)) is not None and age < _TEAM_RETRY_SECONDS:
            return None
        try:
            return step()
        except (StoreError, ConfigError, OSError) as error:
            outage.note(self.config.home, outage.TEAM)
            diagnostics.report(self.config.home, "reaching the team", error)
            return None

    def embedder(self) -> "Embedder":
        from hardwon.providers.embeddings import open_embedder

        with self._loading_model:
            self._embedder = self._embedder or open_embedder(self.config)
            return self._embedder

    def project_at(self, place: Place) -> Project | None:
        """Looking notes a new clone or folder of a known project. It makes one only to hold its vanished worktrees."""
        from hardwon.upkeep.joining import joiner

        store, wait = self.store, min(self._wait, _READER_WAIT)
        project = projects.find(store, place)
        if place.checkout and not self.read_only:
            with suppress(StoreError):  # it is noted the next time
                if project and not projects.is_settled(store, place):
                    with store.transaction(wait):
                        project = projects.ensure(store, place)
                    self.refresh_snapshot()
                if joiner.offer(store, place, project, wait):
                    project = projects.find(store, place)
                    self.refresh_snapshot()
        return project

    def _note_clones(self) -> None:
        """A clone may have got another remote since an agent was last in it."""
        for one in self.store.projects.all():
            for clone in projects.clones(self.store, one.id):
                self.project_at(clone)

    def _catch_up(self) -> None:
        """Take in what hooks have spooled. A reader can do without it when the store is busy or read-only."""
        if self.read_only:
            return
        try:
            drain(self.store, self.config, wait=min(self._wait, _READER_WAIT))
        except (StoreError, OSError):
            if not self._store:
                raise
        if not (self._has_tried_upgrade or self.database.in_transaction):
            self._has_tried_upgrade = True  # one wait is enough, and learning does the rest
            with suppress(StoreError, OSError):
                self._upgrade(wait=False, stop=until(_READER_LEARNING_SECONDS))
        self._receive_from_team()

    def study(self, *, wait: bool = True, stop: Callable[[], bool] = lambda: False) -> int:
        """Learn from the sessions that have changed. Returns how many there were."""
        if not self._upgrade(wait=wait, stop=stop):
            return 0
        if studied := pipeline.learn(
            self.store, self.config, time.time(), self._learning_embedder, wait=wait, stop=stop
        ):
            clock.believed(self.store, time.time())  # so that it shows if they were learned by a wrong clock
            self.refresh_snapshot()
        return studied

    def _upgrade(self, *, wait: bool = True, stop: Callable[[], bool] = lambda: False) -> bool:
        """Mend what an earlier release stored. Returns whether all of it now is."""
        if upgrade.run(self.store, self.config, wait=wait, stop=stop):
            self._search = None  # it holds the old index
            self.refresh_snapshot()
        return not self.store.upgrade.due()

    def _learning_embedder(self) -> "Embedder":
        return Core.embedder(self)  # learning loads the model even where recall would not wait for it

    def _catch_up_learning(self) -> bool:
        """Before showing what was learned, whether the worker is off or at it just now. Returns whether all was."""
        if self.read_only:
            return not self._has_unlearned()
        self._catch_up()
        overdue, impatient = until(_READER_LEARNING_SECONDS), until(_READER_WAIT)
        with suppress(StoreError, OSError):
            while not self.study(wait=False, stop=overdue) and self._has_unlearned() and not impatient():
                time.sleep(_LEARNING_POLL)
        return not self._has_unlearned()

    def _has_unlearned(self) -> bool:
        return bool(self.store.upgrade.due() or self.store.sessions.unlearned(time.time(), 1))

    def follow_notes(self, where: Iterable[Place], seconds: float = _READER_WAIT, max_bytes: int | None = None) -> None:
        """A quick look for changes to these projects' notes and the global ones. A reader can do without it."""
        from hardwon.capture.notes.sync import Sync

        if self.read_only:
            return
        store = self.store
        # The file may be newer than `config`, and a stale list of folders would undo another process's work.
        settings = self._with_saved_notes()
        with suppress(StoreError):
            Sync(store, settings, wait=min(self._wait, _READER_WAIT), stop=until(seconds), max_bytes=max_bytes).run(
                where
            )

    def check_code(self, place: Place, seconds: float = _READER_WAIT) -> None:
        """Note which of a project's memories its code has outgrown. A reader can do without it."""
        from hardwon.continuity.ledger.outgrown import review

        if self.read_only:
            return
        with suppress(StoreError):
            project = projects.find(self.store, place) if place.exists else None
            if project and review(self.store, project.id, place, min(self._wait, _READER_WAIT), until(seconds)):
                self.refresh_snapshot()

    def _with_saved_notes(self) -> Config:
        try:
            saved = config.load(self.config.home)
        except ConfigError:
            return self.config
        return replace(self.config, notes=saved.notes, exclude=tuple(sorted({*saved.exclude, *self.config.exclude})))

    def _fetched(self, item: str, size: int) -> None:
        if not self.read_only:
            accounts.fetched(self.config.home, item, size)

    def _named(self, folder: Folder) -> Folder:
        """Text that is no folder may be a project's name, id or remote."""
        if not isinstance(folder, str) or folder in ("", ".", "..") or folder.startswith(("/", "~", "./", "../")):
            return folder
        here = places.locate(folder) if os.path.isdir(folder) else None
        if here and (os.sep in folder or here.root == places.normal(os.path.realpath(folder))):
            return folder
        self._catch_up()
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

    def _folder(self, folder: Folder) -> str:
        """The folder from which a call's relative paths start."""
        if isinstance(folder := self._named(folder), KnownProject):
            return self._place(folder).root
        return places.normal(os.path.realpath(os.path.expanduser(folder or ".")))

    def _place(self, folder: Folder) -> Place:
        if isinstance(folder := self._named(folder), KnownProject):
            return projects.place_of(self.store, folder.id, folder.root)
        try:
            return places.locate(os.path.expanduser(folder) if folder is not None else os.getcwd())
        except FileNotFoundError as error:
            raise NotFound("The current folder no longer exists. Change to another, or name a project.") from error

    def _project(self, folder: Folder) -> Project | None:
        """The project of a folder, with the store up to date. The folder may be one that only the logs remember."""
        self._catch_up()
        if isinstance(folder := self._named(folder), KnownProject):
            if not (known := self.store.projects.get(folder.id)):
                raise NotFound(f"The project {folder.name} is gone, or has been merged with another.")
            return known
        name = os.fspath(folder) if folder is not None else ""
        gone = places.is_windows(places.normal(name)) and not os.path.isdir(name)
        place = Place(places.normal(name), exists=False) if gone else self._place(folder)
        project = self.project_at(place)
        if not project and not place.exists:
            raise NotFound(f"There is no folder {name}, and no such project. `hardwon projects` lists them.")
        return project

    def _own_project(self, folder: Folder) -> str:
        """The id of the project that a new memory goes to, which is made if need be."""
        place = self._place(folder)
        if not (place.exists or place.project):
            raise NotFound(f"There is no folder {place.root}, and no such project. `hardwon projects` lists them.")
        if places.is_excluded(place, "", self.config.exclude):
            raise InvalidInput(f"{place.root} is excluded. `hardwon exclude --remove` includes it again.")
        with self.store.transaction():
            return projects.ensure(self.store, place).id

    def _is_joint(self, memory: Row) -> bool:
        """Whether it is a teammate's own row, in a database that holds several people's whole stores."""
        return not memory.get("received") and self.store.db.is_teammates(memory)

    def _spare_teammates_rule(self, memory: Row) -> Row:
        if self._is_joint(memory) and (gate := self.store.gates.get(memory["id"])) and gate_of(gate).form.patterns:
            raise InvalidInput(
                f"{memory['id']} is {memory['person']}'s rule, and only they can change it. "
                f"`hardwon gate off {memory['id']}` switches it off for you."
            )
        return memory

    def _scope(self, folder: Folder, all_projects: bool) -> str | None:
        """A project's id for the store's queries: None for all, and '' where there is no project yet."""
        project = self._project(None if all_projects else folder)
        return None if all_projects else project.id if project else ""

    def refresh_snapshot(self) -> None:
        """Bring the local copies up to date: the tool hooks' snapshot, and the brief files."""
        self._refresh_gates(*_SNAPSHOTS)
        self.refresh_brief_files()

    def _refresh_gates(self, *others: snapshots.Snapshot[Any]) -> None:
        """Whatever changed a rule, its gate follows here."""
        if self.read_only:
            return
        store = self.store
        with suppress(StoreError):  # a store that is busy or read-only has the gates that it had
            arming.keep_up(store, time.time())
        try:
            snapshots.refresh(store, self.config.home, [GATES, *others])
        except OSError as error:
            diagnostics.report(self.config.home, "writing the snapshot", error)

    def refresh_brief_files(self) -> None:
        """Every change ends here, so this is also when the team hears of it."""
        self._send_to_team()
        wanted = brief_file.folder(self.config.home).is_dir()
        if not wanted and not self.database.shared:
            return
        from hardwon.continuity import unfinished

        try:
            if wanted:
                brief_files.refresh(self.store, self.config.home, unfinished.for_brief)
            if self.database.shared:
                last_briefs.refresh(self.store, self.config, unfinished.for_brief)
        except (OSError, ConfigError) as error:
            diagnostics.report(self.config.home, "writing the brief files", error)


def one_of(what: str, value: str, choices: Collection[str]) -> str:
    if value.strip().lower() not in choices:
        raise InvalidInput(f"There is no {what} {value!r}. Choose from: {', '.join(choices)}.")
    return value.strip().lower()


def count(what: str, value: int, least: int = 1) -> int:
    if value < least:
        raise InvalidInput(f"{what} must be at least {least}, not {value}.")
    return min(value, _MAX_COUNT)


def moment(value: str | float | None, now: float, *, end: bool) -> float | None:
    from hardwon.text.timeframe import parse_bound

    return parse_bound(value, now, end=end) if isinstance(value, str) else value
