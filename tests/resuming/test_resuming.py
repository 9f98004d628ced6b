import json
import os
import shutil
import sys

import pytest

from hardwon.capture import handoffs
from hardwon.core.files import write_atomically
from hardwon.text.plain import without_marked
from tests.support.commands import git, hardwon, hardwon_json
from tests.support.stories import Live, Story

GOAL = 'From now on, always round VAT per invoice. Fix `$(touch pwned)` & "100%" of the tax code.'
TODOS = [{"content": "Fix rounding", "status": "completed"}, {"content": "Update the invoices", "status": "pending"}]


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def started(home, monkeypatch):
    """A `codex` on the PATH that notes how it was started."""
    program = home / "bin/codex"
    program.parent.mkdir()
    seen = "[open(file := sys.argv[-1].split()[-1]).read(), os.stat(file).st_mode, os.getcwd(), *sys.argv[1:]]"
    note = f"json.dump({seen}, open({str(home / 'started')!r}, 'w'))"
    program.write_text(f"#!{sys.executable} -S\nimport json, os, sys\n{note}\nsys.exit(7)\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    return lambda: json.loads((home / "started").read_text())


@pytest.fixture
def stopped(memory, project, tmp_path):
    git(project, "worktree", "add", "-b", "vat", tmp_path / "vat")
    story = Story(tmp_path / "vat", branch="vat").asks(GOAL).calls("TodoWrite", {"todos": TODOS}).edits("tax.py")
    story.says("Rounding is done.").runs("pytest", "FAILED test_tax.py::test_vat", failed=True)
    Story(project, days_ago=0.5).asks("hi").says("Hello.").into(memory)
    return story.into(memory)


def test_the_next_agent_starts_in_the_worktree_and_no_word_of_the_work_is_on_its_command_line(stopped, started):
    hardwon("resume-in", "codex", "--", "exec", "--json", code=7)
    handoff, mode, folder, *arguments, message = started()
    assert (folder, arguments, mode & 0o077) == (stopped.folder, ["exec", "--json", "--"], 0)
    for words in (GOAL, "- tax.py", "- Update the invoices", "test_vat", "cut off in mid-turn"):
        assert words in handoff and words not in message
    assert "Fix rounding" not in handoff
    assert not os.path.exists(message.rpartition(" ")[2])


def test_the_handoff_comes_with_the_prompt_is_not_the_users_word_and_can_be_handed_on(stopped, memory):
    write_atomically(file := handoffs.file_of(memory.config.home, "s1"), memory.hand_over().text.encode())
    second = Live(stopped.folder)
    told = second.asks(handoffs.notice(file))
    assert GOAL in told and "- tax.py" in told and not without_marked(told).strip()
    second.edits("invoices.py")
    (turn,) = hardwon_json("timeline", "--session", second.id)["turns"]
    assert [event["kind"] for event in turn["events"]] == ["request"]
    again = memory.hand_over()
    assert again.session == second.id
    assert again.text.partition("\n")[0].count("handed over") == 1 and "round VAT per invoice" in again.text


def test_the_log_of_a_turn_that_never_ended_is_read_first(stopped, memory):
    stopped.says("Only the credit notes are left.").save(".claude/projects/vat")
    assert "Only the credit notes are left." in memory.hand_over(session=stopped.id[:8]).text


def test_what_is_missing_is_named(stopped, started, project, home):
    assert "These can: claude-code, codex" in hardwon("resume-in", "zed", code=1).stderr
    assert "no `droid` on the PATH" in hardwon("resume-in", "droid", code=1).stderr
    assert "no session 'nope'" in hardwon("resume-in", "codex", "nope", code=1).stderr
    shutil.rmtree(stopped.folder)
    assert f"{stopped.folder} is gone" in hardwon("resume-in", "codex", code=1).stderr
    assert not (home / "started").exists()
    hardwon("resume-in", "codex", "--here", code=7)
    assert started()[2] == str(project)


def test_the_task_is_the_latest_request_whole(stopped, memory):
    spec = "Now add credit notes to the invoice module:\n" + "".join(f"- case {n} keeps its sign\n" for n in range(60))
    stopped.asks(spec).says("Starting.").asks("ok").into(memory)
    task, _, rest = memory.hand_over().text.partition("[hardwon]")
    assert spec.strip() in task and "round VAT" not in task and "round VAT" in rest
