"""Tasks and threads."""

from hardwon.store.catalogue import Table
from hardwon.store.versions import ranked
from hardwon.tasks.records import TASK_STATES, THREAD_STATES
from hardwon.tasks.threads import tree

_LAST_WORKER = "(SELECT o.person FROM sessions o WHERE o.id = {t}.session)"

TABLES = [
    Table(
        "tasks",
        kind="task",
        choices={"state": TASK_STATES},
        travels="{t}.author <> 'todo'",  # mirrors of agents' own lists, which learning makes
        local=("received",),
        merge=ranked(lambda row: (row["author"] != "todo", row["updated_at"]), ("project",)),
        words=("title", "next_action", "blocker", "notes", "file", "other_keys"),
        person=_LAST_WORKER,
    ),
    Table(
        "threads",
        kind="thread",
        json={"hypotheses": tree.loads},
        choices={"state": THREAD_STATES},
        local=("received",),
        words=("question", "next_action", "conclusion", "hypotheses"),
        person=_LAST_WORKER,
    ),
]
