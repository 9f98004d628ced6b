"""Adds tasks and threads to what a search found. They are few and change often, so they are read, not indexed."""

import re
from collections.abc import Collection, Iterator, Sequence

from hardwon.capture.project_queries import ProjectQueries
from hardwon.core.times import iso
from hardwon.recall.records import Hit
from hardwon.store import Store
from hardwon.tasks import board
from hardwon.tasks.queries import TaskRow, ThreadQueries, ThreadRow
from hardwon.tasks.threads import tree
from hardwon.text.terms import term_set

KINDS = ("task", "thread")

_MOST_WORDS = 0.6  # of the query's
_AMONG_OTHERS = 3
_LABELS = re.compile(r"\(\w+\)$|(?<=\n)[\w ]+: ", re.MULTILINE)


def merged(
    store: Store, hits: Sequence[Hit], query: str, project: str | None, kinds: Collection[str], now: float
) -> list[Hit]:
    """One that has all of the query's words ranks with the best of `hits`. No `kinds` means all."""
    wanted, best = term_set(query), hits[0].score if hits else 1.0
    found = []
    for kind, row, text in _texts(store, project, now) if wanted else ():
        share = len(wanted & term_set(_LABELS.sub("", text))) / len(wanted)
        if share >= _MOST_WORDS and (not kinds or kind in kinds):
            owner = ProjectQueries(store).get(row["project"])
            origin = row["native_id"] or None, round(best * share, 4), ("text",), iso(row["updated_at"])
            about = row["agent"] or None, owner.name if owner else None
            author = "user" if row["author"] == "user" else "agent"
            found.append(Hit(row["id"], kind, text, *origin, *about, author=author, status=row["state"]))
    found.sort(key=lambda hit: (hit.score, hit.at), reverse=True)
    return sorted([*hits, *(found if kinds else found[:_AMONG_OTHERS])], key=lambda hit: -hit.score)


def _texts(store: Store, project: str | None, now: float) -> Iterator[tuple[str, TaskRow | ThreadRow, str]]:
    for row in board.rows(store, project, now):
        parts = {"Next": row["next_action"], "Blocked": row["blocker"], "Notes": row["notes"]}
        yield "task", row, _text(row["title"], row["state"], list(parts.items()))
    for thread in ThreadQueries(store).listed(project):
        nodes = tree.loads(thread["hypotheses"]).values()
        guesses = [(one.status.replace("_", " ").capitalize(), one.text) for one in nodes]
        told = [("Conclusion", thread["conclusion"]), ("Next", thread["next_action"]), *guesses]
        yield "thread", thread, _text(thread["question"], thread["state"], told)


def _text(name: str, state: str, parts: Sequence[tuple[str, str]]) -> str:
    return "\n".join([f"{name} ({state})", *(f"{label}: {words}" for label, words in parts if words)])
