"""Finds what an agent changed through the shell, by comparing the worktree at the two ends of a turn.

Each file has known states: at the start, around each edit, and at the end. Where two in a row differ, and a shell call
ran between them, that call did it. So what was dirty before, or what the person did between turns, is never credited.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hardwon.capture.git import Git
from hardwon.core.model import Json
from hardwon.core.redact import redact
from hardwon.ledger import content, hunks, lines
from hardwon.ledger.content import ABSENT, Content
from hardwon.ledger.journal import Journal
from hardwon.text.plain import clean

_MAX_FILES = 200  # beyond this it is a build or an unpacked archive, and nobody's work
_MAX_DIRTY_BYTES = 8 * 2**20
_CLOCK_SLACK = 0.015  # seconds: a file's times come from a coarser clock
_RENAMED = 0.5  # of the lines in common


class _Gap(NamedTuple):
    file: str
    before: Content
    after: Content
    calls: list[Json]
    old_file: str = ""


def begin(journal: Journal, seconds: float) -> None:
    root = journal.place.root
    head, dirty = Git(root, seconds).status()
    files: dict[str, Content | None] = dict.fromkeys(dirty)  # of one that is not read, nothing can be said later
    room = _MAX_DIRTY_BYTES
    for file in dirty[: _MAX_FILES * 5]:
        if room > 0:
            files[file] = content.of_file(path := os.path.join(root, file))
            room -= os.path.getsize(path) if os.path.isfile(path) else 0
    journal.put("start", {"root": root, "head": head, "files": files})


def so_far(journal: Journal, seconds: float) -> None:
    """Report on a turn that is still open. What is found at its end takes the place of this."""
    if starts := journal.take("start", keep=True):
        found = compare(journal.place.root, starts[-1], journal.take("calls", keep=True), seconds, late=True)
        journal.report([sighting | {"interim": True} for sighting in found])


def compare(root: str, start: Json, calls: Sequence[Json], seconds: float, *, late: bool) -> list[Json]:
    """If it is `late`, the person has had the files meanwhile, and a deletion counts only by its folder's time."""
    if start.get("root") != root or not any("at" in call for call in calls):
        return []
    git = Git(root, seconds)
    head, dirty = git.status()
    if (committed := git.committed(start["head"], head)) is None:
        return []
    ended = max(call["at"] for call in calls if "at" in call)
    edited = [call["file"] for call in calls if "file" in call]
    shown = {*dirty, *committed, *start["files"]}
    files = [file for file in sorted({*shown, *edited}) if start["files"].get(file, True) is not None]
    if len([file for file in files if file not in start["files"]]) > _MAX_FILES:
        return []
    blobs = git.blobs(
        (f"{start['head']}:{file}" for file in files if start["head"] and file not in start["files"]), content.MAX_BYTES
    )
    gaps: list[_Gap] = []
    for file in files:
        path = os.path.join(root, file)
        first = _at_start(start, blobs, file) if file in shown else None
        last = content.of_file(path)
        if os.path.islink(path) or ((late or last != ABSENT) and _changed_at(path) > ended + _CLOCK_SLACK):
            last = None
        gaps += _gaps(file, first, calls, last)
    return [_sighting(root, gap) for gap in _with_renames(gaps)]


def _at_start(start: Json, blobs: Mapping[str, bytes | None], file: str) -> Content | None:
    if file in start["files"]:
        return Content(*start["files"][file])
    if (name := f"{start['head']}:{file}") not in blobs:
        return ABSENT
    if (data := blobs[name]) is None:
        return None
    found = content.of_bytes(data)
    # Git may have changed the line ends on the way out, and then the blob's hash was never the file's.
    is_converted = b"\r\n" not in data and "\r\n" in content.text_of(os.path.join(start["root"], file))
    return found._replace(sha=None) if is_converted else found


def _changed_at(path: str) -> float:
    """For a file that is gone, this is the latest that it can have gone."""
    try:
        return os.stat(path).st_ctime
    except FileNotFoundError:
        return _changed_at(os.path.dirname(path))
    except OSError:
        return float("inf")


def _gaps(file: str, state: Content | None, calls: Sequence[Json], last: Content | None) -> Iterator[_Gap]:
    between: list[Json] = []
    for call in (*calls, {"file": file, "before": last, "after": None}):
        if "at" in call:
            between.append(call)
        elif call["file"] == file:
            found = Content(*call["before"]) if call["before"] else None
            if between and state and found and _differ(state, found):
                yield _Gap(file, state, found, between)
            state, between = Content(*call["after"]) if call["after"] else None, []


def _differ(old: Content, new: Content) -> bool:
    return old.lines != new.lines if old.sha is None else old.sha != new.sha


def _with_renames(gaps: list[_Gap]) -> Iterator[_Gap]:
    gone = [gap for gap in gaps if gap.after == ABSENT]
    for gap in (gap for gap in gaps if gap.after != ABSENT):
        source = max(gone, key=lambda old: _likeness(old.before, gap.after), default=None)
        if gap.before == ABSENT and source and _likeness(source.before, gap.after) >= _RENAMED:
            gone.remove(source)
            gap = gap._replace(before=source.before, old_file=source.file)
        yield gap
    yield from gone


def _likeness(old: Content, new: Content) -> float:
    first, second = set(old.lines), set(new.lines)
    return 1 if old.sha == new.sha else len(first & second) / max(len(first), len(second), 1)


def _sighting(root: str, gap: _Gap) -> Json:
    path = os.path.join(root, gap.file)
    written = _changed_at(path) - _CLOCK_SLACK
    calls = [call for call in gap.calls if call["at"] >= written] or gap.calls[::-1]  # the likeliest first
    return {
        "source": "shell",
        "path": redact(clean(gap.file)),
        "old_path": redact(clean(gap.old_file)),
        "calls": [[call["key"], call["at"]] for call in calls],
        "sha_before": gap.before.sha,
        "sha_after": gap.after.sha,
        "patch": "\n".join(_patch(gap, content.text_of(path))),
    }


def _patch(gap: _Gap, text: str) -> Iterator[str]:
    """Lines that are still in the file are given in words, redacted, and the others by their hashes."""
    raw = clean(text).split("\n")
    words = {
        lines.unseen(hash): line
        for number, line in lines.numbered(text)
        for hash in content.line_hashes(raw[number - 1])
    }
    numbers = [number for number, line in enumerate(raw, 1) if content.line_hashes(line)] or [1]
    old, new = ([*map(lines.unseen, side.lines)] for side in (gap.before, gap.after))
    for group in hunks.matcher(old, new).get_grouped_opcodes(hunks.CONTEXT):
        yield f"@@ -0 +{numbers[min(group[0][3], len(numbers) - 1)]} @@"
        for tag, start, stop, first, last in group:
            steps = [(" " if tag == "equal" else "-", line) for line in old[start:stop]]
            steps += [("+", line) for line in new[first:last] if tag != "equal"]
            yield from (sign + words.get(line, line) for sign, line in steps)
