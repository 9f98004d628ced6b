"""Mirrors what is left of agents' recent to-do lists as tasks, and takes away what no longer is."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.finding_queries import FindingQueries
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.capture.session_queries import SessionQueries, is_running
from hardwon.core.model import Json
from hardwon.notes.reading import words
from hardwon.runtime.learning_run import LearnerTally, LearningRun, keep_latest
from hardwon.store.tombstones import TombstoneQueries
from hardwon.tasks import changes, todos
from hardwon.tasks.board import TODO, TODO_LIFETIME
from hardwon.tasks.leftovers import WorkSince
from hardwon.tasks.queries import TaskQueries, TaskRow
from hardwon.tasks.records import UNFINISHED_STATES
from hardwon.tasks.work import MAX_LINE, MAX_NAME, WorkWriter, id_of
from hardwon.text.plain import one_line

_LATER_SESSIONS = 3  # on its branch that did not take a list up, after which nobody will
_SESSIONS_CONSIDERED = 100
_MAX_ITEMS = 20  # of one list
_MAX_DONE = 100  # that are no longer on the list


@dataclass
class Tally(LearnerTally):
    items: dict[str, Json] = field(default_factory=dict)  # each has the fields of a `TodoItem`
    changed_at: float = 0
    done_at: dict[str, float] = field(default_factory=dict)  # by title
    since: WorkSince = field(default_factory=WorkSince)

    def add(self, run: LearningRun, session: SessionRow, events: Sequence[EventRow]) -> None:
        if session["parent"]:
            return
        items = self._items()
        for event in events:
            counts = not event["subagent"] and event["status"] not in ("failed", "rejected")
            read = todos.reader(event["tool"], event["text"]) if counts else None
            if read and (call := EventQueries(run.store).call(event)):
                read(items, call)
                self.changed_at, self.since = event["at"], WorkSince()
                done = [_title(item) for item in items.values() if item.state == "done"]
                self.done_at |= {title: event["at"] for title in done if title not in self.done_at}
                keep_latest(self.done_at, _MAX_DONE + len(done), but=done)
            elif items:
                self.since.add(event)
            if event["kind"] != "tool":  # between turns, tasks and other sessions may have changed too
                run.changes.add(TODO)
        self.items = {key: asdict(item) for key, item in items.items()}

    def conclude(self, run: LearningRun, session: SessionRow, *, ended: bool) -> None:
        run.keep(session, TODO, self._findings() if session["last_at"] > run.now - TODO_LIFETIME else {})

    def _findings(self) -> dict[str, Json]:
        items = self._items()
        left = self.since.still_open(items)[:_MAX_ITEMS]
        findings: dict[str, Json] = {
            words(title): {"title": title, "state": "done", "at": at} for title, at in self.done_at.items()
        }
        for order, (key, item) in enumerate(items.items()):
            if (title := _title(item)) and (key in left or words(title) not in findings):
                findings[words(title)] = {
                    "title": title,
                    "state": item.state if key in left else "dropped",
                    "at": self.changed_at,
                    "order": order,
                    "notes": one_line(item.notes, MAX_LINE),
                    "after": [_title(items[other]) for other in item.after if other in left],
                }
        return findings

    def _items(self) -> todos.Items:
        return {key: todos.TodoItem(**item) for key, item in self.items.items()}


def from_project(run: LearningRun) -> None:
    if not run.has_changed(TODO):
        return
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
