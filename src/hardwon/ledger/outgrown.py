"""Notices when the code that a memory is about has changed or gone.

Each file that a memory is tied to, and each script or symbol that it cites, is anchored to a file when the memory is
first seen. After that, a look costs one `stat`.
"""

import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache

from hardwon.capture import places
from hardwon.capture.git import Git, Unanswered
from hardwon.core.model import MEMORY_KINDS, Place
from hardwon.ledger import content
from hardwon.ledger.citations import Citation, cited
from hardwon.ledger.journal import is_inside
from hardwon.ledger.queries import AnchorRow, ChangedPathRow, LedgerQueries
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.text.entities import names_file

# A rule about a file, or a map of them, holds however much is written there.
_GONE = "is gone"
_ABOUT_CONTENT = ("fact", "decision", "lesson")
_CHANGED = 0.3  # of the lines that it was about
_GIT_SECONDS = 1.0
_SYMBOL = re.compile(r"`(\w{3,})|\b(\w{3,})\(|\b([^\W_]+_\w+|\w*[a-z][A-Z]\w*)\b(?!\.\w)")


def review(store: Store, project: str, place: Place, wait: float, stop: Callable[[], bool]) -> bool:
    """Returns whether any memory's note has changed."""
    anchors = {(row["memory"], row["name"]): row for row in LedgerQueries(store).anchors(project)}
    locate, listing = cache(places.locate), cache(lambda: _known_files(store, project, place))
    changed, notes = [], {}
    for memory in LedgerQueries(store).current_memories(project):
        if stop():
            break
        found = []
        for name in lines(memory["files"]):
            old = anchors.get((memory["id"], name))
            is_current = old and old["said_at"] == memory["updated_at"]
            anchor = old if old and is_current else _anchor(memory, name, place, listing)
            found.append(new := _looked_at(anchor, locate(anchor["root"]), place))
            changed += [new] if new != old else []
        cites = list(_cited_by(memory, anchors, place, locate)) if place.repository else []
        changed += [new for new in cites if new != anchors.get((memory["id"], new["name"]))]
        worst = sorted(found, key=lambda anchor: anchor["verdict"] != _GONE)
        said = [f"{anchor['path']} {anchor['verdict']}" for anchor in worst if anchor["verdict"]][:1]
        if not any(words.endswith(_GONE) for words in said):
            said += [f"{anchor['name']} {_GONE}" for anchor in cites if anchor["verdict"]][:1]
        if (note := ", and ".join(said)) != memory["outgrown"] and (place.repository or found):
            notes[memory["id"]] = note, note.endswith(_GONE)
    if changed or notes:
        with store.transaction(wait):
            present = MemoryQueries(store).by_ids([anchor["memory"] for anchor in changed])
            LedgerQueries(store).save_anchors([anchor for anchor in changed if anchor["memory"] in present], notes)
    return bool(notes)


def _cited_by(
    memory: MemoryRow, anchors: Mapping[tuple[str, str], AnchorRow], place: Place, locate: Callable[[str], Place]
) -> Iterator[AnchorRow]:
    """A fix or a command quotes symbols only in passing."""
    git = Git(place.root, _GIT_SECONDS)
    for citation in cited(memory["text"], symbols=memory["kind"] in MEMORY_KINDS):
        if citation.name not in lines(memory["files"]):
            old = anchors.get((memory["id"], citation.name))
            is_current = old and old["said_at"] == memory["updated_at"]
            anchor = old if old and is_current else _anchor_cited(memory, citation, place, git)
            yield _looked_at(anchor, locate(anchor["root"]), place, citation)


def _known_files(store: Store, project: str, place: Place) -> tuple[list[str], list[ChangedPathRow]]:
    """Today's files, and those that agents have changed."""
    files: list[str] = []
    with suppress(Unanswered):
        files = Git(place.root, _GIT_SECONDS).files() if place.repository else []
    return files, LedgerQueries(store).paths(project)


def _anchor(
    memory: MemoryRow, name: str, place: Place, listing: Callable[[], tuple[list[str], list[ChangedPathRow]]]
) -> AnchorRow:
    """A name that fits no file, or several, is anchored to nothing: it may be a file still to be written."""
    anchor = _unanchored(memory, name, place)
    if not is_inside(name):
        return anchor
    if not os.path.isfile(os.path.join(places.on_disk(place.root), name)):
        files, edited = listing()
        meant = {file for file in files if names_file(name, file)}
        if not meant:  # learned from an old log, perhaps after its file had gone
            earlier = [row for row in edited if names_file(name, row["path"]) and row["at"] <= memory["updated_at"]]
            here = [row for row in earlier if row["root"] == place.root and row["last_at"] >= memory["updated_at"]]
            if here:
                return anchor | {"path": here[0]["path"], "branch": here[0]["branch"]}
            deleted = Citation(name, "", (f":(glob)**/{name}",))
            return _anchor_cited(memory, deleted, place, Git(place.root, _GIT_SECONDS)) if place.repository else anchor
        if len(meant) > 1 or not os.path.isfile(os.path.join(places.on_disk(place.root), name := meant.pop())):
            return anchor
    about = (
        _lines_about(memory["text"], content.text_of(os.path.join(places.on_disk(place.root), name)))
        if memory["kind"] in _ABOUT_CONTENT
        else []
    )
    return anchor | {"path": name, "lines": " ".join(map(str, about))}


def _anchor_cited(memory: MemoryRow, citation: Citation, place: Place, git: Git) -> AnchorRow:
    anchor = _unanchored(memory, citation.name, place)
    with suppress(Unanswered):
        anchor["path"] = citation.holder(git) or citation.former_holder(git, memory["updated_at"])
    return anchor


def _unanchored(memory: MemoryRow, name: str, place: Place) -> AnchorRow:
    return {
        "memory": memory["id"],
        "name": name,
        "said_at": memory["updated_at"],
        "root": place.root,
        "branch": place.branch,
        "path": "",
        "lines": "",
        "stamp": "",
        "verdict": "",
    }


def _lines_about(memory: str, text: str) -> list[int]:
    """The lines that hold a symbol which the memory names, with the blocks that they open; or else all of them."""
    symbols = {name for groups in _SYMBOL.findall(memory) for name in groups if name}
    return sorted(set(content.line_hashes("\n".join(_blocks(text, symbols)) or text)))


def _blocks(text: str, symbols: set[str]) -> Iterator[str]:
    depth = None
    for line in filter(str.strip, text.split("\n") if symbols else ()):
        indent = len(line) - len(line.lstrip())
        if depth is None or indent <= depth:
            depth = None if symbols.isdisjoint(re.findall(r"\w+", line)) else indent
        if depth is not None:
            yield line


def _looked_at(anchor: AnchorRow, home: Place, here: Place, citation: Citation | None = None) -> AnchorRow:
    """A file is judged in the worktree where it was anchored. Nothing is concluded from a folder that is not there."""
    if not anchor["path"]:
        return anchor
    if not home.exists or home.root != anchor["root"]:
        # Its worktree was thrown away. It moves here, if this one has it.
        if (stamp := _stamp(anchor, here)) == anchor["stamp"]:
            return anchor
        path, verdict = _verdict(anchor, here.root, citation)
        moved: AnchorRow = {**anchor, "root": here.root, "branch": here.branch, "path": path, "verdict": ""}
        return anchor | {"stamp": stamp} if verdict else moved
    if (stamp := _stamp(anchor, home)) == anchor["stamp"]:
        return anchor
    path, verdict = _verdict(anchor, home.root, citation)
    if verdict and home.branch != anchor["branch"] and _is_elsewhere(anchor["branch"], home):
        verdict = ""
    return anchor | {"stamp": stamp, "path": path, "verdict": verdict}


def _stamp(anchor: AnchorRow, place: Place) -> str:
    """What is gone may come back in any file, so it is looked for again each hour."""
    stamp = f"{place.branch} {time.time() // 3600 if anchor['verdict'] == _GONE else ''}"
    with suppress(OSError, ValueError):
        status = os.stat(os.path.join(place.root, anchor["path"]))
        stamp += f" {status.st_ctime_ns} {status.st_size}"
    return stamp


def _verdict(anchor: AnchorRow, root: str, citation: Citation | None) -> tuple[str, str]:
    """With the file that has it now: a symbol may have moved."""
    path = anchor["path"]
    if citation:
        try:
            holder = citation.holder(Git(root, _GIT_SECONDS))
        except Unanswered:
            return path, anchor["verdict"]
        return holder or path, "" if holder else _GONE
    if (found := content.of_file(os.path.join(root, path))) == content.ABSENT:
        return path, _GONE
    about = set(map(int, anchor["lines"].split()))
    return path, "has changed" if found and about and len(about - set(found.lines)) >= _CHANGED * len(about) else ""


def _is_elsewhere(branch: str, place: Place) -> bool:
    """Whether the branch that the memory was about holds work that this one lacks."""
    try:
        return not place.branch or f"refs/heads/{branch}" in Git(place.root, _GIT_SECONDS).unmerged()
    except Unanswered:
        return True
