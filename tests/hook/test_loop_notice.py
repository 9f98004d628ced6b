import uuid

import pytest

from tests.support.commands import hardwon
from tests.support.marks import ONE_DATABASE
from tests.support.stories import Live, Story

FAILURE = "E   assert 41 == 42\nFAILED test_cart.py::test_total\n1 failed in 0.1s"
TESTS = "pytest -q | tail"  # the pipe hides the exit code


def edits(live, file, old="a", new="b", **fields):
    arguments = {"file_path": f"{live.folder}/{file}", "old_string": old, "new_string": new}
    return live.send("PostToolUse", tool_name="Edit", tool_input=arguments, tool_use_id=uuid.uuid4().hex, **fields)


@pytest.mark.parametrize("path", [pytest.param("in process", marks=pytest.mark.full), "worker"], indirect=True)
def test_an_agent_is_told_once_what_it_tried_and_what_follows(path, memory, project):
    live = Live(project)
    quiet = [live.runs(TESTS, "1 passed in 0.1s"), edits(live, "tax.py"), live.runs(TESTS, FAILURE)]
    quiet += [edits(live, "cart.py"), live.runs(TESTS, FAILURE), edits(live, "cart.py", "c", "d")]
    assert not any("loop" in told for told in quiet)

    told = live.runs(TESTS, FAILURE)

    assert '"E assert 41 == 42". That makes 3 tries' in told
    assert "The 2 edits in between had no effect on it, so the cause probably lies elsewhere" in told
    assert "worked earlier in this turn, before the 1 edit ahead of the first failure" in told
    assert live.runs(TESTS, FAILURE) == ""
    assert [packet.state for packet in memory.packets(session=live.id)][-3:] == ["setback", "looping", "looping"]
    assert "That makes 3 tries" in hardwon("last").stdout


def test_it_needs_no_store_and_keeps_no_text_in_its_trail(project, home):
    (home / "hardwon").mkdir()
    (home / "hardwon" / "hardwon.db").write_text("not a database")
    live = Live(project)
    told = [edits(live, "pricing.py", *pair) for pair in (("net", "gross"), ("gross", "net"), ("net", "gross"))]
    assert told[:2] == ["", ""] and "`pricing.py` was made, undone and now made again" in told[2]
    (kept,) = (file.read_bytes() for file in (home / "hardwon" / "sessions").glob("*.trail"))
    assert b"pricing" not in kept and b"gross" not in kept


def test_a_prompt_starts_afresh_and_subagents_are_apart(project):
    live = Live(project)
    edits(live, "a.py"), edits(live, "a.py", "b", "a")
    assert edits(live, "a.py", agent_id="helper") == ""
    live.asks("Put that back")
    assert "loop" not in edits(live, "a.py")


@ONE_DATABASE
def test_a_known_fix_is_not_told_twice(memory, project):
    error = "sh: 1: pytest: not found"
    earlier = Story(project).asks("Test").runs("pytest", error, True).runs("pytest", error, True)
    earlier.runs("uv run pytest", "1 passed in 0.1s").into(memory)
    memory.learn()
    live = Live(project)
    first, _, third = (live.runs(TESTS, error) for _ in range(3))
    assert "uv run pytest" in first
    assert "3 tries" in third and "uv run pytest" not in third


def test_a_mistyped_command_is_not_blamed_on_the_edits(project):
    live = Live(project)
    for n in range(3):
        edits(live, "cart.py", str(n))
        told = live.runs(TESTS, "sh: 1: pytest: not found")
    assert "3 tries" in told and "in between" not in told


@ONE_DATABASE
def test_forgetting_a_call_removes_the_notice_that_quotes_it(memory, project):
    live = Live(project)
    assert "takeover_plan.py" in [live.runs("pytest takeover_plan.py | tail", FAILURE) for _ in range(3)][-1]
    assert "takeover_plan.py" in hardwon("last").stdout
    (memory.config.home / "snapshots" / "loops.json").write_text("takeover_plan")  # as an earlier release left it
    memory.forget(memory.packets()[-1].event)
    assert "takeover_plan" not in hardwon("last").stdout
    assert not (memory.config.home / "snapshots" / "loops.json").exists()


def test_an_edit_that_never_matches_is_told_another_way(project):
    error, arguments = "String to replace not found in file.", {"file_path": f"{project}/a.tsx", "old_string": "a"}
    live, failure = Live(project), {"tool_name": "Edit", "tool_input": arguments, "error": error}
    told = [live.send("PostToolUseFailure", tool_use_id=uuid.uuid4().hex, **failure) for _ in range(3)]
    assert told[:2] == ["", ""] and "An edit to `a.tsx` failed" in told[2] and "by line number" in told[2]
