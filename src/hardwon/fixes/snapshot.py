"""The fix that is known for an error, as a snapshot for tool hooks."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hardwon.core.model import FIX, Json, Place
from hardwon.runtime import snapshots
from hardwon.runtime.snapshots import Snapshot
from hardwon.text import failures

if TYPE_CHECKING:
    from hardwon.memories.rows import MemoryRow
    from hardwon.store import Store


class KnownFix(NamedTuple):
    id: str
    line: str
    remedies: list[str]  # the commands that it tells of running first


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
    from hardwon.memories.wording import memory_line

    remedies: dict[tuple[str, str], set[str]] = {}
    for found in FindingQueries(store).findings(project, FIX):
        remedies.setdefault((found["signature"], found["project"]), set()).add(found["remedy"])
    known: dict[str, dict[str, KnownFix]] = {}
    for (signature, owner), commands in remedies.items():
        if row := in_force(store, owner, signature):
            # One that someone has reworded has no parts, and tells of the remedies that it names.
            named = json.loads(row["parts"])[1:] or [command for command in commands if f"`{command}`" in row["text"]]
            told = sorted(filter(None, named))
            known.setdefault(signature, {})[owner] = KnownFix(row["id"], memory_line(store, row), told)
    return known


SNAPSHOT: Snapshot[Json] = Snapshot("fixes", lambda store: fixes_by_signature(store, None), dict)


def fix_for_output(home: Path, place: Place, output: str) -> tuple[str, KnownFix | None]:
    """The error in a failed call's output, and this project's fix for it."""
    error, known = failures.error_line(output), SNAPSHOT.read(home)
    for line in (error, *failures.other_causes(output)):
        owners = known.get(failures.signature(line))
        if owners and (entry := owners.get(snapshots.project_at(home, place))):
            return line, KnownFix(*entry)
    return error, None
