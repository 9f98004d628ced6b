"""Keeps a teammate's gate from being changed in a database of several people's whole stores."""

from hardwon.core.errors import InvalidInput
from hardwon.gates.queries import GateQueries
from hardwon.gates.state import gate_of
from hardwon.memories.joint import is_joint
from hardwon.memories.rows import MemoryRow
from hardwon.runtime.runtime import Runtime


def spare_teammates_rule(runtime: Runtime, memory: MemoryRow) -> MemoryRow:
    if (
        is_joint(runtime, memory)
        and (gate := GateQueries(runtime.store).get(memory["id"]))
        and gate_of(gate).form.patterns
    ):
        raise InvalidInput(
            f"{memory['id']} is {memory['person']}'s rule, and only they can change it. "
            f"`hardwon gate off {memory['id']}` switches it off for you."
        )
    return memory
