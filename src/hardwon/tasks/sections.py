"""What the brief says of ready tasks, open threads and dead ends."""

from hardwon import agents
from hardwon.capture.session_queries import is_running
from hardwon.core.times import iso, local_day
from hardwon.notes.reading import words
from hardwon.runtime.sections import Audience, BriefEntry, LeftOut, Offer, Section
from hardwon.store import Store
from hardwon.tasks import board
from hardwon.tasks.queries import ThreadRow
from hardwon.tasks.records import Hypothesis, Task, Thread
from hardwon.tasks.threads import review
from hardwon.text.plain import one_line
from hardwon.text.prompts import topic_terms

_MAX_TASKS, _MAX_THREADS = 5, 3
_STALE_DAYS = 30
_MAX_NAMED, _ALIKE = 2, 0.6
_THREAD_BYTES = 700
_LABELS = {"ruled_out": "Ruled out", "supported": "Supported", "open": "Untested"}
_RUNNING = "its session is still running"
_STALE = f"an agent noted it, and no one has touched it for {_STALE_DAYS} days"


def _named(store: Store, audience: Audience, now: float) -> Offer:
    """Whoever asks about a stored task gets all of it, even if it is blocked or another session has it."""
    if not audience.task:
        return Offer([], [])
    tasks = board.unfinished(store, audience.project, now, audience.session)
    titles, entries = {task.id: task.title for task in tasks}, []
    for task in sorted(tasks, key=lambda task: -_likeness(audience.task, task.id, task.title))[:_MAX_NAMED]:
        if _likeness(audience.task, task.id, task.title) >= _ALIKE:
            more = {"Notes": one_line(task.notes or "", 400), "Taken": _RUNNING if task.running else ""}
            entries.append(_task_entry(task, titles, more))
    for row in review.open_threads(store, audience.project):
        if _likeness(audience.task, row["id"], row["question"]) >= _ALIKE:
            entries.append(_thread_entry(store, audience, row, now))
    return Offer(entries, [])


def _likeness(asked: str, id: str, title: str) -> float:
    if words(title) == words(asked) or any(len(word) > 3 and id.startswith(word) for word in asked.split()):
        return 2
    wanted, own = topic_terms(asked), topic_terms(title)
    return len(wanted & own) / max(1, min(len(wanted), max(2, len(own))))


def _ready_tasks(store: Store, audience: Audience, now: float) -> Offer:
    """A to-do makes no sense apart from its session, so it is told only where that session is."""
    found = Offer([], [])
    for task in board.unfinished(store, audience.project, now, audience.session):
        if task.author == board.TODO:
            found.left_out.append(LeftOut(task.id, task.title, "a to-do is told only with the session that left it"))
        elif task.running or not task.ready:
            reason = _RUNNING if task.running else "it is blocked, or waits for another task"
            found.left_out.append(LeftOut(task.id, task.title, reason))
        elif _is_stale(task.author, task.updated_at, now):
            found.left_out.append(LeftOut(task.id, task.title, _STALE))
        elif len(found.entries) == _MAX_TASKS:
            found.left_out.append(LeftOut(task.id, task.title, "enough tasks come before it"))
        else:
            found.entries.append(_task_entry(task, {}, {}))
    return found


def _open_threads(store: Store, audience: Audience, now: float) -> Offer:
    found = Offer([], [])
    for row in review.open_threads(store, audience.project):
        if row["session"] != audience.session and is_running(row, now):
            found.left_out.append(LeftOut(row["id"], row["question"], _RUNNING))
        elif _is_stale(row["author"], iso(row["updated_at"]), now):
            found.left_out.append(LeftOut(row["id"], row["question"], _STALE))
        elif len(found.entries) == _MAX_THREADS:
            found.left_out.append(LeftOut(row["id"], row["question"], "enough threads are newer"))
        else:
            found.entries.append(_thread_entry(store, audience, row, now))
    return found


def _thread_entry(store: Store, audience: Audience, row: ThreadRow, now: float) -> BriefEntry:
    root = audience.place.root if audience.place.exists else ""
    return BriefEntry((row["id"],), _thread(review.described(store, row, now, root)))


def _task_entry(task: Task, titles: dict[str, str], more: dict[str, str]) -> BriefEntry:
    first = f"- {_source(task)}{', begun' * (task.state == 'active')}: {task.title} [{task.id}]"
    rest = [*board.details(task, titles), *(f"{label}: {said}" for label, said in more.items() if said)]
    return BriefEntry((task.id,), "\n  ".join([first, *rest]))


def _is_stale(author: str, updated_at: str, now: float) -> bool:
    """Agents seldom close what they have noted. A person's stays until they do."""
    return author != "user" and updated_at < iso(now - _STALE_DAYS * 86_400)


def _thread(thread: Thread) -> str:
    """Dead ends lead: they are what a new session would waste its time on."""
    told = [f"- {_source(thread)}: {thread.question} [{thread.id}]"]
    told += [f"Next: {thread.next_action}"] if thread.next_action else []
    ordered = sorted(thread.hypotheses, key=lambda one: list(_LABELS).index(one.status))
    for position, hypothesis in enumerate(ordered):
        line = _hypothesis(hypothesis)
        if position and len("".join([*told, line]).encode()) > _THREAD_BYTES:
            told.append(f"And {len(ordered) - position} more.")
            break
        told.append(line)
    return "\n  ".join(told)


def _hypothesis(one: Hypothesis) -> str:
    line = f"{_LABELS[one.status]} ({one.id}): {one.text}"
    if one.review:
        return f"{line} (needs another look: {one_line(one.review[0], 120)})"
    why = [ground.ref for ground in one.evidence if ground.kind == "note"]
    return f"{line} ({one_line(why[0], 120)})" if why else line


def _source(work: Task | Thread) -> str:
    agent = agents.title(work.agent) if work.agent else "an agent"
    whose = {board.TODO: f", left on {agent}'s to-do list", "agent": ", noted by an agent"}
    return local_day(work.updated_at) + whose.get(work.author, "")


NAMED = Section("What is stored of this task:", 0.4, _named)
READY_TASKS = Section("Unfinished tasks that can start (`hardwon task list` has all):", 0.2, _ready_tasks)
OPEN_THREADS = Section("Open questions, and what was already tried:", 0.2, _open_threads)
