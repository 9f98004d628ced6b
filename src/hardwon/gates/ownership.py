"""Which memories an agent may change."""

from hardwon.core.actor import Actor
from hardwon.gates import arming
from hardwon.memories.rows import MemoryRow
from hardwon.memories.writing import is_users
from hardwon.runtime.action import USER_ONLY, require
from hardwon.runtime.runtime import Runtime


def is_beyond_agents(runtime: Runtime, memory: MemoryRow) -> bool:
    return is_users(memory) or arming.is_guarding(runtime.store, memory["id"])


def require_right_to(runtime: Runtime, actor: Actor, memory: MemoryRow, verb: str) -> None:
    if not actor.is_user and is_beyond_agents(runtime, memory):
        require(USER_ONLY, actor, f"{verb} {memory['id']}, which is the user's word or has a gate")
