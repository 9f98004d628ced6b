"""The brief that is ready on disk, as a session gets it when the store gives no answer in time."""

import json
import threading
import time

import pytest

from hardwon.brief import composing, ready
from hardwon.claims import notes
from hardwon.core import config
from hardwon.core.model import RUNNING_FOR
from hardwon.hook import deadline
from hardwon.hook.fallback import InProcess
from hardwon.hook.handle import handle
from tests.support.commands import git
from tests.support.stories import Live, Story, everything_on_disk

RULE = "Keep migrations reversible"


@pytest.fixture(autouse=True)
def no_hurry_without_the_store(monkeypatch):
    monkeypatch.setattr(deadline, "_WITHOUT_STORE_SECONDS", 60)


class Patient(InProcess):
    patience = 60


class Stuck(InProcess):
    patience = 0.05

    def runtime(self):
        threading.Event().wait()


def send(host, live, name="SessionStart", **fields):
    answer = handle("claude-code", json.dumps(live.payload(name, **fields)).encode(), {}, time.time(), host)
    return json.loads(answer or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")


def brief(memory, folder, session=None):
    return send(Stuck(memory.config), Live(folder, session))


def at_work(memory, project):
    live, host = Live(project, "earlier"), Patient(memory.config)
    send(host, live, "UserPromptSubmit", prompt="Move the invoice totals into billing.py")
    edit = {"file_path": f"{project}/billing.py", "old_string": "a", "new_string": "b"}
    send(host, live, "PostToolUse", tool_name="Edit", tool_input=edit, tool_use_id="1")
    memory.learn()
    return live


def test_a_new_worktree_starts_with_the_imported_history_and_how_to_note(memory, project, monkeypatch):
    memory.remember(RULE, kind="rule", project=project)
    memory.import_logs([Story(project).asks("Move the invoice totals").edits("billing.py").says("Moved.").save()])
    git(project, "worktree", "add", other := project.with_name("other"))
    monkeypatch.setenv("HARDWON_NOTING", "on")
    host, live = Stuck(config.load()), Live(other)
    told = send(host, live)
    assert RULE in told and "invoice totals" in told and notes.INSTRUCTION in told
    assert "this worktree" not in told
    assert RULE in memory.last(session=live.id)[0].text
    assert RULE not in send(Patient(memory.config), live, "UserPromptSubmit", prompt="hello")
    assert RULE in send(host, live, "SubagentStart", agent_id="helper")


def test_it_follows_each_change(memory, project, home):
    rule = memory.remember(RULE, kind="rule", project=project)
    memory.add_task("Backfill refunds", project=project)
    assert "Backfill refunds" in brief(memory, project)
    corrected = memory.correct(rule.id, "Squash migrations weekly")
    assert "Squash" in (told := brief(memory, project)) and RULE not in told
    memory.forget(corrected.id)
    assert "Squash" not in brief(memory, project)
    assert b"Squash" not in everything_on_disk(home / "hardwon/snapshots")
    memory.exclude(str(project))
    assert brief(memory, project) == ""


@pytest.mark.parametrize("end", ["said", "silence"])
def test_a_session_is_under_way_only_until_it_ends(memory, project, monkeypatch, end):
    live = at_work(memory, project)
    assert "have not ended" in brief(memory, project)
    assert "invoice totals" not in brief(memory, project, live.id)
    if end == "said":
        send(Stuck(memory.config), live, "SessionEnd")
    else:
        later = time.time() + RUNNING_FOR + 1
        monkeypatch.setattr(time, "time", lambda: later)
    told = brief(memory, project)
    assert "invoice totals" in told and "have not ended" not in told


def test_a_brief_that_comes_too_late_is_not_counted_as_told(memory, project, monkeypatch):
    memory.remember(RULE, kind="rule", project=project)
    ready.discard(memory.config.home)
    live, host, over, compose = Live(project), InProcess(memory.config), threading.Event(), composing.compose
    host.patience, host.catch_up, before = 0.5, lambda call: None, set(threading.enumerate())
    monkeypatch.setattr(composing, "compose", lambda *arguments: over.wait(60) and compose(*arguments))
    assert RULE not in send(host, live)
    over.set()
    for thread in set(threading.enumerate()) - before:
        thread.join()
    ready.discard(memory.config.home)
    assert memory.last(session=live.id) == []
    host.patience, host.retry_after = 60, 0  # or a server that was slow is left alone for a while
    assert RULE in send(host, live, "UserPromptSubmit", prompt="hello")


@pytest.mark.sqlite
def test_a_later_adviser_that_hangs_does_not_cost_the_brief(memory, project, monkeypatch):
    memory.remember(RULE, kind="rule", project=project)
    assert RULE in brief(memory, project)  # which loads the code
    monkeypatch.setattr(deadline, "_WITHOUT_STORE_SECONDS", 2)
    monkeypatch.setattr("hardwon.notes.advice.advise", lambda hook: threading.Event().wait())
    assert RULE in brief(memory, project)


def test_only_a_project_that_changed_is_read_again(memory, project, tmp_path):
    (other := tmp_path / "other").mkdir()
    memory.remember(RULE, kind="rule", project=other)
    before = {path: path.stat().st_ino for path in ready.files(memory.config.home)}
    memory.remember("Prices are whole cents", project=project)
    assert len(before) == 2 and before == {path: path.stat().st_ino for path in before}
