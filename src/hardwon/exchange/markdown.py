"""The memory as Markdown for people to read."""

import os
import time
from collections import Counter
from pathlib import Path

from hardwon.capture.project_queries import ProjectQueries
from hardwon.core.errors import InvalidInput
from hardwon.core.model import CURRENT_STATUSES
from hardwon.exchange import pages
from hardwon.exchange.records import ExportedPages
from hardwon.gates import state as gate_state
from hardwon.gates.queries import GateQueries
from hardwon.journal.actions import diary_entry
from hardwon.memories.queries import MemoryQueries
from hardwon.runtime.action import Fresh, reads
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.tasks import board
from hardwon.tasks.actions import described_thread
from hardwon.tasks.queries import ThreadQueries


@reads(Fresh.PUBLISHED)
def export_markdown(runtime: Runtime, folder: str | os.PathLike[str], *, project: Folder = None) -> ExportedPages:
    """A subfolder for each project, and one for what is global. With `project`, that one's pages alone."""
    if (top := Path(folder).expanduser()).exists() and not top.is_dir():
        raise InvalidInput(f"{top} is a file. With --markdown, name a folder.")
    store, wanted = runtime.store, dict[Path, str]()
    if project is not None:
        known = runtime.stored_project(project)
        owners = [(known.id, known.name, top)]
    else:
        names = {one.id: pages.folder_name(one.name) for one in ProjectQueries(store).all()}
        uses = Counter([*names.values(), "global"])
        names |= {id: f"{name}-{id[1:7]}" for id, name in names.items() if uses[name] > 1}
        owners = [("", "every project", top / "global")]
        owners += [(one.id, one.name, top / names[one.id]) for one in ProjectQueries(store).all()]
    for id, name, place in owners:
        wanted |= {place / file: text for file, text in _pages(runtime, id, name).items()}
    return ExportedPages(str(top), tuple(map(str, pages.write(wanted))))


def _pages(runtime: Runtime, project: str, name: str) -> dict[str, str]:
    store, now = runtime.store, time.time()
    own = [row for row in MemoryQueries(store).listed(project, CURRENT_STATUSES) if row["project"] == project]
    gates = {row["memory"]: gate_state.described(row) for row in GateQueries(store).active(project)}
    threads = [described_thread(runtime, row, None, None) for row in ThreadQueries(store).listed(project)]
    return {
        "playbook.md": pages.playbook(name, MemoryQueries(store).described(own[::-1]), gates),
        "journal.md": pages.journal(name, list(map(diary_entry, MemoryQueries(store).diary(project, None, 2**31)))),
        "tasks.md": pages.tasks(name, board.tasks(store, project, now), threads),
    }
