"""The playbook, the journal and the tasks as Markdown for people to read. Nothing reads these back."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from hardwon.core.errors import InvalidInput
from hardwon.core.files import write_atomically
from hardwon.core.times import local_day
from hardwon.journal.records import DiaryEntry
from hardwon.memories.records import Gate, Memory
from hardwon.tasks import thread_lines
from hardwon.tasks.records import TASK_STATES, UNFINISHED_STATES, Task, Thread
from hardwon.text.plain import one_line, printable

MARK = "<!-- Written by `hardwon export --markdown`, which will replace this file. -->"

_SECTIONS = {
    "rule": "Rules",
    "preference": "Preferences",
    "decision": "Decisions",
    "lesson": "Lessons",
    "fact": "Facts",
    "fix": "Fixes",
    "procedure": "Procedures",
    "map": "Map",
}
_AUTHORS = {"user": "by the user", "agent": "by an agent", "learned": "learned"}
_CODE = re.compile(r"((?<![`\\])`[^`\n|]+`(?!`))")
_MARKUP = re.compile(r"[\\`*\[\]<~|]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_OPENS_BLOCK = re.compile(r"^(\d*)((?<!\d)[#>+=-]|(?<=\d)[.)])")


def playbook(name: str, memories: Sequence[Memory], gates: Mapping[str, Gate]) -> str:
    parts = []
    for kind, heading in _SECTIONS.items():
        if own := [one for one in memories if one.kind == kind and one.status == "active"]:
            parts += [f"## {heading}", "\n".join(_memory(one, gates.get(one.id)) for one in own)]
    if waiting := [one for one in memories if one.status == "candidate"]:
        parts += ["## Not yet confirmed", "\n".join(_memory(one, None) for one in waiting)]
    return _page(f"Playbook: {name}", parts)


def journal(name: str, entries: Sequence[DiaryEntry]) -> str:
    parts = []
    for entry in entries:
        parts.append("## " + _plain(", ".join(filter(None, [local_day(entry.at), entry.agent, entry.branch]))))
        parts.append("\n".join(f"- {_plain(line)}" for line in [*entry.text.split("\n"), f"Session: {entry.session}"]))
    return _page(f"Journal: {name}", parts)


def tasks(name: str, found: Sequence[Task], threads: Sequence[Thread]) -> str:
    parts, titles = [], {task.id: task.title for task in found}
    for state in sorted(TASK_STATES, key=lambda state: state != "active"):
        if own := [task for task in found if task.state == state]:
            parts += [f"## {state.capitalize()}", "\n".join(line for task in own for line in _task(task, titles))]
    for thread in threads:
        parts.append(f"## Question ({thread.state}): {_plain(thread.question)}")
        parts.append("\n".join(thread_lines.body(thread, ids=False, escape=_plain)))
    return _page(f"Tasks: {name}", parts)


def folder_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name)[-60:].strip(".-").lower() or "project"


def write(pages: Mapping[Path, str]) -> list[Path]:
    """An empty page removes an earlier one, which may hold what has since been forgotten."""
    ours = {path: _is_ours(path) for path in pages if path.exists()}
    if theirs := [path for path, is_ours in ours.items() if not is_ours and pages[path]]:
        raise InvalidInput(f"{theirs[0]} was not written by this command, so nothing was written. Name another folder.")
    for path, text in pages.items():
        if text:
            write_atomically(path, text.encode())
        elif ours.get(path):
            path.unlink()
    return [path for path, text in pages.items() if text]


def _is_ours(path: Path) -> bool:
    return path.is_file() and MARK.encode() in path.read_bytes()[:200]


def _page(title: str, parts: Sequence[str]) -> str:
    return "\n\n".join([MARK, f"# {_plain(title)}", *filter(None, parts)]) + "\n" if parts else ""


def _memory(memory: Memory, gate: Gate | None) -> str:
    facts = [_AUTHORS.get(memory.author, memory.author), local_day(memory.updated_at), memory.outgrown or "", memory.id]
    lines = [f"- {_lines(memory.text)}", f"  - {_plain(', '.join(filter(None, facts)))}"]
    if gate and gate.state in ("block", "ask", "warn"):
        lines.append(f"  - {'Blocks' if gate.state == 'block' else 'Warns about'} {_plain(gate.understood or '')}")
    return "\n".join(lines)


def _task(task: Task, titles: Mapping[str, str]) -> Iterator[str]:
    is_open = task.state in UNFINISHED_STATES
    yield f"- [{' ' if is_open else 'x'}] {_plain(task.title)} ({task.id})"
    waits = "; ".join(titles.get(id, id) for id in task.waiting_for)
    for label, words in (("Next", task.next_action), ("Blocked", task.blocker), ("Waits for", waits)):
        if words and is_open:
            yield f"  - {label}: {_plain(words)}"
    if task.notes:
        yield f"  - {_lines(task.notes, 4)}"


def _lines(text: str, indent: int = 2) -> str:
    return f"\\\n{' ' * indent}".join(_plain(line) for line in printable(text).split("\n") if line.strip())


def _plain(text: str) -> str:
    """Stored text must not become a link, an image, HTML or a heading. Code in single backticks stays code."""
    pieces = _CODE.split(one_line(text))
    pieces[::2] = [_MARKUP.sub(r"\\\g<0>", piece) for piece in pieces[::2]]
    return _OPENS_BLOCK.sub(r"\1\\\2", "".join(pieces))
