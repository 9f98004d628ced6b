"""Tasks and threads."""

from hardwon import agents
from hardwon.core.figures import counted, minute
from hardwon.tasks import thread_lines
from hardwon.tasks.records import UNFINISHED_STATES, Task, TasksImported, Thread
from hardwon.text.plain import printable, short_id

_WHOSE = {"agent": "by an agent", "todo": "from a to-do list"}


def task_line(task: Task) -> str:
    facts = [task.state, _WHOSE.get(task.author), _running(task)]
    details = {"Next": task.next_action, "Blocked": task.blocker, "Waits for": ", ".join(task.waiting_for)}
    lines = [f"{task.id}  ({', '.join(filter(None, facts))})  {task.title}"]
    if task.state in UNFINISHED_STATES:
        lines += [f"{label}: {words}" for label, words in details.items() if words]
    return printable("\n  ".join(lines))


def thread_line(thread: Thread) -> str:
    doubtful = sum(bool(one.review) for one in thread.hypotheses)
    facts = [
        thread.state,
        _WHOSE.get(thread.author),
        _running(thread),
        counted(len(thread.hypotheses), "hypothesis", "hypotheses"),
        f"{doubtful} to look at again" if doubtful else "",
    ]
    return printable(f"{thread.id}  ({', '.join(filter(None, facts))})  {thread.question}")


def work(shown: Task | Thread) -> str:
    """In full."""
    if isinstance(shown, Thread):
        return printable("\n".join([thread_line(shown), *thread_lines.body(shown, ids=True)]))
    met = ", ".join(id for id in shown.depends_on if id not in shown.waiting_for)
    source = f", in {agents.title(shown.agent)}'s session {short_id(shown.session)}" if shown.agent else ""
    lines = [task_line(shown), met and f"  Came after: {met}", f"  Updated: {minute(shown.updated_at)}{source}"]
    return printable("\n".join(filter(None, [*lines, shown.notes and f"\n{shown.notes}"])))


def tasks_imported(imported: TasksImported) -> str:
    lines = [f"Imported {counted(len(imported.tasks), 'task')}; {imported.unchanged} unchanged."]
    lines += [*map(task_line, imported.tasks), *(f"Skipped {one.path}: {one.reason}" for one in imported.skipped)]
    return printable("\n".join(lines))


def _running(shown: Task | Thread) -> str:
    return "in a running session" if shown.running and shown.state in UNFINISHED_STATES else ""
