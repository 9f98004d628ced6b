import json
import time

import pytest

import hardwon
from hardwon.capture.finding_queries import FindingQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.model import ToolCall
from hardwon.tasks import board, todos
from tests.support.stories import DAY, Live, Story

PLAN = {"Schema": "completed", "Backfill": "in_progress", "Docs": "pending"}


def listing(plan, key="content"):
    return [{key: title, "status": status} for title, status in plan.items()]


def planned(project, plan=PLAN, **options):
    return Story(project, **options).asks("Move refunds to the ledger").calls("TodoWrite", {"todos": listing(plan)})


def left(memory):
    return [task.title for task in memory.tasks()]


@pytest.fixture
def one_store():
    """For what does not depend on the database."""
    with hardwon.open() as memory:
        yield memory


SCRIPT = """await tools.update_plan({plan: [{step: "Schema", status: "completed"},
    {status: 'in_progress', step: 'Backfill'}, {"step": `Docs`, "status": "pending"}]})"""
NUMBERED = [{"id": str(n), **item} for n, item in enumerate(listing(dict.fromkeys(PLAN, "pending")))]
MERGED = [{"id": "0", "status": "TODO_STATUS_COMPLETED"}, {"id": "1", "status": "in_progress"}]
GPTME = """Added todo 1: Schema\nAdded todo 2: Fill\nAdded todo 3: Docs\nAdded todo 4: Extra\nRemoved todo 4: Extra
Updated todo 1 state to: completed\nUpdated todo 2 text to: Backfill\nUpdated todo 2 state to: in_progress
Error: Todo 9 not found\nCleared 1 completed todos"""
CALLS = {
    "claude-code": [ToolCall("TodoWrite", input={"todos": listing(plan)}) for plan in ({"Old": "pending"}, PLAN)],
    "claude-code tasks": [
        ToolCall("TaskCreate", input={"subject": "Schema"}, output="Task #7 created successfully: Schema"),
        *(ToolCall("TaskCreate", input={"subject": title}) for title in ("Backfill", "Docs", "Extra")),
        *(
            ToolCall("TaskUpdate", input={"taskId": id, "status": status})
            for id, status in (("7", "completed"), (8, "in_progress"), ("10", "deleted"), ("99", "pending"))
        ),
    ],
    "codex": [ToolCall("update_plan", input={"plan": listing(PLAN, "step")})],
    "codex code mode": [ToolCall("exec", subject=SCRIPT)],
    "gemini": [ToolCall("write_todos", input={"todos": listing(PLAN | {"Extra": "cancelled"}, "description")})],
    "opencode": [ToolCall("todowrite", input={"todos": json.dumps(listing(PLAN))}), ToolCall("todowrite")],
    "cursor": [ToolCall("todo_write", input={"todos": given, "merge": True}) for given in (NUMBERED, MERGED)],
    "gptme": [ToolCall("todo", subject="write", output=GPTME)],
}


@pytest.mark.parametrize("agent", CALLS)
def test_each_agents_list_is_read(agent):
    items = {}
    for call in CALLS[agent]:
        todos.reader(call.tool, call.subject)(items, call)
    found = {item.title: item.state for item in items.values() if item.state != "dropped"}
    assert found == {"Schema": "done", "Backfill": "active", "Docs": "open"}


def test_items_come_and_go_with_the_list(memory, project):
    story = planned(project).into(memory)
    assert [(task.title, task.state, task.author, task.session) for task in memory.ready_tasks()] == [
        ("Backfill", "active", "todo", story.id),
        ("Docs", "open", "todo", story.id),
    ]
    story.calls("TodoWrite", {"todos": listing({"Refused": "pending"})}, failed=True).into(memory)
    assert left(memory) == ["Backfill", "Docs"]
    story.calls("TodoWrite", {"todos": listing({"Backfill": "completed"})}).into(memory)
    assert memory.tasks(state="all") == []


ENDINGS = {
    "cut short": (lambda story: story.edits("a.py").says("Now the rest").runs("make"), ["Backfill", "Docs"]),
    "paused for a question": (lambda story: story.says("Which table?"), ["Backfill", "Docs"]),
    "stopped at a failure": (lambda story: story.runs("make", failed=True).says("It fails."), ["Backfill", "Docs"]),
    "finished one": (lambda story: story.edits("a.py").says("Backfilled."), ["Docs"]),
    "ran past the list": (lambda story: [story.edits(f"{n}.py") for n in range(12)][-1].says("All done."), []),
    "was asked about it": (lambda story: story.asks("one").asks("two").asks("three"), ["Backfill", "Docs"]),
    "only looked": (lambda story: [story.runs(f"cat {n}.py") for n in range(12)][-1].says("Hm."), ["Backfill", "Docs"]),
    "moved on": (lambda story: [story.asks(f"task {n}").edits(f"{n}.py") for n in range(3)][-1], []),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_work_that_was_done_but_never_ticked_is_not_left_over(one_store, project, ending):
    end, expected = ENDINGS[ending]
    end(planned(project)).into(one_store)
    assert left(one_store) == expected


def test_the_last_item_needs_no_tick(one_store, project):
    planned(project, {"Schema": "completed", "Run the tests": "pending"}).runs("pytest").says("Done.").into(one_store)
    assert left(one_store) == []


def test_the_last_item_stays_when_the_work_was_on_something_else(one_store, project):
    story = planned(project, {"Schema": "completed", "Write the handbook": "pending"}).edits("schema.sql")
    story.runs("git commit -am 'Schema, before the handbook'").says("The handbook is next.").into(one_store)
    assert left(one_store) == ["Write the handbook"]


def test_old_lists_expire_and_are_not_imported(memory, project):
    memory.import_logs([planned(project, {f"Step {n}": "pending"}, days_ago=n).save() for n in (1, 15, 90, 365)])
    assert left(memory) == ["Step 1"]
    assert board.tasks(memory.store, None, time.time() + 14 * DAY) == []


def test_a_list_goes_when_later_sessions_finish_it_or_pass_it_by(memory, project):
    planned(project, days_ago=5).into(memory)
    planned(project, {"backfill": "completed", "Docs": "pending"}, days_ago=4).into(memory)
    assert left(memory) == ["Docs"]
    for days, branch in ((3, "main"), (2, "main"), (1.5, "other")):
        Story(project, days_ago=days, branch=branch).asks("Something else").into(memory)
    assert left(memory) == ["Docs"]
    Story(project).asks("Something else").into(memory)
    assert left(memory) == []


def test_a_list_can_finish_a_task_and_a_changed_item_outlives_its_list(memory, project):
    own = memory.add_task("Schema", next_action="Write it")
    story = planned(project, days_ago=0).into(memory)
    fill, docs = memory.tasks()
    assert memory.task(own.id).state == "done"
    memory.update_task(fill.id, title="Backfill 2024")
    memory.forget(docs.id)
    story.calls("TodoWrite", {"todos": listing(PLAN)}).into(memory)
    assert left(memory) == ["Backfill 2024"]
    story.calls("TodoWrite", {"todos": []}).into(memory)
    assert left(memory) == ["Backfill 2024"]


def test_dependencies_carry_over_and_a_forgotten_session_takes_its_items(memory, project):
    story = Story(project).asks("Plan it")
    for title in ("Schema", "Backfill"):
        story.calls("TaskCreate", {"subject": title})
    story.calls("TaskUpdate", {"taskId": "2", "addBlockedBy": ["1"]}).into(memory)
    assert [(task.title, task.ready) for task in memory.tasks()] == [("Schema", True), ("Backfill", False)]
    memory.forget(story.id)
    assert left(memory) == []


def test_a_running_sessions_items_are_its_own(one_store, project):
    first = Live(project)
    first.send("PostToolUse", tool_name="TodoWrite", tool_input={"todos": listing(PLAN)}, tool_use_id="a")
    assert [(task.running, task.ready) for task in one_store.tasks()] == [(True, False)] * 2
    first.asks("Move the refunds to the ledger")
    told = Live(project).starts()
    assert "Still to do: Backfill; Docs" in told and "can start" not in told
    first.ends()
    assert "Still to do: Backfill; Docs" in Live(project).starts().partition("last sessions stopped")[2]


@pytest.mark.full
def test_real_history_leaves_only_the_lists_of_sessions_that_were_cut_short(one_store, real_logs, monkeypatch):
    one_store.import_logs([real_logs / agent for agent in ("claude-code", "codex", "opencode")])
    store = one_store.store
    monkeypatch.setattr("hardwon.wiring.LEARNERS", ["tasks.learn"])
    monkeypatch.setattr("hardwon.tasks.learn.TODO_LIFETIME", time.time())
    one_store.study()
    unfinished = [item for item in FindingQueries(store).findings(None, "todo") if item["state"] in ("open", "active")]
    sessions = {SessionQueries(store).get(item["session"])["native_id"][:8] for item in unfinished}
    assert sessions == {"fc71f2f6", "1e0a84da", "f82fa48e", "130d7b7e"}
