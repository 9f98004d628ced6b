"""A thread's hypotheses as they are stored."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from graphlib import CycleError, TopologicalSorter

from hardwon.core.errors import InvalidInput
from hardwon.core.model import digest
from hardwon.tasks.threads.evidence import Cited


@dataclass(slots=True)
class HypothesisNode:
    text: str
    status: str = "open"
    parent: str = ""
    evidence: list[Cited] = field(default_factory=list)

    @property
    def version(self) -> str:
        return f"{self.status}:{digest(self.text)}"


Tree = dict[str, HypothesisNode]  # by label


def loads(text: str) -> Tree:
    return {
        label: HypothesisNode(**{**node, "evidence": [Cited(*one) for one in node["evidence"]]})
        for label, node in json.loads(text).items()
    }


def dumps(tree: Tree) -> str:
    return json.dumps({label: asdict(node) for label, node in tree.items()}, ensure_ascii=False)


def branches(tree: Tree, parent: str = "") -> Iterator[str]:
    """Each label, followed by those that branch from it."""
    for label, node in tree.items():
        if node.parent == parent:
            yield label
            yield from branches(tree, label)


def grounds_first(tree: Tree) -> list[str]:
    """Each label after those that it rests on."""
    rests_on = {label: [one.ref for one in node.evidence if one.kind == "hypothesis"] for label, node in tree.items()}
    return _ordered(rests_on, "rests on")


def refuse_cycles(tree: Tree) -> None:
    grounds_first(tree)
    _ordered({label: [node.parent] for label, node in tree.items()}, "branches from")


def _ordered(graph: dict[str, list[str]], relation: str) -> list[str]:
    try:
        return list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        loop = " → ".join(reversed(error.args[1]))
        raise InvalidInput(f"That would make a cycle, in which each hypothesis {relation} the next: {loop}.") from None
