"""When the exchange with the team's database runs, and what happens when it cannot."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from hardwon.core import diagnostics
from hardwon.core.errors import ConfigError, StoreError
from hardwon.core.home import Home
from hardwon.runtime.action import Fresh, reads
from hardwon.runtime.deadlines import BRIEF_WAIT, until
from hardwon.runtime.runtime import Runtime
from hardwon.store.opening import require_postgres
from hardwon.store.upgrade import UpgradeQueries

if TYPE_CHECKING:
    from hardwon.exchange.news import Quiet
    from hardwon.teams.link import TeamLink
    from hardwon.teams.server import TeamServer

_TEAM_RETRY_SECONDS = 30.0


def try_team(runtime: Runtime) -> str | None:
    """Returns why it failed."""
    try:
        sync_team(runtime)
    except (StoreError, ConfigError) as error:
        return str(error)
    return None


def team_server(runtime: Runtime) -> "TeamServer":
    return runtime.helper(_new_server)


def _new_server(runtime: Runtime) -> "TeamServer":
    require_postgres(runtime.config.team_url, "team_url")
    from hardwon.teams.server import TeamServer

    return TeamServer(runtime.config.team_url, runtime.database.identity, BRIEF_WAIT)


def team_link(runtime: Runtime) -> "TeamLink":
    server = team_server(runtime)
    from hardwon.teams.link import TeamLink

    return TeamLink(runtime.store, runtime.config, server, runtime.helper(_quiet))


def _quiet(runtime: Runtime) -> "Quiet":
    from hardwon.exchange.news import Quiet

    return Quiet()


@reads(Fresh.AS_IS)
def sync_team(runtime: Runtime, *, wait: bool = True, stop: Callable[[], bool] = lambda: False) -> None:
    """Take in teammates' work in the shared projects, and send the user's."""
    if runtime.config.team_url and runtime.upgrade(wait=wait, stop=stop):  # which masks what an earlier release missed
        if team_link(runtime).receive(wait=wait, stop=stop):
            runtime.refresh_snapshots()
        team_link(runtime).send(wait=wait, stop=stop)
        Home(runtime.config.home).team_outage.clear()


def receive_from_team(runtime: Runtime) -> None:
    if runtime.may_reach_servers and with_team(
        runtime, lambda: team_link(runtime).receive(wait=False, stop=until(BRIEF_WAIT))
    ):
        runtime.refresh_snapshots()


def send_to_team(runtime: Runtime) -> None:
    if runtime.config.team_url and runtime.may_reach_servers and not UpgradeQueries(runtime.store).due():
        with_team(runtime, lambda: team_link(runtime).send(wait=False, stop=until(BRIEF_WAIT)))


def with_team(runtime: Runtime, step: Callable[[], object]) -> object:
    """A command does without a server that is down, and the next ones do not wait for it either."""
    if not runtime.config.team_url or runtime.read_only or runtime.database.in_transaction:
        return None
    if (age := Home(runtime.config.home).team_outage.age()) is not None and age < _TEAM_RETRY_SECONDS:
        return None
    try:
        return step()
    except (StoreError, ConfigError, OSError) as error:
        Home(runtime.config.home).team_outage.set()
        diagnostics.report(runtime.config.home, "reaching the team", error)
        return None
