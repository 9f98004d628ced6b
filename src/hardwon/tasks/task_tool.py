"""Adds, changes and lists tasks."""

from typing import Any

from pydantic import Field

from hardwon.runtime.tool import Arguments, Call, Tool
from hardwon.tasks import actions, render
from hardwon.tasks.records import TASK_STATES

_NONE = "none"  # an empty value cannot clear a field, since some models send one for all that they leave out


class TaskArguments(Arguments):
    id: str = ""
    title: str = ""
    state: str = Field("", json_schema_extra={"enum": list(TASK_STATES)})
    next_action: str = ""
    blocker: str = ""
    depends_on: list[str] = Field([])
    notes: str = ""


def _task(call: Call, given: TaskArguments) -> str:
    runtime, asker = call.runtime, call.asker
    fields: dict[str, Any] = {
        name: "" if value in (_NONE, [_NONE]) else value for name, value in given if value and name != "id"
    }
    if given.id and fields:
        return render.task_line(actions.update_task(runtime, call.actor, given.id, **fields))
    if given.id:
        return render.work(actions.get_task(runtime, given.id))
    if fields:
        return render.task_line(
            actions.add_task(runtime, call.actor, fields.pop("title", ""), project=asker.folder, **fields)
        )
    ready = actions.ready_tasks(runtime, project=asker.folder, asker=asker)
    others = [
        task for task in actions.list_tasks(runtime, project=asker.folder) if task.id not in {one.id for one in ready}
    ]
    groups = {"Ready:": ready, "Not ready:": others}
    parts = ["\n".join([heading, *map(render.task_line, tasks)]) for heading, tasks in groups.items() if tasks]
    return "\n".join(parts) or "There are no unfinished tasks."


TOOL = Tool(
    'Add a task for later sessions, or update one by id ("none" clears a field). No arguments: list.',
    "adds",
    TaskArguments,
    _task,
)
