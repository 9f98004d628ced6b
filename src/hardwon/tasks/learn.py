"""Mirrors what is left of agents' recent to-do lists as tasks, and takes away what no longer is."""

from collections.abc import Iterator, Sequence

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.finding_queries import FindingQueries
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.capture.session_queries import SessionQueries, is_running
from hardwon.core.model import Json
from hardwon.notes.reading import words
from hardwon.runtime.learning_run import LearningRun
from hardwon.store.tombstones import TombstoneQueries
from hardwon.tasks import changes, leftovers, todos
from hardwon.tasks.board import TODO, TODO_LIFETIME
from hardwon.tasks.queries import TaskQueries, TaskRow
from hardwon.tasks.records import UNFINISHED_STATES
from hardwon.tasks.work import MAX_LINE, MAX_NAME, WorkWriter, id_of
from hardwon.text.plain import one_line

_LATER_SESSIONS = 3  # on its branch that did not take a list up, after which nobody will
_SESSIONS_CONSIDERED = 100
_MAX_ITEMS = 20  # of one list


def from_session(run: LearningRun, session: SessionRow, events: Sequence[EventRow], *, ended: bool) -> None:
    items: todos.Items = {}
    last, done_at = 0, dict[str, float]()
    if session["last_at"] > run.now - TODO_LIFETIME and not session["parent"]:
        for position, event in enumerate(events):
            if event["subagent"] or event["status"] in ("failed", "rejected"):
                continue
            if (read := todos.reader(event["tool"], event["text"])) and (call := EventQueries(run.store).call(event)):
                read(items, call)
                last = position
                done_at = {_title(item): event["at"] for item in items.values() if item.state == "done"} | done_at
    left = leftovers.still_open(items, events[last + 1 :])[:_MAX_ITEMS] if items else []
    findings: dict[str, Json] = {
        words(title): {"title": title, "state": "done", "at": at} for title, at in done_at.items()
    }
    for order, (key, item) in enumerate(items.items()):
        if (title := _title(item)) and (key in left or words(title) not in findings):
            findings[words(title)] = {
                "title": title,
                "state": item.state if key in left else "dropped",
                "at": events[last]["at"],
                "order": order,
                "notes": one_line(item.notes, MAX_LINE),
                "after": [_title(items[other]) for other in item.after if other in left],
            }
    FindingQueries(run.store).replace(session["id"], TODO, findings)


def from_project(run: LearningRun) -> None:
    store = run.store
    findings = FindingQueries(store).findings(run.project, TODO, _SESSIONS_CONSIDERED)
    # What any list said of an item last is what holds.
    latest = {words(item["title"]): item for item in sorted(findings, key=lambda item: item["at"])}
    with store.transaction():
        rows = TaskQueries(store).listed(run.project)
        mirrored = {row["id"] for row in rows if row["author"] == TODO}
        own = [row for row in rows if row["id"] not in mirrored]
        for row in own:
            if item := latest.get(words(row["title"])):
                _follow(run, row, item)
                if row["state"] in UNFINISHED_STATES or row["updated_at"] >= item["at"]:
                    del latest[words(row["title"])]
        wanted = {row["id"]: row for row in _mirrors(run, latest)} if latest else {}
        for row in own:  # one that was adopted, and has another title by now
            wanted.pop(row["id"], None)
        TaskQueries(store).delete([*mirrored - wanted.keys()])
        if changes.cycle([*wanted.values()]):  # the agents' own tools allow them
            wanted = {id: row | {"depends_on": ""} for id, row in wanted.items()}
        for row in wanted.values():
            TaskQueries(store).save(row)


def _follow(run: LearningRun, row: TaskRow, item: Json) -> None:
    """An agent that puts a task on its own list, and starts it or ticks it off there, has said so of the task."""
    if row["state"] in UNFINISHED_STATES and item["state"] in ("active", "done") and item["at"] > row["updated_at"]:
        writer = WorkWriter(run.store, run.project, item["at"], "agent", item["session"])
        changes.update(writer, row, changes.TaskUpdate(state=item["state"]))


def _mirrors(run: LearningRun, latest: dict[str, Json]) -> Iterator[TaskRow]:
    current, owners = _current_sessions(run), [run.project, *ProjectQueries(run.store).former_ids(run.project)]
    for item in latest.values():
        if item["state"] not in UNFINISHED_STATES or item["session"] not in current:
            continue
        id, *needs = (id_of("task", run.project, title, item["session"]) for title in (item["title"], *item["after"]))
        keys = [id_of("task", owner, item["title"], *more) for owner in owners for more in ([item["session"]], [])]
        forgotten = TombstoneQueries(run.store).among(keys)
        if not forgotten and item["at"] > run.now - TODO_LIFETIME:
            yield changes.blank(WorkWriter(run.store, run.project, item["at"], TODO), id) | {
                "title": item["title"],
                "state": item["state"],
                "notes": item["notes"],
                "session": item["session"],
                "created_at": item["at"] + item["order"] / 1000,  # which keeps the list's order
                "depends_on": "\n".join(needs),
            }


def _current_sessions(run: LearningRun) -> set[str]:
    recent = SessionQueries(run.store).recent(
        run.project, _SESSIONS_CONSIDERED, top_level=True, mine=not run.store.shared
    )
    ended = [row for row in recent if not is_running(row, run.now)]
    return {
        row["id"]
        for row in recent
        if sum(other["branch"] == row["branch"] and other["started_at"] > row["last_at"] for other in ended)
        < _LATER_SESSIONS
    }


def _title(item: todos.TodoItem) -> str:
    return one_line(item.title, MAX_NAME)
