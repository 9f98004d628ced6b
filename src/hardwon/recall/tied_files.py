"""The memories that are tied to files, as a snapshot for tool hooks."""

from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.core.model import Json, Place
from hardwon.runtime import snapshots
from hardwon.runtime.snapshots import Snapshot

if TYPE_CHECKING:
    from hardwon.store import Store


def _build(store: "Store") -> Json:
    from hardwon.memories.queries import MemoryQueries
    from hardwon.memories.wording import memory_line
    from hardwon.store.queries import lines

    files: Json = {}
    for row in MemoryQueries(store).tied_to_files():
        for file in lines(row["files"]):
            files.setdefault(file.rpartition("/")[2], []).append(
                [row["project"], file, row["id"], memory_line(store, row)]
            )
    return files


SNAPSHOT: Snapshot[Json] = Snapshot("files", _build, dict)


def about(home: Path, place: Place, path: str) -> list[tuple[str, str]]:
    """The id and the line of each memory that is tied to a file."""
    if not (tied := SNAPSHOT.read(home).get(path.rpartition("/")[2])):
        return []
    from hardwon.text.entities import names_file  # most tool hooks need not compile its patterns

    owners = ("", snapshots.project_at(home, place))
    return [(id, line) for owner, name, id, line in tied if owner in owners and names_file(name, path)]
