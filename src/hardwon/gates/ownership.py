"""Keeps agents from changing the user's memories, and the user from changing a teammate's gates."""

from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput
from hardwon.gates import arming
from hardwon.gates.queries import GateQueries
from hardwon.gates.state import gate_of
from hardwon.memories.rows import MemoryRow
from hardwon.memories.writing import is_users
from hardwon.runtime.action import USER_ONLY, require
from hardwon.runtime.runtime import Runtime


def is_beyond_agents(runtime: Runtime, memory: MemoryRow) -> bool:
    return is_users(memory) or arming.is_guarding(runtime.store, memory["id"])


def require_right_to(runtime: Runtime, actor: Actor, memory: MemoryRow, verb: str) -> None:
    if not actor.is_user and is_beyond_agents(runtime, memory):
        require(USER_ONLY, actor, f"{verb} {memory['id']}, which is the user's word or has a gate")


def is_joint(runtime: Runtime, memory: MemoryRow) -> bool:
    """Whether it is a teammate's own row, in a database that holds several people's whole stores."""
    return not memory.get("received") and runtime.store.is_teammates(memory)


def spare_teammates_rule(runtime: Runtime, memory: MemoryRow) -> MemoryRow:
    """Refuses a teammate's own row that has a gate, and returns any other memory."""
    gate = GateQueries(runtime.store).get(memory["id"]) if is_joint(runtime, memory) else None
    if gate and gate_of(gate).form.patterns:
        raise InvalidInput(
            f"{memory['id']} is {memory['person']}'s rule, and only they can change it. "
            f"`hardwon gate off {memory['id']}` switches it off for you."
        )
    return memory
