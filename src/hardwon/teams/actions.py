"""Sharing chosen projects with a team, through its database."""

from contextlib import closing
from dataclasses import replace

from hardwon.capture import places
from hardwon.capture.project_queries import ProjectQueries
from hardwon.core import config
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.identity import Identity
from hardwon.runtime.action import USER_ONLY, Fresh, reads, writes
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.store.opening import open_postgres, require_postgres
from hardwon.teams import syncing
from hardwon.teams.records import Sharing

_NO_TEAM = "You have joined no team. `hardwon team join URL` joins one."


@reads(Fresh.AS_IS)
def sharing(runtime: Runtime) -> Sharing | None:
    """What the team's database holds of yours. None if you share a database with nobody."""
    if not (runtime.config.team_url or runtime.config.database_url):
        return None
    if runtime.config.team_url:
        require_postgres(runtime.config.team_url, "team_url")
    from hardwon.teams import health

    return health.sharing(runtime.store, runtime.config)


@writes(USER_ONLY, Fresh.AS_IS)
def join_team(runtime: Runtime, actor: Actor, url: str = "", *, project: Folder = None) -> Sharing:
    """Share one repository's project through a team's database, by default the one that was joined before."""
    if not (url := url.strip() or runtime.config.team_url or runtime.config.database_url):
        raise InvalidInput("Give the URL of the team's database: hardwon team join postgresql://HOST/NAME")
    place = runtime.place(project)
    found = runtime.project(project) if project is not None else None
    remote = found.remote if found else place.remote
    if url != runtime.config.team_url and project is None:
        remote = offered_in_setup(runtime, url, project)
    elif not remote:
        raise InvalidInput(f"{place.root} is no repository with a remote, so teammates' clones cannot be matched.")
    return join_at(runtime, url, project, shares_it=bool(remote))


@writes(USER_ONLY)
def withdraw_project(runtime: Runtime, actor: Actor, project: Folder = None) -> Sharing:
    """Take your work in one project out of the team's database, and stop sharing it. You keep all of yours.

    `project` may also be a remote that `sharing` lists.
    """
    before = _joined(runtime)
    listed = {*before.elsewhere, *(one.remote for one in before.projects)}
    if not (isinstance(project, str) and (remote := project) in listed):
        if not (found := runtime.project(project)) or not found.remote:
            raise NotFound(f"{runtime.place(project).root} is not shared. `hardwon team status` shows what is.")
        remote = found.remote
    syncing.team_link(runtime).withdraw(remote)
    runtime.drop_helpers()  # the search holds the old index
    runtime.study()
    return replace(_joined(runtime), withdrawn=(remote,))


@writes(USER_ONLY)
def withdraw_exposed(runtime: Runtime, actor: Actor) -> Sharing:
    """Delete what the team's database still holds from when it was your whole store. You keep all of it."""
    from hardwon.teams import whole_store

    if exposed := _joined(runtime).exposed:
        whole_store.withdraw(runtime.store, runtime.config, runtime.config.team_url)
        syncing.sync_team(runtime)
    return replace(_joined(runtime), withdrawn=tuple(f"the old copy of {name}" for name in exposed))


def join_at(runtime: Runtime, url: str, project: Folder, *, shares_it: bool) -> Sharing:
    """Each step can be repeated, and the settings change only once the personal store holds everything."""
    require_postgres(url, "team_url")
    from hardwon.teams import joining, whole_store
    from hardwon.teams.server import TeamServer
    from hardwon.teams.shares import Shares

    is_new = url != config.load(runtime.config.home, environ={}).team_url
    with closing(TeamServer(url, Identity(runtime.config), runtime.wait)) as server:
        server.make()
        runtime.close()
        runtime.config = joining.as_member(runtime.config, url)
        runtime.upgrade()
        chosen = ProjectQueries(runtime.store).get(runtime.own_project(project)) if shares_it else None
        remotes = [chosen.remote] if chosen and chosen.remote else []
        if server.has_table("hardwon_schema") and is_new:
            remotes += whole_store.bring_home(runtime.store, runtime.config, url, remotes)
        for remote in remotes:
            Shares(runtime.store, server.key).add(remote)
    joining.save(runtime.config)
    runtime.study()
    syncing.sync_team(runtime)
    runtime.study()
    return _joined(runtime)


def join_described(runtime: Runtime, url: str, project: Folder) -> str:
    if _is_moving_from(runtime, url):
        return "move your store from the team's database to this machine, and share only the joint projects"
    shared = offered_in_setup(runtime, url, project) or "nothing yet, since this is no repository with a remote"
    return f"join the team's database, and share {shared}. All else stays in your own store"


def offered_in_setup(runtime: Runtime, url: str, project: Folder) -> str:
    """The remote that `setup` would share. One who moves from a whole store is upgrading, from any folder."""
    place = runtime.place(project)
    return (
        "" if _is_moving_from(runtime, url) or places.is_excluded(place, "", runtime.config.exclude) else place.remote
    )


def _is_moving_from(runtime: Runtime, url: str) -> bool:
    require_postgres(url, "team_url")
    from hardwon.teams import whole_store

    with closing(open_postgres(url, Identity(runtime.config), runtime.wait)) as database:
        return url == config.load(runtime.config.home, environ={}).database_url or bool(whole_store.exposed(database))


def _joined(runtime: Runtime) -> Sharing:
    if not (found := sharing(runtime)):
        raise NotFound(_NO_TEAM)
    if found.is_the_store:
        raise InvalidInput(f"{found.database} is still your whole store. Run `hardwon team join` first.")
    return found
