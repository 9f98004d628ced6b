"""Keeping the memories worth having."""

import os
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from hardwon.capture.project_queries import ProjectQueries
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.ledger.checking import check_code
from hardwon.memories.queries import MemoryQueries
from hardwon.runtime.action import ANYONE, USER_ONLY, Fresh, reads, require, writes
from hardwon.runtime.ids import resolve
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.tidying.queries import TidyingQueries
from hardwon.tidying.records import Governance, Tidied, Untidy

if TYPE_CHECKING:
    from hardwon.tidying.finding import Problem


@writes(ANYONE, Fresh.LEARNED)
def tidy(
    runtime: Runtime,
    actor: Actor,
    ids: Sequence[str] = (),
    *,
    apply: bool = False,
    project: Folder = None,
    all_projects: bool = False,
) -> Tidied:
    """Find duplicate, contradicted, stale and never useful memories, among all or among `ids`.

    Only with `apply` are they merged or archived.
    """
    from hardwon.tidying import changes, finding

    if apply:
        require(USER_ONLY, actor, "apply a tidy")
    scope, wanted, now = _up_to_date(runtime, project, all_projects), _memory_ids(runtime, ids), time.time()
    found = [one for one in finding.problems(runtime.store, scope, now) if not wanted or one.memory["id"] in wanted]
    if missing := wanted - {one.memory["id"] for one in found}:
        raise InvalidInput(
            f"`tidy` finds nothing wrong with {min(missing)} here. `hardwon archive` retires any memory."
        )
    if apply:
        found = changes.apply(runtime.store, found, now) + [one for one in found if one.action == finding.REVIEW]
    return _tidied(runtime, found, preview=not apply)


@writes(USER_ONLY)
def undo_tidy(
    runtime: Runtime, actor: Actor, ids: Sequence[str] = (), *, project: Folder = None, all_projects: bool = False
) -> Tidied:
    """Undo the latest run that still stands, or what was done to `ids`. That is not proposed again."""
    from hardwon.tidying import changes

    wanted = _memory_ids(runtime, ids)
    scope = runtime.scope(project, all_projects or bool(wanted))
    listed = TidyingQueries(runtime.store).listed(scope)
    standing = [row for row in listed if not row["undone"] and not runtime.store.is_teammates(row)]
    chosen = [row for row in standing if (row["memory"] in wanted if wanted else row["at"] == standing[0]["at"])]
    if missing := wanted - {row["memory"] for row in chosen}:
        raise NotFound(f"`tidy` has not changed {min(missing)}, or that has been undone already.")
    if not chosen:
        raise NotFound("There is no tidy to undo" + ("." if all_projects else " here. Try --all-projects."))
    undone = changes.undo(runtime.store, chosen, time.time())
    return _tidied(runtime, undone, preview=False)


@reads(Fresh.LEARNED)
def report_governance(runtime: Runtime, *, project: Folder = None, all_projects: bool = False) -> Governance:
    """The health of the memories, and of the store."""
    from hardwon.tidying import governance

    return governance.report(runtime.store, runtime.config, _up_to_date(runtime, project, all_projects), time.time())


def _up_to_date(runtime: Runtime, project: Folder, all_projects: bool) -> str | None:
    if all_projects:
        for root in (one.root for one in ProjectQueries(runtime.store).all() if os.path.isabs(one.root)):
            check_code(runtime, runtime.place(root))
    else:
        check_code(runtime, runtime.place(project))
    return runtime.scope(project, all_projects)


def _memory_ids(runtime: Runtime, ids: Sequence[str]) -> set[str]:
    return {resolve(runtime.store, id)[1]["id"] for id in ([ids] if isinstance(ids, str) else ids)}


def _tidied(runtime: Runtime, problems: Sequence["Problem"], *, preview: bool) -> Tidied:
    memories = MemoryQueries(runtime.store)
    rows = memories.by_ids([row["id"] for one in problems for row in (one.memory, one.other) if row])
    described = {memory.id: memory for memory in memories.described(list(rows.values()))}
    findings = (
        Untidy(described[row["id"]], problem, action, reason, described.get(other["id"]) if other else None)
        for row, problem, action, reason, other in problems
        if row["id"] in described
    )
    return Tidied(tuple(findings), preview)
