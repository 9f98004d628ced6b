"""The fix that is known for an error, as a snapshot for tool hooks."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from hardwon.core.model import FIX, Json, Place, ToolCall
from hardwon.fixes.conditions import Conditions
from hardwon.runtime import snapshots
from hardwon.runtime.snapshots import Snapshot
from hardwon.text import failures

if TYPE_CHECKING:
    from hardwon.memories.rows import MemoryRow
    from hardwon.store import Store


class KnownFix(NamedTuple):
    id: str
    line: str
    conditions: list[Any]  # the fields of a `Conditions` for each case in which it helped


def in_force(store: "Store", project: str, signatures: Collection[str]) -> dict[str, "MemoryRow"]:
    """A project's fix for each error that has one. One that someone has reworded is given in their words."""
    from hardwon.memories.queries import MemoryQueries
    from hardwon.memories.writing import ids_in

    ids, found = ids_in(store, project, FIX, signatures), {}
    rows = MemoryQueries(store).by_ids(ids)
    for signature, id in zip(signatures, ids, strict=True):
        row, passed = rows.get(id), {id}
        while row and row["status"] == "superseded" and (id := row["superseded_by"]) not in passed:
            passed.add(id)
            row = MemoryQueries(store).by_ids([id]).get(id)
        if row and (row["status"], row["kind"]) == ("active", FIX):
            found[signature] = row
    return found


def fixes_by_signature(store: "Store", project: str | None) -> dict[str, dict[str, KnownFix]]:
    """For each error, each project's fix. It runs after every change, so it asks once a project, not once a fix."""
    from hardwon.capture.finding_queries import FindingQueries
    from hardwon.fixes.choosing import best_cure
    from hardwon.memories.wording import memory_line

    cases: dict[str, dict[str, list[Json]]] = {}
    for found in FindingQueries(store).findings(project, FIX):
        cases.setdefault(found["project"], {}).setdefault(found["signature"], []).append(found)
    known: dict[str, dict[str, KnownFix]] = {}
    for owner, trials in cases.items():
        for signature, row in in_force(store, owner, trials).items():
            helped = {str(one["when"]): one["when"] for one in best_cure(trials[signature]) if one["worked"]}
            # One that someone has reworded is told whenever its error occurs.
            conditions = [list(Conditions())] if row["author"] != "learned" else list(helped.values())
            if conditions and not row["file_gone"]:
                known.setdefault(signature, {})[owner] = KnownFix(row["id"], memory_line(store, row), conditions)
    return known


SNAPSHOT: Snapshot[Json] = Snapshot("fixes", lambda store: fixes_by_signature(store, None), dict)


def fix_for_call(home: Path, place: Place, start: str, call: ToolCall) -> tuple[str, KnownFix | None]:
    """The error in a failed call's output, and this project's fix for it. `start` is the session's folder."""
    error, known = failures.error_line(call.output), SNAPSHOT.read(home)
    for line in (error, *failures.other_causes(call.output)):
        owners = known.get(failures.signature(line))
        if owners and (entry := owners.get(snapshots.project_at(home, place))):
            fix = KnownFix(*entry)
            # The snapshot of an earlier release has commands there, and lasts until the store is next opened.
            if any(
                isinstance(one, list) and Conditions(*one).hold_for(call, place.root, start) for one in fix.conditions
            ):
                return line, fix
    return error, None
