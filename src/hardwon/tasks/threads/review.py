"""A thread as it stands. What needs another look is worked out on each reading, so no change can be missed."""

import os

from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.session_queries import is_running
from hardwon.core.times import iso
from hardwon.store import Store
from hardwon.tasks.queries import ThreadQueries, ThreadRow
from hardwon.tasks.records import Ground, Hypothesis, Thread
from hardwon.tasks.threads import evidence, tree
from hardwon.tasks.threads.evidence import Cited


def open_threads(store: Store, project: str) -> list[ThreadRow]:
    """The latest first."""
    return sorted(ThreadQueries(store).listed(project, ["open"]), key=lambda row: -row["updated_at"])


def described(store: Store, row: ThreadRow, now: float, root: str = "") -> Thread:
    """Files are looked at in the reader's worktree, `root`, or else in the writer's."""
    if not root:
        project = ProjectQueries(store).get(row["project"])
        root = project.root if project and not os.path.isdir(row["root"]) else row["root"]
    nodes, seen = tree.loads(row["hypotheses"]), dict[str, Hypothesis]()
    for label in tree.grounds_first(nodes):
        node = nodes[label]
        grounds = tuple(_ground(store, root, cited, nodes, seen) for cited in node.evidence)
        review = [f"{_named(ground)} {ground.problem}" for ground in grounds if ground.problem]
        if node.status != "ruled_out" and (dead := _dead_ancestor(nodes, label)):
            review.append(f"it branches from {dead}, which is ruled out")
        seen[label] = Hypothesis(label, node.text, node.status, node.parent or None, grounds, tuple(review))
    return Thread(
        hypotheses=tuple(seen[label] for label in tree.branches(nodes)),
        next_action=row["next_action"] or None,
        conclusion=row["conclusion"] or None,
        agent=row["agent"] or None,
        session=row["native_id"] or None,
        running=is_running(row, now),
        created_at=iso(row["created_at"]),
        updated_at=iso(row["updated_at"]),
        **{name: row[name] for name in ("id", "question", "state", "author")},
    )


def _ground(store: Store, root: str, cited: Cited, nodes: tree.Tree, seen: dict[str, Hypothesis]) -> Ground:
    if cited.kind != "hypothesis":
        summary, problem = evidence.examine(store, root, cited)
    else:
        summary, other = cited.ref, nodes[cited.ref]
        if not cited.version.startswith(f"{other.status}:"):
            problem = f"is now {other.status.replace('_', ' ')}"
        elif cited.version != other.version:
            problem = "was reworded"
        else:
            problem = "needs another look" if seen[cited.ref].review else None
    return Ground(cited.kind, cited.ref, summary, "was retracted" if cited.retracted else problem)


def _named(ground: Ground) -> str:
    """Without an event's words, so that a brief never holds them."""
    names = {"note": f'"{ground.ref}"', "event": "a cited event", "output": "a cited output"}
    return names.get(ground.kind, ground.ref)


def _dead_ancestor(nodes: tree.Tree, label: str) -> str:
    while (label := nodes[label].parent) and nodes[label].status != "ruled_out":
        pass
    return label
