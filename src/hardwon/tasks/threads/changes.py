"""Creates or changes a whole thread at once."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from hardwon.core.errors import InvalidInput, NotFound
from hardwon.notes.reading import words
from hardwon.tasks import work
from hardwon.tasks.queries import NO_SESSION, ThreadQueries, ThreadRow
from hardwon.tasks.records import HYPOTHESIS_STATUSES, THREAD_STATES, HypothesisChange
from hardwon.tasks.threads import evidence, tree
from hardwon.tasks.threads.evidence import Cited, PathBase
from hardwon.tasks.threads.tree import HypothesisNode, Tree
from hardwon.tasks.work import WorkWriter

_MAX_HYPOTHESES, _MAX_EVIDENCE = 50, 20
_LABEL = re.compile(r"[\w.-]{1,30}")


@dataclass(frozen=True, slots=True)
class ThreadUpdate:
    """None leaves a field as it is, and an empty text clears it."""

    question: str | None = None
    hypotheses: Sequence[HypothesisChange] = ()
    retract: Sequence[str] = ()
    next_action: str | None = None
    conclusion: str | None = None
    state: str | None = None


def start(writer: WorkWriter, site: PathBase, change: ThreadUpdate) -> ThreadRow:
    """The question of an open thread names that thread."""
    question = work.name("question", change.question or "")
    with writer.store.transaction():
        for row in ThreadQueries(writer.store).listed(writer.project, ["open"]):
            if words(row["question"]) == words(question):
                return update(writer, site, row, change)
        blank: ThreadRow = {
            **NO_SESSION,
            "id": work.new_id(writer, "thread", question),
            "project": writer.project,
            "state": "open",
            "author": writer.author,
            "hypotheses": "{}",
            "created_at": writer.now,
            "updated_at": writer.now,
            "session": "",
            "root": "",
            "question": "",
            "next_action": "",
            "conclusion": "",
            "received": "",
        }
        return update(writer, site, blank, change)


def update(writer: WorkWriter, site: PathBase, old: ThreadRow, change: ThreadUpdate) -> ThreadRow:
    row: ThreadRow = old | {"updated_at": writer.now, "root": site.root, "session": writer.session}
    if change.question is not None:
        row["question"] = work.renamed(writer, old, work.name("question", change.question))
    if change.next_action is not None:
        row["next_action"] = work.line("next action", change.next_action)
    if change.conclusion is not None:
        row["conclusion"] = work.line("conclusion", change.conclusion)
        row["state"] = "resolved" if row["conclusion"] else "open"
    if change.state is not None:
        row["state"] = work.choice("state", change.state, THREAD_STATES)
    nodes = tree.loads(old["hypotheses"])
    for text in change.retract:
        _retract(writer, site, nodes, text)
    _apply(writer, site, nodes, change.hypotheses)
    ThreadQueries(writer.store).save(row | {"hypotheses": tree.dumps(nodes)})
    return ThreadQueries(writer.store).get(row["id"]) or row


def _apply(writer: WorkWriter, site: PathBase, nodes: Tree, given: Sequence[HypothesisChange]) -> None:
    """Words and statuses come first, so that a hypothesis can rest on one later in the list, as that now stands."""
    reserved = {one.id.strip().lower() for one in given}
    labels = [_label(nodes, one, reserved) for one in given]
    if len(nodes) > _MAX_HYPOTHESES:
        raise InvalidInput(f"A thread holds at most {_MAX_HYPOTHESES} hypotheses. Start another for a branch of it.")
    judged = set()
    for label, one in zip(labels, given, strict=True):
        node = nodes[label]
        status = work.choice("status", one.status, HYPOTHESIS_STATUSES) if one.status else node.status
        # Sending a thread again as it was is not another look, and must not clear the marks.
        if one.rechecked or status != node.status:
            judged.add(label)
        node.text, node.status = work.name("hypothesis", one.text or node.text), status
        node.parent = one.parent.strip().lower() or node.parent
        if node.parent and node.parent not in nodes:
            raise NotFound(f"This thread has no hypothesis {node.parent!r} to branch from. It has: {', '.join(nodes)}.")
    for label in judged:
        renewed = (_as_now(writer, site, nodes, cited) for cited in nodes[label].evidence if not cited.retracted)
        nodes[label].evidence = [cited for cited in renewed if cited]
    for label, one in zip(labels, given, strict=True):
        held = nodes[label].evidence
        for text in filter(str.strip, [one.evidence] if isinstance(one.evidence, str) else one.evidence):
            if any(cited.ref == text.strip() for cited in held):
                continue
            new = _as_now(writer, site, nodes, evidence.cite(writer, site, text, nodes))
            if new and all(cited[:2] != new[:2] for cited in held):
                held.append(new)
        if len(held) > _MAX_EVIDENCE:
            raise InvalidInput(f"A hypothesis rests on at most {_MAX_EVIDENCE} pieces of evidence; {label} has more.")
    tree.refuse_cycles(nodes)


def _label(nodes: Tree, one: HypothesisChange, reserved: set[str]) -> str:
    """Of the hypothesis that is meant, which is added if it is new."""
    label = work.line("hypothesis id", one.id).lower()
    if label and not _LABEL.fullmatch(label):
        raise InvalidInput(f"A hypothesis's id is one short word, such as h1, not {label!r}.")
    if label in nodes:
        return label
    if not one.text.strip():
        raise InvalidInput(f"A new hypothesis needs its `text`. This thread has: {', '.join(nodes) or 'none yet'}.")
    text = work.name("hypothesis", one.text)
    if not label:
        same = [label for label, node in nodes.items() if words(node.text) == words(text)]
        free = (f"h{number}" for number in count(1) if f"h{number}" not in {*nodes, *reserved})
        label = same[0] if same else next(free)
    nodes.setdefault(label, HypothesisNode(text))
    return label


def _as_now(writer: WorkWriter, site: PathBase, nodes: Tree, cited: Cited) -> Cited | None:
    """None if it is gone."""
    if cited.kind == "hypothesis":
        return cited._replace(version=nodes[cited.ref].version)
    if cited.kind == "file":
        version = evidence.file_version(site.root, cited.ref)
        return cited._replace(version=version) if version else None
    return None if evidence.examine(writer.store, site.root, cited)[1] else cited


def _retract(writer: WorkWriter, site: PathBase, nodes: Tree, text: str) -> None:
    """From every hypothesis that rests on it."""
    names, found = {words(work.line("evidence", text))}, False
    with suppress(NotFound):
        names.add(words(evidence.cite(writer, site, text, nodes).ref))
    for node in nodes.values():
        for position, cited in enumerate(node.evidence):
            if names & {words(cited.ref), words(cited.ref.partition(":")[0]) if cited.kind == "file" else None}:
                node.evidence[position], found = cited._replace(retracted=True), True
    if not found:
        raise NotFound(f"Nothing in this thread rests on {text!r}. Name the evidence as the thread shows it.")
