"""Digests, rewrites and checkpoints through the real hook command, and recall inside the session."""

import json
import re
import shutil
from uuid import uuid4

import pytest

from hardwon.capture import saved_output
from hardwon.core.config import find_home
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.outputs.queries import OutputQueries
from hardwon.text import digests
from tests.outputs.reports import failing_run, noise
from tests.support import mcp
from tests.support.commands import hardwon, hardwon_json, hook
from tests.support.stories import Story

SESSION = "11111111-2222-3333-4444-555555555555"
LONG = noise(500) + "zeppelin moored\n" + noise(100) + "412 passed in 3.2s"


def claude(project, name, agent="claude-code", **fields):
    payload = {"session_id": SESSION, "cwd": str(project), "hook_event_name": name, "prompt_id": uuid4().hex, **fields}
    return hook(agent, payload).get("hookSpecificOutput", {})


def ran(project, command, stdout, key=None, **result):
    response = {"stdout": stdout, "stderr": "", "interrupted": False, "isImage": False, **result}
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": key or uuid4().hex}
    return claude(project, "PostToolUse", tool_response=response, **call).get("updatedToolOutput")


def failed(project, command, output):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": uuid4().hex}
    return claude(project, "PostToolUseFailure", error=f"Exit code 1\n{output}", **call)


def test_a_long_result_is_replaced_once_and_the_log_does_not_overwrite_the_original(memory, project):
    key = "toolu_" + uuid4().hex
    for _ in range(2):
        result = ran(project, "pytest", LONG, key)
    assert result.keys() == {"stdout", "stderr", "interrupted", "isImage"}
    assert "412 passed" in result["stdout"]
    [id] = digests.ids_in(result["stdout"])
    blocks = [
        ("assistant", {"type": "tool_use", "id": key, "name": "Bash", "input": {"command": "pytest"}}),
        ("user", {"type": "tool_result", "tool_use_id": key, "content": result["stdout"] + noise(900)}),
    ]
    common = {"sessionId": SESSION, "cwd": str(project), "timestamp": "2026-01-01T00:00:00Z"}
    rows = [
        {"type": role, "uuid": uuid4().hex, "message": {"role": role, "content": [one]}, **common}
        for role, one in blocks
    ]
    (project / "log.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    imported = memory.import_logs([project / "log.jsonl"])
    assert (imported.tool_calls, list(imported.skipped)) == (0, [])
    assert hardwon("show", id, "--raw").stdout == LONG
    report = memory.report_compaction()
    assert (report.compactions, report.refetches) == (1, 1)


def test_what_must_stay_as_it_is_stays(project, monkeypatch):
    assert ran(project, "pytest", "3 passed") is None
    assert ran(project, "sed -n 1,600p cart.py", LONG) is None
    assert ran(project, "pytest", LONG + "<private> never closed") is None
    assert failed(project, "pytest", LONG) == {}
    monkeypatch.setenv("HARDWON_COMPACTION", "off")
    assert ran(project, "pytest", LONG) is None


def test_the_agent_reads_its_error_as_printed_and_the_disk_holds_it_masked(memory, project):
    token = "ghp_" + "aB3" * 12
    short = ran(project, "make check", f"{noise(400)}error: the token {token} was refused\n")["stdout"]
    assert f"error: the token {token} was refused" in short
    assert "error: the token [redacted] was refused" in memory.show(digests.ids_in(short)[0]).output
    assert not [file for file in find_home().rglob("*") if file.is_file() and token.encode() in file.read_bytes()]


def test_no_digest_is_given_for_an_original_that_was_not_spooled(project):
    assert ran(project, "pytest", LONG)
    shutil.rmtree(find_home() / "spool")
    (find_home() / "spool").write_text("in the way")
    assert ran(project, "pytest", LONG) is None


def test_the_hosts_saved_file_is_what_is_stored_and_only_its_preview_counts_as_saved(memory, project):
    (project / "saved.txt").write_text(failing_run(5000))
    result = ran(project, "pytest | cat", failing_run(5000)[:30_000], persistedOutputPath=str(project / "saved.txt"))
    assert "persistedOutputPath" not in result
    assert "E       assert 12 == 13" in result["stdout"]
    shown = memory.show(digests.ids_in(result["stdout"])[0])
    assert (shown.output, shown.cut) == (failing_run(5000), False)
    assert memory.report_compaction().ways[0].tokens_before < 600


def test_a_saved_file_too_large_for_the_hook_is_stored_afterwards(memory, project):
    text = noise(saved_output.INLINE // 40) + "the very end\n"
    (project / "saved.txt").write_text(text)
    assert ran(project, "./simulate", text[:30_000], persistedOutputPath=str(project / "saved.txt")) is None
    assert b"".join(memory.output_bytes(memory.recap().turns[0].events[0].id)).decode() == text


def test_an_output_cut_for_good_is_marked_and_the_way_out_is_told_once(memory, project):
    assert ran(project, "./simulate", LONG, persistedOutputPath=str(project / "gone.txt")) is None
    cut = noise(100) + "\n... [9000 characters truncated] ...\n" + noise(100)
    assert "hardwon run" in failed(project, "pytest", cut)["additionalContext"]
    assert failed(project, "pytest", cut) == {}
    assert [memory.show(event.id).cut for event in memory.recap(turn=1).turns[0].events] == [True] * 3


def test_a_run_belongs_to_the_session_that_called_it_and_goes_with_it(memory, project):
    (project / "run.log").write_text(LONG)
    for command in ("cat run.log", "echo dirigible"):
        assert ran(project, f"hardwon run -- {command}", hardwon("run", "--", *command.split()).stdout) is None
    found = [hit for word in ("zeppelin", "dirigible") for hit in memory.search(word, session="current")]
    ids = [hit.id for hit in found if hit.kind == "output"]
    assert len(ids) == 2
    assert memory.stats().tool_calls == 2
    memory.forget(SESSION)
    for id in ids:
        assert OutputQueries(memory.store).count_chunks(id) == 0
        with pytest.raises(NotFound):
            memory.show(id)


def test_opencode_gets_a_reference_that_resolves_even_without_a_call_id(memory, project):
    session = {"id": "ses_1", "directory": str(project)}
    given = {"tool": "bash", "callID": "call_0", "args": {"command": "pytest"}}
    output = {"output": LONG, "metadata": {"exit": 0}}
    answer = hook("opencode", {"hook": "tool.execute.after", "session": session, "input": given, "output": output})
    assert "exit code 0" in answer["output"]
    aged = [{"reference": answer["reference"], "size": len(answer["output"])}]
    for _ in range(2):
        hook("opencode", {"hook": "experimental.chat.messages.transform", "session": session, "aged": aged})
    assert [(way.way, way.count) for way in memory.report_compaction().ways] == [("aged", 1), ("replaced", 1)]
    assert memory.show(digests.ids_in(answer["reference"])[0]).output == LONG


def test_commands_are_rewritten_only_on_request_and_claude_code_is_given_no_decision(project, monkeypatch):
    call = {"tool_name": "Bash", "tool_input": {"command": "pytest -x", "timeout": 9}, "tool_use_id": "t"}
    assert claude(project, "PreToolUse", **call) == claude(project, "PreToolUse", "codex", **call) == {}
    monkeypatch.setenv("HARDWON_WRAP_COMMANDS", "on")
    answer = claude(project, "PreToolUse", **call)
    assert answer.keys() == {"hookEventName", "updatedInput"}
    assert answer["updatedInput"]["command"].endswith("/hardwon run -- pytest -x")
    assert answer["updatedInput"]["timeout"] == 9


@pytest.fixture
def worked(memory, project):
    claude(project, "UserPromptSubmit", prompt="Add partial refunds to the checkout service")
    failed(project, "npm run lint 2>&1 | tail -5", "error: an old complaint")
    claude(project, "UserPromptSubmit", prompt="No, keep amounts in integer cents")
    edit = {"file_path": str(project / "src/refund.py"), "old_string": "a", "new_string": "b"}
    claude(project, "PostToolUse", tool_name="Edit", tool_input=edit, tool_use_id=uuid4().hex, tool_response={})
    ran(project, "npm run lint", "clean")
    ran(project, "ls src", "refund.py")
    id = digests.ids_in(ran(project, "make build", LONG)["stdout"])[0]
    failed(project, "pytest tests/test_refund.py", "E   KeyError: 'currency'")
    claude(project, "UserPromptSubmit", prompt="Now describe the change in the changelog")
    return id


def test_after_compaction_the_checkpoint_comes_once_with_the_brief_within_the_cap(memory, project, worked, monkeypatch):
    monkeypatch.setenv("HARDWON_BRIEF_TOKENS", "9000")
    for number in range(60):
        memory.remember(f"Service {number * 7919} " + f"part{number} needs care{number} " * 12, kind="rule")
    assert "checkpoint" not in claude(project, "SessionStart", source="resume")["additionalContext"]
    text = claude(project, "SessionStart", source="compact")["additionalContext"]
    checkpoint, brief, _ = text.split("[/hardwon]")
    for fact in ("partial refunds", "integer cents", "src/refund.py", "`npm run lint`", "KeyError: 'currency'", worked):
        assert fact in checkpoint
    assert "old complaint" not in checkpoint
    assert "ls src" not in checkpoint
    assert "hardwon run" in brief
    assert 9000 < len(text.encode()) <= 10_000
    assert "checkpoint" not in str(claude(project, "UserPromptSubmit", prompt="go on"))
    assert [one.cause for one in memory.checkpoints()] == ["compaction"]
    assert memory.report_compaction().injected.keys() >= {"brief", "checkpoint"}


def test_a_checkpoint_has_only_the_failures_that_are_still_open(memory, project):
    story = Story(project).asks("Add partial refunds").runs("sqlite3 shop.db .x", "Error: given up", failed=True)
    story.runs("pytest tests/a.py", "E   KeyError: 'mended'", failed=True).runs("pytest")
    story.runs("npm run lint", "error: cleared by the check", failed=True).runs("make check")
    story.runs("pytest", "E   KeyError: 'not rerun'", failed=True).runs("pytest tests/b.py")
    story.runs("npm run build", "error: unbuilt", failed=True).runs("git commit -am Refunds").runs("./seed.sh")
    story.runs("./try.sh", "Error: in hand", failed=True).runs("cat try.sh").into(memory)
    text = memory.checkpoint().text
    assert re.findall(r"given up|mended|cleared by|not rerun|unbuilt|in hand", text) == [
        "in hand",
        "unbuilt",
        "not rerun",
    ]
    assert "`./seed.sh`" in text and "git commit" not in text


def test_a_checkpoint_made_by_hand_is_of_its_moment_and_forgets_with_its_events(memory, project, worked):
    made = hardwon_json("checkpoint", "--note", "before the schema change")
    claude(project, "UserPromptSubmit", prompt="Never touch the zeppelin module")
    assert made["id"] in hardwon("checkpoint", "list").stdout
    assert memory.show(made["id"]).text == made["text"]
    memory.forget(memory.recap(turn=2).turns[1].events[0].id)
    assert "integer cents" in made["text"]
    assert "integer cents" not in memory.show(made["id"]).text
    memory.forget(SESSION)
    assert memory.checkpoints(all_projects=True) == []


def test_the_middle_is_found_by_turn_file_and_last_error(memory, project, worked):
    assert "Turn 2 (1 ago):" in hardwon("timeline", "--ago", "1").stdout
    assert [len(turn.events) for turn in memory.recap(ago=1).turns] == [1, 6, 1]
    [turn] = memory.recap(file="refund.py").turns
    assert [event.text for event in turn.events] == ["No, keep amounts in integer cents", "src/refund.py"]
    assert memory.recap(last_error=True).detail == "E   KeyError: 'currency'"
    assert [turn.number for turn in memory.recap().turns] == [1, 2, 3]
    assert memory.recap(ago=4).unit == "step"
    with pytest.raises(InvalidInput, match="has had 3"):
        memory.recap(ago=15)


def test_mcp_reaches_the_middle_of_the_session_and_parts_of_an_output(memory, project, worked):
    with mcp.connect(project) as server:
        assert "Turn 1 (2 ago):" in server.call("search", query="What happened two turns ago?")
        assert "KeyError" in server.call("search", query="last error", scope="session")
        assert "integer cents" in server.call("search", query="file src/refund.py", scope="session")
        assert worked in server.call("search", query="zeppelin", scope="session")
        for part in ({"lines": "501"}, {"grep": "zepp"}, {"ask": "Where is the zeppelin?"}):
            assert "zeppelin moored" in (text := server.call("show", id=worked, **part))
            assert len(text) < 400
        assert "[Page 1 of" in server.call("show", id=memory.compact(LONG).id)
