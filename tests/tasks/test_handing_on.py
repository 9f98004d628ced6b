"""The brief, the handoff, the commands and the MCP tools."""

import json
import re

import hardwon
from hardwon.core.model import SessionRef
from hardwon.mcp.runner import load_tools
from hardwon.results import HypothesisChange as H
from hardwon.tasks.queries import TaskQueries
from hardwon.text.plain import estimate_tokens, without_marked
from tests.support import commands, mcp
from tests.support.actors import as_agent
from tests.support.stories import Live, Story

DEAD_END = H(text="An index is missing", status="ruled_out", evidence=("schema.sql", "The plan uses it"))


def test_the_brief_keeps_to_its_budget_in_whole_lines_with_dead_ends_first(memory, project):
    (project / "schema.sql").write_text("a")
    for n in range(30):
        memory.remember(f"Standing rule number {n}: " + "keep it simple, " * 8, kind="rule")
        memory.add_task(f"Task {n}", next_action=f"Step {n} to its end", blocker="The DBA" if n == 0 else "")
    guesses = [H(text=f"Guess {n} " + "and so on " * 5) for n in range(20)]
    memory.save_thread(question="Why so slow?", hypotheses=[*guesses, DEAD_END], next_action="Profile it")
    text = memory.context().text
    assert re.findall(r": Task (\d+) ", text) == ["1", "2", "3", "4", "5"]
    assert "Next: Profile it\n  Ruled out (h21): An index is missing (The plan uses it)\n  Untested" in text
    assert re.search(r"\n  And \d+ more\.\n", text)
    for budget in (100, 150, 250, 400, 1000):
        brief = memory.context(budget=budget)
        assert brief.tokens <= budget
        assert re.findall(r": Task (\d+) ", brief.text) == re.findall(r"Next: Step (\d+) to its end", brief.text)
    (project / "schema.sql").write_text("b")
    assert "An index is missing (needs another look: schema.sql has changed)" in memory.context().text


def test_a_running_sessions_work_is_offered_only_to_that_session(project):
    live = Live(project)
    live.asks("Speed up checkout")
    asker = SessionRef("claude-code", live.id, str(project))
    with hardwon.open() as memory:
        as_agent(memory, asker).add_task("Pelican", state="active")
        as_agent(memory, asker).add_task("Heron")
        as_agent(memory, asker).save_thread(question="Flamingo?")
        words, file = ("Pelican", "Heron", "Flamingo"), memory.context_file()
        for told in (memory.context().text, file.read_text()):
            assert [word for word in words if word in told] == ["Pelican"] and "Still to do: Pelican" in told
        assert [task.title for task in memory.ready_tasks()] == ["Heron"]
        assert all(word in memory.context(asker=asker).text for word in words)
        assert all(word in memory.handoff().text for word in words)
        live.ends()
        assert all(word in memory.context().text for word in words)
        assert all(word in memory.context_file().read_text() for word in words)


def test_the_context_for_a_stored_task_has_it_although_it_is_blocked(memory, project):
    task = memory.add_task("Backfill the refund ledger", next_action="Try staging", blocker="Needs a quiet hour")
    memory.add_task("Renew the domain", blocker="Waits for the invoice")
    for name in (task.title, "backfill refunds", task.id):
        brief = memory.context(name)
        assert "Try staging" in brief.text and "quiet hour" in brief.text and "domain" not in brief.text
        assert task.id not in [one.id for one in brief.left_out]
    assert "Backfill" not in memory.context("restyle the refund page").text


def test_the_handoff_needs_no_hardwon_to_be_read(memory, project):
    assert memory.handoff().text == ""
    (project / "schema.sql").write_text("a")
    Story(project).asks("Make checkout fast again").runs("make bench").says("Still slow.").into(memory)
    first = memory.add_task("Profile", next_action="Run py-spy", notes="Use staging.")
    memory.add_task("Fix it", depends_on=[first.id], blocker="The freeze")
    memory.save_thread(question="Why so slow?", hypotheses=[DEAD_END, H(text="Tax", evidence=("$ make", "h1"))])
    memory.remember("Money is in cents", kind="decision")
    memory.remember("Call me Captain", kind="preference", is_global=True)
    text = memory.handoff().text
    for words in (
        "shop, branch main",
        "Make checkout fast again",
        "- Profile\n  - Next: Run py-spy\n  > Use staging.",
        "- Fix it\n  - Blocked by: The freeze\n  - Waits for: Profile",
        "h1, ruled out: An index is missing",
        "Evidence: $ make bench → ok",
        "Money is in cents",
    ):
        assert words in text
    assert not re.search(r"[0-9a-f]{8}|Captain", text)
    assert without_marked(text) == ""


def test_the_commands(project, tmp_path):
    run = commands.hardwon_json
    first = run("task", "add", "Schema", "--next", "Write it")["id"]
    second = run("task", "add", "Backfill", "--after", first)["id"]
    assert "cycle" in run("task", "update", first, "--after", second, code=1)["error"]["message"]
    assert run("task", "update", second, "--after", "")["depends_on"] == []
    run("task", "done", first)
    assert [task["id"] for task in run("task", "ready")["tasks"]] == [second]
    assert len(run("task", "export", tmp_path / "out")["files"]) == run("task", "import", tmp_path / "out")["unchanged"]
    options = ["--hypothesis", "h1", "DNS", "--status", "h1", "ruled_out", "--evidence", "h1", "It resolves at once"]
    thread = run("thread", "add", "Why?", *options)["id"]
    run("thread", "update", thread, "--retract", "It resolves at once")
    assert "h1, ruled out: DNS" in commands.hardwon("show", thread).stdout
    assert "1 to look at again" in commands.hardwon("thread", "list").stdout
    assert "Needs another look" in run("handoff")["text"]


def test_the_tools_are_small_and_take_what_models_send(project):
    definitions = [load_tools()[name].definition(name) for name in ("task", "thread")]
    assert estimate_tokens(json.dumps(definitions, separators=(",", ":"))) <= 350
    with mcp.connect(project) as server:
        id = server.call("task", title="Backfill", blocker="The DBA", state="", notes=None).split()[0]
        assert "Blocked: The DBA" in server.call("task", id=id, next_action="Ask", blocker="")
        assert server.call("task").startswith("Not ready:")
        server.call("task", id=id, blocker="none")
        assert server.call("task") == f"Ready:\n{id}  (open, by an agent)  Backfill\n  Next: Ask"
        assert "title is empty" in server.call("task", next_action="Ask", fails=True)

        hypotheses = [{"text": "DNS", "status": None, "evidence": ["It hangs"]}, {"text": "TTL", "parent": "h1"}]
        id = server.call("thread", question="Why?", hypotheses=hypotheses).split()[0]
        changed = server.call("thread", id=id, hypotheses=[{"id": "h1", "status": "ruled_out"}])
        assert "  - h2, open: TTL\n    - Needs another look" in changed
        assert server.call("thread", id=id) == server.call("show", id=id) == changed
        assert id in server.call("thread")


def test_search_finds_tasks_and_threads_of_the_project(memory, project, tmp_path):
    task = memory.add_task("Backfill refunds", next_action="Run the script on staging")
    thread = memory.save_thread(question="Why is checkout slow?", hypotheses=[H(text="A missing index")])
    memory.save_thread(thread.id, conclusion="The tax service times out")
    fact = memory.remember("Refunds are backfilled in batches")
    assert {hit.id for hit in memory.search("how do I backfill refunds")} == {task.id, fact.id}
    assert [hit.id for hit in memory.search("refunds", kind="task")] == [task.id]
    assert [hit.id for hit in memory.search("refunds", kind="memory")] == [fact.id]
    [hit] = memory.search("tax service timing out")
    assert (hit.id, hit.kind, hit.status) == (thread.id, "thread", "resolved")
    assert not memory.search("next conclusion")
    (other := tmp_path / "other").mkdir()
    assert not memory.search("checkout", project=other)
    assert memory.search("checkout", project=other, all_projects=True)
    memory.forget(thread.id)
    assert not memory.search("checkout")


def test_forgetting_a_session_takes_the_tasks_and_threads_that_it_wrote(memory, project):
    older = as_agent(memory, SessionRef("codex", "earlier", str(project))).add_task("Heron")
    story = Story(project, days_ago=0.001).asks("Speed up checkout").into(memory)
    with memory.store.transaction():
        TaskQueries(memory.store).save(TaskQueries(memory.store).get(older.id) | {"created_at": story.at - 60})
    asker = SessionRef("claude-code", story.id, str(project))
    as_agent(memory, asker).update_task(older.id, state="active")
    as_agent(memory, asker).add_task("Pelican")
    as_agent(memory, asker).save_thread(question="Flamingo?")
    memory.forget(story.id)
    assert [(task.title, task.session) for task in memory.tasks()] == [("Heron", None)]
    assert not memory.threads()


def test_what_an_agent_noted_a_month_ago_is_told_only_when_asked_for(memory, project):
    agent = as_agent(memory, SessionRef("claude-code", "", str(project)))
    agent.add_task("Feed the pelican"), agent.save_thread(question="Why is the flamingo pink?")
    memory.add_task("Count the herons")
    for table in ("tasks", "threads"):
        memory.store.execute(f"UPDATE {table} SET updated_at = updated_at - 31 * 86400")
    assert re.findall("pelican|flamingo|herons", memory.context().text) == ["herons"]
    assert "flamingo" in memory.context("Why is the flamingo pink?").text and "pelican" in memory.handoff().text
