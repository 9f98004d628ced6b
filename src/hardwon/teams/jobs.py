"""The exchange with the team's database that nobody asks for: the worker's, or a hook's where the worker is off."""

import threading
from functools import partial

from hardwon.core.home import Home
from hardwon.runtime.deadlines import until
from hardwon.runtime.job import NEVER, Job, JobContext
from hardwon.runtime.runtime import Runtime
from hardwon.teams.syncing import sync_team, with_team

_EVERY_SECONDS = 3.0
_HOOK_LIMIT_SECONDS = 1.5


def _sync(worker: JobContext) -> float:
    if not worker.runtime.config.team_url:
        return NEVER
    sync_team(worker.runtime, wait=False, stop=until(_EVERY_SECONDS))
    return _EVERY_SECONDS


def sync_briefly(runtime: Runtime) -> None:
    """A server that does not answer in time is left alone for a while."""
    if not runtime.config.team_url:
        return
    seconds = runtime.config.database_wait_ms / 1000
    sync = partial(sync_team, runtime, wait=False, stop=until(seconds))
    thread = threading.Thread(target=with_team, args=(runtime, sync), daemon=True)
    thread.start()
    thread.join(min(2 * seconds, _HOOK_LIMIT_SECONDS))
    if thread.is_alive():
        Home(runtime.config.home).team_outage.set()


SYNC = Job("reaching the team", _sync, apart=True)
