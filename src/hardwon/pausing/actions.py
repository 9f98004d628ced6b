"""Switching everything off and on."""

import time
from contextlib import suppress
from dataclasses import dataclass

from hardwon.core import pauses
from hardwon.core.actor import Actor
from hardwon.core.errors import HardwonError
from hardwon.core.times import iso
from hardwon.runtime.action import USER_ONLY, Fresh, reads, writes
from hardwon.runtime.runtime import Runtime
from hardwon.worker.actions import stop_worker


@dataclass(frozen=True, slots=True)
class Paused:
    paused: bool
    since: str | None


@reads(Fresh.AS_IS)
def paused(runtime: Runtime) -> Paused:
    start = pauses.since(runtime.config.home)
    return Paused(start is not None, None if start is None else iso(start))


@writes(USER_ONLY, Fresh.AS_IS)
def pause(runtime: Runtime, actor: Actor) -> Paused:
    """Until `resume`, hooks, gates, the worker and the MCP tools do nothing. That time is never imported."""
    from hardwon.brief import files as brief_files

    pauses.begin(runtime.config.home, time.time())
    stop_worker(runtime)
    brief_files.blank(runtime.config.home)
    return paused(runtime)


@writes(USER_ONLY, Fresh.AS_IS)
def resume(runtime: Runtime, actor: Actor) -> Paused:
    from hardwon.capture.importer import logs_written_since

    if (start := pauses.since(runtime.config.home)) is not None:
        pauses.end(runtime.config.home, time.time(), logs_written_since(start))
        with suppress(HardwonError):  # a store that is down must not keep the gates off
            runtime.publish()
    return paused(runtime)
