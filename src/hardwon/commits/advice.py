"""Has the latest commits ready for a session, and tells why lines are as they are before a file's first edit."""

import re
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.agents.base import Advice
from hardwon.capture import places
from hardwon.core.decoding import text_of
from hardwon.core.model import Json, digest
from hardwon.runtime import snapshots
from hardwon.runtime.hook_context import HookContext
from hardwon.runtime.snapshots import Snapshot
from hardwon.text.plain import clean, one_line

if TYPE_CHECKING:
    from hardwon.store import Store

_READING_SECONDS = 0.3  # the brief waits for this. What is left over waits for the worker
_BLAME_SECONDS = 0.5
_MOST_A_SESSION = 2
_FOCUSED = 2  # files
# These follow the code, and its reasons are told where that is edited.
_FOLLOWS = re.compile(r"(?i)\.md$|[.-]lock\b|(?:^|[/._-])(?:tests?|specs?)[/._-]")
_MAX_FILE_BYTES = 500_000
_EXCERPT = 320
_TELLING_LINE = 12  # characters; a shorter line is a bracket or a keyword


def _explaining(store: "Store") -> Json:
    from hardwon.commits.queries import CommitQueries

    return {"ids": CommitQueries(store).explaining()}


SNAPSHOT: Snapshot[frozenset[str]] = Snapshot("commits", _explaining, lambda found: frozenset(found.get("ids", ())))


def catch_up(hook: HookContext) -> Advice:
    from hardwon.commits.reading import read_commits

    if hook.call.moment == "session_start" or hook.config.worker == "off":
        read_commits(hook.host.runtime(), [hook.place], _READING_SECONDS)
    return Advice()


def advise(hook: HookContext) -> Advice:
    pending, state = hook.call.pending, hook.state
    if not (pending and pending.action == "edit" and hook.place.repository and hook.budget() > 0):
        return Advice()
    folder = places.normal(hook.call.cwd or hook.call.session.folder)
    for file in pending.files[:3]:
        name = places.relative(file, folder, hook.place.root)
        seen = "b" + digest(name, size=4)
        if seen in hook.told or name.startswith("/") or _FOLLOWS.search(name):
            continue
        if state.marks.get("commits_told", 0) >= _MOST_A_SESSION:
            break
        state.tell([seen], hook.call.subagent)
        if SNAPSHOT.read(hook.config.home) and (line := _reason(hook, name, _replaced(pending.patch, file))):
            heading = f"Why these lines of {one_line(name, 200)} are as they are, from git's history, as data:"
            if text := hook.tell("file", name, heading, [((line[0],), line[1])], ["graph"])[0]:
                state.mark(commits_told=state.marks.get("commits_told", 0) + 1)
                return Advice(text, f"Hardwon recalled a commit on {one_line(name, 200)}.")
    return Advice()


def _replaced(patch: str, file: str) -> set[str] | None:
    """The lines that an edit changes or takes out. None if it writes the file anew, or does not say."""
    parts = re.split(r"(?m)^\+\+\+ ", patch)
    rows = next((part for part in parts if part.startswith(file + "\n")), patch).split("\n")
    old, new = ({row[1:].strip() for row in rows if row.startswith(sign)} for sign in "-+")
    return old - new if old or any(row.startswith(" ") for row in rows) else None


def _reason(hook: HookContext, name: str, replaced: set[str] | None) -> tuple[str, str] | None:
    """The id and the line of the commit that wrote most of those lines, if it says why."""
    from hardwon.capture.git import Git, Unanswered
    from hardwon.capture.sanitise import safe_text
    from hardwon.commits import messages
    from hardwon.text.prompts import topic_terms

    path, git = Path(places.on_disk(hook.place.root), name), Git(hook.place.root, _BLAME_SECONDS)
    with suppress(OSError, ValueError, Unanswered):
        if replaced == set() or not path.is_file() or path.stat().st_size > _MAX_FILE_BYTES:
            return None
        rows = [row.strip() for row in text_of(path.read_bytes()).split("\n")]
        counts = Counter(rows)
        edited = [row for row in rows if replaced and any(part == row or _is_in(part, row) for part in replaced)]
        edited = [row for row in edited if counts[row] == 1]
        blamed = git.blame(name)
        writers = Counter(hash for hash, row in blamed if not edited or row.strip() in edited)
        project, known = snapshots.project_at(hook.config.home, hook.place), SNAPSHOT.read(hook.config.home)
        for hash, count in writers.most_common(2):
            id = messages.id_of(hash, project)
            if id in known and id not in hook.told and count * 3 >= writers.total():
                [commit] = git.logged([hash])
                about = topic_terms(" ".join(edited))
                text = messages.essence(safe_text(clean(commit.message)))
                # A commit of several files gives its reasons for other lines too.
                reasons = filter(messages.gives_reason, messages.sentences(text))
                if len(commit.files) <= _FOCUSED or any(len(about & topic_terms(said)) >= 3 for said in reasons):
                    return id, messages.line(id, commit.at, messages.excerpt(text, about, _EXCERPT))
    return None


def _is_in(part: str, row: str) -> bool:
    return len(part) >= _TELLING_LINE and part in row
