"""A project's tasks as they stand: what waits for what, and what can start."""

from collections.abc import Mapping, Sequence

from hardwon.capture.session_queries import is_running
from hardwon.core.times import iso
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.tasks.queries import TaskQueries, TaskRow
from hardwon.tasks.records import UNFINISHED_STATES, Task

TODO = "todo"  # the author of a task that only mirrors an agent's to-do list
TODO_LIFETIME = 14 * 86_400


def rows(store: Store, project: str | None, now: float, states: Sequence[str] = ()) -> list[TaskRow]:
    """To-dos expire here as well as in learning, which does not visit a project where nothing happens."""
    found = TaskQueries(store).listed(project, states)
    return [row for row in found if row["author"] != TODO or row["updated_at"] > now - TODO_LIFETIME]


def tasks(store: Store, project: str | None, now: float, asker: str = "") -> list[Task]:
    """Work that has begun leads, then open tasks, then the latest to-dos. `asker` is a session's key."""
    return _ordered(rows(store, project, now), now, asker)


def unfinished(store: Store, project: str | None, now: float, asker: str = "") -> list[Task]:
    """Spares reading the finished ones, so `depends_on` leaves them out."""
    return _ordered(rows(store, project, now, UNFINISHED_STATES), now, asker)


def left_by_sessions(store: Store, project: str, now: float) -> dict[str, dict[str, str]]:
    """For each session, the titles by id of its to-dos, and while it runs, of the tasks that it has begun."""
    left: dict[str, dict[str, str]] = {}
    for row in sorted(rows(store, project, now, UNFINISHED_STATES), key=lambda row: row["state"] != "active"):
        if row["author"] == TODO or (row["state"] == "active" and is_running(row, now)):
            left.setdefault(row["session"], {})[row["id"]] = row["title"]
    return left


def details(task: Task, titles: Mapping[str, str]) -> list[str]:
    """Its next action and what holds it up, in words that need no id."""
    said = [("Next", task.next_action), ("Blocked by", task.blocker)]
    said += [("Waits for", titles[id]) for id in task.waiting_for]
    return [f"{label}: {words}" for label, words in said if words]


def one(store: Store, row: TaskRow, now: float, asker: str = "") -> Task:
    needed = filter(None, map(TaskQueries(store).get, lines(row["depends_on"])))
    return _described(row, {other["id"]: other["state"] for other in needed}, now, asker)


def _ordered(found: Sequence[TaskRow], now: float, asker: str) -> list[Task]:
    def rank(row: TaskRow) -> tuple[int, float]:
        """Being stable, the sort leaves open tasks and the items of one list in their written order."""
        if row["author"] == TODO:
            return 2, -row["updated_at"]
        if row["state"] == "open":
            return 1, 0
        return 0 if row["state"] == "active" else 3, -row["updated_at"]

    states = {row["id"]: row["state"] for row in found}
    return [_described(row, states, now, asker) for row in sorted(found, key=rank)]


def _described(row: TaskRow, states: dict[str, str], now: float, asker: str) -> Task:
    needs = tuple(id for id in lines(row["depends_on"]) if id in states)  # one may have been forgotten
    waiting = tuple(id for id in needs if states[id] in UNFINISHED_STATES)
    running = row["session"] != asker and is_running(row, now)
    # A task that a running session has only written down is there for anyone to take.
    taken = running and (row["state"] == "active" or row["author"] == TODO)
    return Task(
        id=row["id"],
        title=row["title"],
        state=row["state"],
        ready=row["state"] in UNFINISHED_STATES and not (row["blocker"] or waiting or taken),
        depends_on=needs,
        waiting_for=waiting,
        author=row["author"],
        session=row["native_id"] or None,
        running=running,
        created_at=iso(row["created_at"]),
        updated_at=iso(row["updated_at"]),
        **{name: row[name] or None for name in ("next_action", "blocker", "notes", "agent")},
    )
