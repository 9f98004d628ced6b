"""All that is unfinished, as a block that makes sense to someone who has no Hardwon."""

from collections.abc import Iterator

from hardwon.capture.project_queries import Project
from hardwon.capture.row_types import SessionRow
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.model import STANDING_KINDS, Place
from hardwon.core.times import local_day
from hardwon.journal import stopping
from hardwon.memories import wording
from hardwon.memories.queries import MemoryQueries
from hardwon.store import Store
from hardwon.tasks import board, thread_lines
from hardwon.tasks.records import Handoff, Task, Thread
from hardwon.tasks.threads import review
from hardwon.text.plain import marked, one_line, printable

_SESSIONS_CONSIDERED = 40
_MAX_STANDING = 12
_WHOSE = {"agent": ", noted by an agent", "learned": ", from the user's words"}


def compose(store: Store, project: Project, place: Place, session: SessionRow | None, now: float) -> Handoff:
    """Unlike the brief, it holds the work of running sessions: that is usually what is being handed over."""
    tasks = board.unfinished(store, project.id, now)
    root = place.root if place.exists else ""
    threads = [review.described(store, row, now, root) for row in review.open_threads(store, project.id)]
    titles = {task.id: task.title for task in tasks}
    held = [task for task in tasks if task.blocker or task.waiting_for]
    sections = {
        "Where the work stopped": _stopped(store, project, place, session),
        "Tasks that can start": [line for task in tasks if task not in held for line in _task(task, titles)],
        "Tasks that are waiting": [line for task in held for line in _task(task, titles)],
        "Open questions": [line for thread in threads for line in _thread(thread)],
        "Standing rules and decisions": list(_standing(store, project)),
    }
    parts = ["\n".join([f"## {heading}", *lines]) for heading, lines in sections.items() if lines]
    if not parts:
        return Handoff("", 0, 0)
    branch = f", branch {place.branch}" if place.branch else ""
    opening = f"# Handoff: {project.remote or project.name}{branch}, {local_day(now)}"
    # Marked, so that pasting it into an agent does not make these words the user's own.
    return Handoff(printable(marked("\n\n".join([opening, *parts]))), len(tasks), len(threads))


def _stopped(store: Store, project: Project, place: Place, session: SessionRow | None) -> list[str]:
    recent = SessionQueries(store).recent(project.id, _SESSIONS_CONSIDERED, top_level=True)
    stops = stopping.stops(store, [session, *recent] if session else recent)
    nearest = (
        one for one in sorted(stops, key=lambda one: one.session["branch"] != place.branch) if not one.is_trivial
    )
    stop = stops[0] if session else next(nearest, None)
    if not stop or not stop.lines:
        return []
    row = stop.session
    branch = f", branch {one_line(row['branch'])}" if row["branch"] else ""
    return [wording.source(store, row, row["last_at"]) + branch, *(f"- {line}" for line in stop.lines)]


def _task(task: Task, titles: dict[str, str]) -> Iterator[str]:
    facts = {
        "begun": task.state == "active",
        "from an agent's to-do list": task.author == board.TODO,
        "its session is still running": task.running,
    }
    said = ", ".join(words for words, true in facts.items() if true)
    yield f"- {task.title}" + (f" ({said})" if said else "")
    yield from (f"  - {line}" for line in board.details(task, titles))
    yield from (f"  > {line}".rstrip() for line in (task.notes or "").splitlines())


def _thread(thread: Thread) -> Iterator[str]:
    yield f"- {thread.question}"
    yield from (f"  {line}" for line in thread_lines.body(thread, ids=False))


def _standing(store: Store, project: Project) -> Iterator[str]:
    """The project's own. Global ones are personal, and a colleague has theirs."""
    rows = [row for row in MemoryQueries(store).listed(project.id, ["active"], STANDING_KINDS) if row["project"]]
    for row in rows[:_MAX_STANDING]:
        yield f"- {row['kind']}{_WHOSE.get(row['author'], '')}: {one_line(row['text'])}"
    if len(rows) > _MAX_STANDING:
        yield f"- And {len(rows) - _MAX_STANDING} older ones."
