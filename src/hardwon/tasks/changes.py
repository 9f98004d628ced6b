"""Adds and changes tasks. Each change reads and writes in one transaction, so no two writers can make a cycle."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import TypedDict

from hardwon.capture.sanitise import safe_text
from hardwon.core.errors import InvalidInput
from hardwon.memories.writing import MAX_LENGTH
from hardwon.notes.reading import words
from hardwon.store.queries import lines
from hardwon.tasks import work
from hardwon.tasks.board import TODO
from hardwon.tasks.queries import NO_SESSION, TaskQueries, TaskRow
from hardwon.tasks.records import TASK_STATES, UNFINISHED_STATES
from hardwon.tasks.work import WorkWriter

_STRAY_SPACE = re.compile(r"(?<! ) $", re.MULTILINE)  # two would be Markdown's line break


@dataclass(frozen=True, slots=True)
class TaskUpdate:
    """None leaves a field as it is, and an empty value clears it."""

    title: str | None = None
    state: str | None = None
    next_action: str | None = None
    blocker: str | None = None
    notes: str | None = None
    depends_on: Sequence[str] | None = None


class TaskTexts(TypedDict, total=False):
    title: str
    state: str
    next_action: str
    blocker: str
    notes: str


def checked(change: TaskUpdate) -> TaskTexts:
    """The fields that were given, fit to store. Dependencies need the store, and are left out."""
    fields: TaskTexts = {}
    if change.title is not None:
        fields["title"] = work.name("title", change.title)
    if change.state is not None:
        fields["state"] = work.choice("state", change.state, TASK_STATES)
    if change.next_action is not None:
        fields["next_action"] = work.line("next action", change.next_action)
    if change.blocker is not None:
        fields["blocker"] = work.line("blocker", change.blocker)
    if change.notes is not None:
        fields["notes"] = _STRAY_SPACE.sub("", safe_text(change.notes).replace("\r", "\n")).strip()
        if len(fields["notes"]) > MAX_LENGTH:
            raise InvalidInput(f"A task's notes hold at most {MAX_LENGTH:,} characters.")
    return fields


def blank(writer: WorkWriter, id: str) -> TaskRow:
    return {
        **NO_SESSION,
        "id": id,
        "project": writer.project,
        "state": "open",
        "author": writer.author,
        "created_at": writer.now,
        "updated_at": writer.now,
        "session": "",
        "title": "",
        "next_action": "",
        "blocker": "",
        "depends_on": "",
        "notes": "",
        "file": "",
        "file_version": "",
        "other_keys": "",
        "received": "",
    }


def add(writer: WorkWriter, change: TaskUpdate) -> TaskRow:
    """The title of an unfinished task names that task, so an agent that repeats itself adds nothing."""
    title = work.name("title", change.title or "")
    with writer.store.transaction():
        unfinished = TaskQueries(writer.store).listed(writer.project, UNFINISHED_STATES)
        same = next((row for row in unfinished if words(row["title"]) == words(title)), None)
        return update(writer, same or blank(writer, work.new_id(writer, "task", title)), change)


def update(writer: WorkWriter, old: TaskRow, change: TaskUpdate) -> TaskRow:
    store = writer.store
    with store.transaction():
        row: TaskRow = {**adopted(old, writer), **checked(change), "updated_at": writer.now}
        row["title"] = work.renamed(writer, old, row["title"])
        if writer.author == "agent" or row["state"] != old["state"]:  # a user's remark takes no task from its session
            row["session"] = writer.session
        if row["state"] not in UNFINISHED_STATES:
            row["blocker"] = ""
        if change.depends_on is not None:
            needed = [work.find(TaskQueries(store), id) for id in change.depends_on]
            for other in needed:
                if other["project"] != row["project"]:
                    raise InvalidInput(f"{other['id']} is a task of another project.")
                TaskQueries(store).save(adopted(other, writer))
            row["depends_on"] = "\n".join(dict.fromkeys(other["id"] for other in needed))
            refuse_cycles([*TaskQueries(store).listed(row["project"]), row])
        TaskQueries(store).save(row)
        return TaskQueries(store).get(row["id"]) or row


def adopted(row: TaskRow, writer: WorkWriter) -> TaskRow:
    """A to-do that someone has changed, or depends on, no longer goes with the list that it came from."""
    return row | {"author": writer.author} if row["author"] == TODO else row


def refuse_cycles(rows: Iterable[TaskRow]) -> None:
    """Of two rows with one id, the later counts."""
    if loop := cycle(list(rows)):
        names = " → ".join(f'{row["id"]} "{row["title"]}"' for row in loop)
        raise InvalidInput(f"That would make a cycle, in which each task waits for the next: {names}.")


def cycle(rows: Sequence[TaskRow]) -> list[TaskRow]:
    by_id = {row["id"]: row for row in rows}
    try:
        TopologicalSorter({id: lines(row["depends_on"]) for id, row in by_id.items()}).prepare()
    except CycleError as error:
        return [by_id[id] for id in reversed(error.args[1])]
    return []
