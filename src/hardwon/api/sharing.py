"""Sharing chosen projects with a team, through its database."""

from contextlib import closing
from dataclasses import replace

from hardwon import config
from hardwon.api.core import Core, Folder
from hardwon.capture import places
from hardwon.errors import InvalidInput, NotFound
from hardwon.identity import Identity
from hardwon.results import Sharing
from hardwon.store import open_postgres, require_postgres

_NO_TEAM = "You have joined no team. `hardwon team join URL` joins one."


class SharingProjects(Core):
    def sharing(self) -> Sharing | None:
        """What the team's database holds of yours. None if you share a database with nobody."""
        if not (self.config.team_url or self.config.database_url):
            return None
        if self.config.team_url:
            require_postgres(self.config.team_url, "team_url")
        from hardwon.teams import health

        return health.sharing(self.store, self.config)

    def join_team(self, url: str = "", *, project: Folder = None) -> Sharing:
        """Share one repository's project through a team's database, by default the one that was joined before."""
        if not (url := url.strip() or self.config.team_url or self.config.database_url):
            raise InvalidInput("Give the URL of the team's database: hardwon team join postgresql://HOST/NAME")
        place = self._place(project)
        found = self._project(project) if project is not None else None
        remote = found.remote if found else place.remote
        if url != self.config.team_url and project is None:
            remote = self._offered_in_setup(url, project)
        elif not remote:
            raise InvalidInput(f"{place.root} is no repository with a remote, so teammates' clones cannot be matched.")
        return self._join(url, project, shares_it=bool(remote))

    def withdraw_project(self, project: Folder = None) -> Sharing:
        """Take your work in one project out of the team's database, and stop sharing it. You keep all of yours.

        `project` may also be a remote that `sharing` lists.
        """
        before = self._joined()
        listed = {*before.elsewhere, *(one.remote for one in before.projects)}
        if not (isinstance(project, str) and (remote := project) in listed):
            if not (found := self._project(project)) or not found.remote:
                raise NotFound(f"{self._place(project).root} is not shared. `hardwon team status` shows what is.")
            remote = found.remote
        self._team.withdraw(remote)
        self._search = None  # it holds the old index
        self.study()
        self.refresh_snapshot()
        return replace(self._joined(), withdrawn=(remote,))

    def withdraw_exposed(self) -> Sharing:
        """Delete what the team's database still holds from when it was your whole store. You keep all of it."""
        from hardwon.teams import whole_store

        if exposed := self._joined().exposed:
            whole_store.withdraw(self.store, self.config, self.config.team_url)
            self.sync_team()
        return replace(self._joined(), withdrawn=exposed)

    def _join(self, url: str, project: Folder, *, shares_it: bool) -> Sharing:
        """Each step can be repeated, and the settings change only once the personal store holds everything."""
        require_postgres(url, "team_url")
        from hardwon.teams import joining, whole_store
        from hardwon.teams.server import TeamServer
        from hardwon.teams.shares import Shares

        is_new = url != config.load(self.config.home, environ={}).team_url
        with closing(TeamServer(url, Identity(self.config), self._wait)) as server:
            server.make()
            self.close()
            self.config = joining.as_member(self.config, url)
            self._upgrade()
            chosen = self.store.projects.get(self._own_project(project)) if shares_it else None
            remotes = [chosen.remote] if chosen else []
            if server.has_table("hardwon_schema") and is_new:
                remotes += whole_store.bring_home(self.store, self.config, url, remotes)
            for remote in remotes:
                Shares(self.store, server.key).add(remote)
        joining.save(self.config)
        self.study()
        self.sync_team()
        self.study()
        return self._joined()

    def _join_described(self, url: str, project: Folder) -> str:
        if self._is_moving_from(url):
            return "move your store from the team's database to this machine, and share only the joint projects"
        shared = self._offered_in_setup(url, project) or "nothing yet, since this is no repository with a remote"
        return f"join the team's database, and share {shared}. All else stays in your own store"

    def _offered_in_setup(self, url: str, project: Folder) -> str:
        """The remote that `setup` would share. One who moves from a whole store is upgrading, from any folder."""
        place = self._place(project)
        return "" if self._is_moving_from(url) or places.is_excluded(place, "", self.config.exclude) else place.remote

    def _is_moving_from(self, url: str) -> bool:
        require_postgres(url, "team_url")
        from hardwon.teams import whole_store

        with closing(open_postgres(url, Identity(self.config), self._wait)) as database:
            return url == config.load(self.config.home, environ={}).database_url or bool(whole_store.exposed(database))

    def _joined(self) -> Sharing:
        if not (found := self.sharing()):
            raise NotFound(_NO_TEAM)
        if found.is_the_store:
            raise InvalidInput(f"{found.database} is still your whole store. Run `hardwon team join` first.")
        return found
