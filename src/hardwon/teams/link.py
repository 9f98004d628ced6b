"""One home's link to its team's database."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack

from hardwon.capture.project_queries import Project
from hardwon.core.config import Config
from hardwon.core.errors import NotFound
from hardwon.core.files import locked
from hardwon.core.home import Home
from hardwon.exchange.news import Exclusions, Quiet
from hardwon.store import Store
from hardwon.teams import copies
from hardwon.teams.receiving import Receiver
from hardwon.teams.records import SharedProject
from hardwon.teams.sending import send, take_back_changed
from hardwon.teams.server import TeamServer
from hardwon.teams.shares import Shares, received_in


class TeamLink:
    def __init__(self, store: Store, config: Config, server: TeamServer, quiet: Quiet | None = None) -> None:
        self._store, self._config, self._server, self._quiet = store, config, server, quiet or Quiet()
        self.shares = Shares(store, server.key)

    def send(self, *, wait: bool, stop: Callable[[], bool]) -> None:
        """Without `wait`, this and `receive` leave the work to a process that is already at it."""
        store, exclude = self._store, self._config.exclude
        with (
            locked(Home(self._config.home).team_lock, wait=wait) as ours,
            self._quiet.unless_unchanged(store, exclude) as work,
        ):
            if work.is_done or not ours:
                return
            shared, work.is_done = dict(self._shared()), True
            for remote in self.shares.remotes():
                if project := shared.get(remote):
                    work.is_done &= send(store, self._server, self.shares, remote, project, exclude, stop)
                else:
                    take_back_changed(store, self._server, self.shares, remote)

    def receive(self, *, wait: bool, stop: Callable[[], bool]) -> bool:
        """Returns whether anything changed here."""
        changed = False
        with ExitStack() as held:
            for remote, project in self._shared() if self._lock(held, wait) else ():
                self._server.check()
                receiver = Receiver(self._store, self._config.home, self._server, self.shares, remote, project)
                receiver.run(stop)
                changed |= receiver.changed
        return changed

    def withdraw(self, remote: str) -> None:
        """The person's work leaves the team's database, and teammates' leaves this store."""
        self._server.check()
        with ExitStack() as held:
            self._lock(held, wait=True)
            known, person = self.shares.known(remote), self._store.person
            people = {person, *(address.person for address, one in known.items() if one.sent)}
            if not self._server.remove_all(remote, sorted(people)) and remote not in self.shares.remotes():
                raise NotFound(f"{remote} is not shared. `hardwon team status` shows what is.")
            project = self.shares.project_of(remote)
            theirs = [(address.person, address.item) for address, one in known.items() if not one.sent]
            theirs += received_in(self._store, project.id if project else "")
            # What came from the person's other machine may by now be the last copy of it.
            copies.drop(self._store, self._config.home, [(whose, id) for whose, id in theirs if whose != person])
            self.shares.remove(remote)

    def described(self) -> list[SharedProject]:
        found = []
        for remote in self.shares.remotes():
            project, known = self.shares.project_of(remote), self.shares.known(remote)
            people = {address.person for address in known} - {self._store.person}
            sent = sum(bool(one.sent) for one in known.values())
            name = project.name if project else remote.rpartition("/")[2]
            found.append(SharedProject(name, remote, sent, tuple(sorted(people)), self._paused(project)))
        return found

    def _lock(self, held: ExitStack, wait: bool) -> bool:
        """Learning's too: a learner would write what it had read of a session that is then taken back."""
        home = Home(self._config.home)
        return all(held.enter_context(locked(lock, wait=wait)) for lock in (home.learning_lock, home.team_lock))

    def _shared(self) -> Iterator[tuple[str, str]]:
        for remote in self.shares.remotes():
            project = self.shares.project_of(remote)
            if project and not self._paused(project):
                yield remote, project.id

    def _paused(self, project: Project | None) -> str | None:
        if not project:
            return "no project here has this remote any more"
        return "it is excluded" if Exclusions(self._store, self._config.exclude).has_project(project) else None
