"""The armed gates, as a file that the pre-tool hook reads in place of the store."""

from typing import TYPE_CHECKING

from hardwon.core.model import Json
from hardwon.gates import rulebook
from hardwon.gates.rulebook import Rulebook
from hardwon.runtime.snapshots import HEEDS_READS, Snapshot

if TYPE_CHECKING:
    from hardwon.store import Store


class Armed(Rulebook):
    def __init__(self, data: Json) -> None:
        super().__init__(data)
        self.is_built = "gates" in data
        self.has_projects = any(gate["project"] for gate in self._packed)
        self.grounds: list[str] = data.get("grounds", [])  # events and sessions that armed gates rest on
        self.has_learned: bool = data.get("learned", False)  # some can be weakened by feedback
        self.has_news: bool = data.get("news", False)  # some have not been announced


def _build(store: "Store") -> Json:
    from hardwon.gates import state
    from hardwon.gates.queries import GateQueries

    every = [(row, state.gate_of(row)) for row in GateQueries(store).active()]
    armed = {gate.id: (row, gate) for row, gate in every if state.is_armed(row, gate)}
    return {
        HEEDS_READS: rulebook.heeds_reads(gate for _, gate in armed.values()),
        **rulebook.pack(gate for _, gate in armed.values()),
        "grounds": sorted({id for gate, *ids in GateQueries(store).grounds() if gate in armed for id in ids}),
        "learned": any(not gate.firm for _, gate in armed.values()),
        "news": any(not row["announced"] for row, _ in armed.values()),
    }


SNAPSHOT: Snapshot[Armed] = Snapshot("gates", _build, Armed)
