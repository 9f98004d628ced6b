"""Finds the memories that a project would be better without. Where a rule of thumb cannot be sure, a person decides."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardwon.claims.neighbours import Neighbours
from hardwon.claims.relations import Relation
from hardwon.claims.stance import content_of, stance_of
from hardwon.core.model import CURRENT_STATUSES, MEMORY_KINDS, WARNING_TAG
from hardwon.gates import arming
from hardwon.memories import confidence
from hardwon.memories.feedback_queries import FeedbackQueries
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow
from hardwon.memories.trigger_queries import TriggerQueries
from hardwon.memories.writing import is_users
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.text import likeness
from hardwon.tidying.queries import TidyingQueries

DUPLICATE, CONTRADICTED, STALE, NEVER_USEFUL = "duplicate", "contradicted", "stale", "never useful"
REVIEW = "review"

# Both must have passed: a project that lay idle has given its memories no chance.
_IDLE_DAYS, _IDLE_SESSIONS = 60, 20
_DAY = 86_400
_LEADS_TO_VALUE = re.compile(r"\b(?:is|are|be|to|on|at|uses?|than|has|have|takes?|needs?|runs?|keep|pin)\b|[=:]", re.I)


class Problem(NamedTuple):
    memory: MemoryRow
    problem: str
    action: str  # "merge", "supersede", "archive" or "review"
    reason: str
    other: MemoryRow | None = None  # the one that stays


def problems(store: Store, project: str | None, now: float) -> list[Problem]:
    """At most one for each memory, and none that the user has undone before."""
    scopes = defaultdict[str, list[MemoryRow]](list)
    for row in MemoryQueries(store).listed(project, CURRENT_STATUSES):
        scopes[row["project"]].append(row)
    declined = {(row["memory"], row["problem"]) for row in TidyingQueries(store).listed(project) if row["undone"]}
    recalled, found = TidyingQueries(store).recalled(), dict[str, Problem]()
    for scope, rows in scopes.items():
        statements = [row for row in rows if row["kind"] in MEMORY_KINDS and WARNING_TAG not in lines(row["tags"])]
        singly = [*_stale(statements), *_never_useful(store, scope, rows, recalled, now)]
        for one in (*singly, *_in_pairs(store, statements)):
            id, rival = one.memory["id"], found.get(one.other["id"]) if one.other else None
            is_leaving = rival and rival.action != REVIEW  # nothing may be merged into a memory on its way out
            is_settled = id in found and (found[id].action != REVIEW or one.action == REVIEW)
            if not is_settled and not is_leaving and (id, one.problem) not in declined:
                found[id] = _within_bounds(store, one)
    return sorted(found.values(), key=lambda one: (one.action == REVIEW, one.problem, one.memory["id"]))


def _within_bounds(store: Store, one: Problem) -> Problem:
    if one.action != REVIEW and arming.is_guarding(store, one.memory["id"]):
        return one._replace(action=REVIEW, reason=f"{one.reason}, but it has a gate")
    if one.action != REVIEW and store.is_teammates(one.memory):
        return one._replace(action=REVIEW, reason=f"{one.reason}, but it is {one.memory['person']}'s")
    if one.action != REVIEW and one.other and one.other["received"]:  # they can take it back at any time
        return one._replace(action=REVIEW, reason=f"{one.reason}, but that is {one.other['person']}'s")
    return one


def _stale(rows: Sequence[MemoryRow]) -> Iterator[Problem]:
    """The user's "never edit legacy.py" may be why the file is gone, or may outlive a branch without it."""
    for row in rows:
        if row["file_gone"]:
            is_its_file = len(lines(row["files"])) == 1 and row["outgrown"].endswith(f"{row['files']} is gone")
            is_sure = is_its_file and not (is_users(row) and row["status"] == "active")
            yield Problem(row, STALE, "archive" if is_sure else REVIEW, row["outgrown"])


def _never_useful(
    store: Store, scope: str, rows: Sequence[MemoryRow], recalled: set[str], now: float
) -> Iterator[Problem]:
    begun, served = TidyingQueries(store).sessions_begun(scope), TidyingQueries(store).sessions_served(scope)
    marks = FeedbackQueries(store).on_memories([row["id"] for row in rows])
    for row in rows:
        verdicts, said = [mark["verdict"] for mark in marks.get(row["id"], ())], row["updated_at"]
        if "up" in verdicts:
            continue
        if len(verdicts) > 1 and confidence.assess(row, marks[row["id"]], now).value < confidence.DOUBTED:
            action = REVIEW if is_users(row) else "archive"
            yield Problem(row, NEVER_USEFUL, action, f"it was marked down {len(verdicts)} times, and never up")
        elif row["kind"] not in MEMORY_KINDS or row["author"] == "user" or now - said < _IDLE_DAYS * _DAY:
            continue
        elif row["status"] == "candidate" and (since := _after(begun, said)) >= _IDLE_SESSIONS:
            yield Problem(row, NEVER_USEFUL, "archive", f"a candidate that none of {since} later sessions confirmed")
        elif _is_unused_note(store, row, recalled) and (since := _after(served, said)) >= _IDLE_SESSIONS:
            yield Problem(row, NEVER_USEFUL, "archive", f"an agent's note that none of {since} later sessions recalled")


def _is_unused_note(store: Store, row: MemoryRow, recalled: set[str]) -> bool:
    """One that waits for a file or a trigger is meant for a rare day."""
    is_unused = row["author"] == "agent" and row["id"] not in recalled
    return is_unused and not row["files"] and not TriggerQueries(store).by_ids([row["id"]])


def _after(times: Sequence[float], moment: float) -> int:
    return len(times) - bisect_right(times, moment)


def _in_pairs(store: Store, rows: Sequence[MemoryRow]) -> Iterator[Problem]:
    """The best come first, so that each memory meets those that it could give way to."""
    better = Neighbours[MemoryRow]()
    for row in sorted(rows, key=lambda row: (-_rank(row), -len(content_of(row["text"])), row["created_at"], row["id"])):
        related = list(better.related(row))
        twins = [other for other, found in related if found is Relation.SAME and _in_same_order(row, other)]
        if keeper := next((other for other in twins if _covers(store, other, row)), None):
            yield Problem(row, DUPLICATE, "merge", f"it repeats {keeper['id']}", keeper)
            continue
        if twins:
            yield Problem(row, DUPLICATE, REVIEW, f"it is close to {twins[0]['id']}, but says more", twins[0])
        for other, found in related:
            if found is Relation.CONTRARY and row["status"] == other["status"] == "active":
                yield from _contradiction(*sorted((row, other), key=lambda one: one["updated_at"]))
        better.add(row)


def _contradiction(old: MemoryRow, new: MemoryRow) -> Iterator[Problem]:
    if _name_other_things(old, new):
        return
    if _rank(new) >= _rank(old) and new["updated_at"] > old["updated_at"]:
        yield Problem(old, CONTRADICTED, "supersede", f"the later {new['id']} says otherwise", new)
    else:
        yield Problem(new, CONTRADICTED, REVIEW, f"it goes against {old['id']}, which has as much weight or more", old)


def _rank(row: MemoryRow) -> int:
    return 4 * (row["status"] == "active") + 2 * is_users(row) + (row["author"] == "user")


def _covers(store: Store, keeper: MemoryRow, row: MemoryRow) -> bool:
    """Whether nothing would be lost with `row`: no word that matters, no file and no trigger."""
    triggers = {id: one["triggers"] for id, one in TriggerQueries(store).by_ids([keeper["id"], row["id"]]).items()}
    return (
        content_of(row["text"]) <= content_of(keeper["text"])
        and stance_of(row["text"]).circumstance >= stance_of(keeper["text"]).circumstance
        and set(lines(row["files"])) <= set(lines(keeper["files"]))
        and (row["id"] not in triggers or triggers[row["id"]] == triggers.get(keeper["id"]))
    )


def _in_same_order(one: MemoryRow, other: MemoryRow) -> bool:
    """The same words can say the opposite: "A calls B" and "B calls A" both stay."""
    first, second = (list(dict.fromkeys(stance_of(row["text"]).order)) for row in (one, other))
    figures = [set(likeness.wording(row["text"]).figures) for row in (one, other)]
    in_order = [word for word in first if word in second] == [word for word in second if word in first]
    return in_order and (figures[0] <= figures[1] or figures[1] <= figures[0])


def _name_other_things(one: MemoryRow, other: MemoryRow) -> bool:
    """In "shard 3 is full" and "shard 4 is full", the figure is a name and not a value."""
    for mine, theirs in zip(*(re.finditer(r"\d+", row["text"]) for row in (one, other)), strict=False):
        if mine[0] != theirs[0]:
            return not _LEADS_TO_VALUE.search(one["text"][: mine.start()])
    return False
