"""Setting up, checking and removing Hardwon."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from hardwon import config
from hardwon.api.core import Folder
from hardwon.api.history import History, Progress
from hardwon.api.sharing import SharingProjects
from hardwon.api.worker import WorkerControl
from hardwon.capture.drain import until
from hardwon.config import Config
from hardwon.errors import ProviderError
from hardwon.results import Changes, Check, DemoLine, Diagnosis, FileEdit, Highlights, SetUp

if TYPE_CHECKING:
    from hardwon.agents.installer import Site

# Given the name of a slow stage, watches it. Progress is in bytes.
Watcher = Callable[[str], AbstractContextManager[Progress | None]]

_LEARNING_SECONDS = 10.0  # enough to have something to show; the worker does the rest


class Upkeep(History, SharingProjects, WorkerControl):
    def plan_setup(self, agents: Sequence[str] = (), *, own_database: bool = False, project: Folder = None) -> Changes:
        """What `setup` would change. It writes nothing."""
        from hardwon.upkeep.setup import connect

        settings = replace(self.config, own_database="on") if own_database else self.config
        if not (url := _team_to_join(settings)):
            return connect(self._site(), settings, agents, write=False)
        saved = config.load(settings.home, environ={})
        settings = replace(settings, database_url=saved.database_url, team_url=saved.team_url)  # joining saves these
        plan = connect(self._site(), settings, agents, write=False)
        return replace(plan, edits=(*plan.edits, FileEdit(str(settings.file), self._join_described(url, project))))

    def setup(
        self,
        agents: Sequence[str] = (),
        *,
        own_database: bool = False,
        project: Folder = None,
        watch: Watcher = lambda stage: nullcontext(),
    ) -> SetUp:
        """Connect the named agents, or all that are detected, import their history and fetch the embedding model.

        An agent whose settings cannot be edited has an `error` in the result, and does not stop the others.
        A database that only the environment names is a team's, with which `project` alone is shared. With
        `own_database` it is the user's whole store.
        """
        from hardwon.providers.embeddings import fetch
        from hardwon.upkeep.setup import connect

        # A wrong name, like a store that cannot be opened, must leave nothing half done.
        self.plan_setup(agents, own_database=own_database, project=project)
        self.config = replace(self.config, own_database="on") if own_database else self.config
        if url := _team_to_join(self.config):
            self.stop_worker()
            with watch("Joining the team"):
                self._join(url, project, shares_it=bool(self._offered_in_setup(url, project)))
        store = self.store
        changes = connect(self._site(), self.config, agents, write=True)
        if store.upgrade.due():
            self.stop_worker()
            with watch("Upgrading"):
                self._upgrade()
        with watch("Importing") as progress:
            imported = self.import_logs(progress=progress)
        degraded = None
        try:
            with watch("Fetching the embedding model") as progress:
                fetch(self.config, progress)
            if self.config.embeddings != "off":
                self.embedder().embed_query("setup")
        except ProviderError as error:
            degraded = str(error)
        self.stop_worker()  # it may be running the code or the settings from before
        with watch("Learning"):
            self.study(stop=until(_LEARNING_SECONDS))
        self.refresh_snapshot()
        self._try_team()
        sessions, background = store.sessions.count_by_agent(None), self.learn_in_background()
        return SetUp(
            changes, imported, sessions, store.db.name, degraded, self.highlights(), background, self.sharing()
        )

    def highlights(self) -> Highlights:
        """Across all projects: the errors that keep coming back, what the user has stated, and what awaits review."""
        from hardwon.upkeep import highlights

        self._catch_up()
        return highlights.find(self.store)

    def plan_uninstall(self) -> Changes:
        from hardwon.upkeep.setup import disconnect

        return disconnect(self._site(), write=False)

    def uninstall(self) -> Changes:
        """Remove what `setup` added and stop the worker. The memory stays."""
        from hardwon.upkeep.setup import disconnect

        changes = disconnect(self._site(), write=True)
        self.stop_worker()
        return changes

    def doctor(self) -> Diagnosis:
        """Test each link from the agents to the store. It reads the settings afresh, as a hook would."""
        from hardwon.upkeep.doctor import examine

        return examine(self._site(), _check_team)

    def demo(self, watch: Callable[[DemoLine], None] | None = None) -> list[DemoLine]:
        """Play a short story through the real hook, in a scratch home. `watch` is given each line as it comes."""
        from hardwon.upkeep.demo import play

        lines = []
        with closing(play()) as story:
            for line in story:
                lines.append(line)
                if watch:
                    watch(line)
        return lines

    def _site(self) -> "Site":
        from hardwon.agents.installer import Site

        return Site(os.environ, self.config.home)


def _team_to_join(settings: Config) -> str:
    if not (settings.team_url or settings.database_url):
        return ""
    from hardwon.teams.joining import url_to_join

    return url_to_join(settings)


def _check_team(settings: Config) -> Check | None:
    from hardwon.teams.text import sharing_check

    with SharingProjects(settings) as memory:
        return sharing_check(found) if (found := memory.sharing()) else None
