"""Clears the files in the home that can hold what has been forgotten, and names the copies that it must not touch."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from hardwon.agents import brief_file
from hardwon.brief import ready
from hardwon.core.files import write_atomically
from hardwon.core.home import Home
from hardwon.forgetting import traces
from hardwon.forgetting.erasing import Eraser
from hardwon.forgetting.selection import Selection
from hardwon.forgetting.traces import TraceQueries
from hardwon.outputs import files as output_files
from hardwon.outputs import storing
from hardwon.store import Store, backups

_LOGGED_MESSAGE = re.compile(r"^(\S+ .*?: [A-Z]\w+): .*?( \(\w+\.py:\d+\))?$", re.MULTILINE)


def clear(store: Store, home: Path, selection: Selection, done: Eraser) -> None:
    """Snapshots and briefs are the caller's to write again."""
    names = [*(row["native_id"] for row in done.sessions.values()), *done.projects, *selection.ids["memory"]]

    def holds_it(path: Path) -> bool:
        text = _text(path)
        return any(name in text for name in names if name) or bool(selection.pattern and selection.pattern.search(text))

    storing.drop_forgotten_files(store, home)
    folder = Home(home)
    folder.remove_cache()
    for key in done.sessions:  # a session that goes on keeps its list of what it was told
        folder.remove_session(key, keep_state=key not in selection.ids["session"])
    _remove(filter(holds_it, [*_files(folder.callers), *_files(folder.rejected)]))
    if selection.pattern:
        _remove(path for path in _files(folder.sessions) if selection.pattern.search(_text(path)))
    # A draft in the spool may be a running hook's, and hold another session's events.
    _remove(path for path in folder.drafts() if path.parent != folder.spool or holds_it(path))
    ready.discard(home)
    for root in done.projects:
        _remove(folder.briefs.glob(brief_file.of_worktree(home, root).stem + ".*"))
    for log in folder.logs():
        _clear_log(log, selection.pattern)


def copies(store: Store, home: Path, pattern: re.Pattern[str] | None) -> list[str]:
    """What may still hold it, each with what to do about it."""
    rejected = [path for path in output_files.present(home) if path.suffix == ".rejected"]
    found = [f"{path} is a copy from before. Delete it." for path in (*backups.stored(home), *rejected)]
    if pattern and (places := sorted(filter(pattern.search, TraceQueries(store).places()), key=len)):
        found.append(f"It is in the name of a project or a folder ({places[0]}). Forget that project to remove it.")
    return found


def _clear_log(path: Path, pattern: re.Pattern[str] | None) -> None:
    """An error can quote anything, and names no session. When and where it happened stays."""
    text = path.read_text("utf-8", "replace")
    kept = _LOGGED_MESSAGE.sub(r"\1\2", text)
    if pattern:
        kept = "".join(line for line in kept.splitlines(keepends=True) if not pattern.search(line))
    if kept != text:
        write_atomically(path, kept.encode())


def _files(folder: Path) -> Iterator[Path]:
    return (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)


def _text(path: Path) -> str:
    try:
        text = path.read_text("utf-8", "replace")
    except OSError:
        return ""
    with contextlib.suppress(ValueError):
        return traces.json_words(text)
    return text


def _remove(paths: Iterator[Path]) -> None:
    for path in list(paths):
        path.unlink(missing_ok=True)
