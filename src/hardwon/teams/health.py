"""What is shared with whom, for `team status` and `doctor`."""

from contextlib import closing

from hardwon.core.config import Config
from hardwon.core.errors import StoreError
from hardwon.core.findings import Check
from hardwon.store import Store
from hardwon.store.opening import require_postgres
from hardwon.teams.records import Sharing
from hardwon.teams.render import sharing_check

_WAIT = 5.0


def sharing(store: Store, config: Config) -> Sharing | None:
    """None when nobody else uses a database with this person."""
    if not (config.team_url or config.database_url):
        return None
    require_postgres(config.team_url or config.database_url, "team_url" if config.team_url else "database_url")
    from hardwon.teams import whole_store
    from hardwon.teams.link import TeamLink
    from hardwon.teams.server import TeamServer

    if not config.team_url:
        if config.own_database == "on" or not whole_store.has_others(store):
            return None
        return Sharing(store.name, exposed=tuple(whole_store.exposed(store)), is_the_store=True)
    with closing(TeamServer(config.team_url, store.identity, _WAIT)) as server:
        projects = tuple(TeamLink(store, config, server).described())
        try:
            server.check()
            elsewhere = set(server.remotes_of(store.person)) - {one.remote for one in projects}
            return Sharing(server.name, projects, tuple(sorted(elsewhere)), tuple(whole_store.exposed(server)))
        except StoreError as error:
            return Sharing(server.name, projects, problem=str(error))


def check_sharing(config: Config, store: Store) -> Check | None:
    return sharing_check(found) if (found := sharing(store, config)) else None
