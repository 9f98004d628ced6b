"""The fix that is known for an error, as a snapshot for tool hooks."""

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


def in_force(store: "Store", project: str, signature: str) -> "MemoryRow | None":
    """A project's fix for an error. One that someone has reworded is given in their words."""
    from hardwon.memories.queries import MemoryQueries
    from hardwon.memories.writing import id_in

    id, passed = id_in(store, project, FIX, signature), set[str]()
    while (row := MemoryQueries(store).by_ids([id]).get(id)) and row["status"] == "superseded" and id not in passed:
        passed.add(id)
        id = row["superseded_by"]
    return row if row and (row["status"], row["kind"]) == ("active", FIX) else None


def fixes_by_signature(store: "Store", project: str | None) -> dict[str, dict[str, KnownFix]]:
    """For each error, each project's fix."""
    from hardwon.capture.finding_queries import FindingQueries
    from hardwon.fixes.choosing import best_cure
    from hardwon.memories.queries import MemoryQueries
    from hardwon.memories.wording import memory_line

    cases: dict[tuple[str, str], list[Json]] = {}
    for found in FindingQueries(store).findings(project, FIX):
        cases.setdefault((found["signature"], found["project"]), []).append(found)
    known: dict[str, dict[str, KnownFix]] = {}
    is_any_reworded = any(row["author"] != "learned" for row in MemoryQueries(store).listed(None, ["active"], [FIX]))
    for (signature, owner), trials in cases.items():
        helped = {str(one["when"]): one["when"] for one in best_cure(trials) if one["worked"]}
        row = in_force(store, owner, signature) if helped or is_any_reworded else None
        # One that someone has reworded is told whenever its error occurs.
        conditions = [list(Conditions())] if row and row["author"] != "learned" else list(helped.values())
        if row and conditions and not row["file_gone"]:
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
