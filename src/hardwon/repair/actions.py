"""Mending the store."""

from hardwon.core import config
from hardwon.core.actor import Actor
from hardwon.forgetting.actions import honour_tombstones
from hardwon.repair import rebuilding
from hardwon.repair.records import Repaired
from hardwon.runtime.action import ANYONE, Fresh, writes
from hardwon.runtime.drain import drain
from hardwon.runtime.runtime import Runtime


@writes(ANYONE, Fresh.AS_IS)
def repair_store(runtime: Runtime, actor: Actor) -> Repaired:
    """Salvage a damaged SQLite store, keeping a copy of it, and rebuild all that is derived.

    No other thread may be using this store meanwhile.
    """
    runtime.close()
    runtime.config = config.load(runtime.config.home)
    salvaged = rebuilding.salvage_if_damaged(runtime.config)
    reindexed = rebuilding.rebuild(runtime.store, runtime.config.home)
    if not honour_tombstones(runtime).counts:  # which also finishes a `forget` that was cut short
        runtime.store.scrub()
    drain(runtime.store, runtime.config)
    sessions = runtime.study()
    return Repaired(salvaged, reindexed, sessions)
