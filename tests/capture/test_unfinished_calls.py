"""A command that was put in the background or timed out is no pass, whether a hook or a log reports it."""

import pytest

from hardwon import agents
from hardwon.capture.sanitise import safe_event
from tests.support.logs import Reading, write


def claude_code(arguments, output, result):
    given = {"command": "pytest", **arguments}
    payload = {"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Bash", "tool_input": given}
    blocks = (
        ("assistant", {"type": "tool_use", "id": "t", "name": "Bash", "input": given}),
        ("user", {"type": "tool_result", "tool_use_id": "t", "content": output}),
    )
    log = [{"type": role, "sessionId": "s", "message": {"content": [block]}} for role, block in blocks]
    return "claude-code", payload | {"tool_response": {"stdout": "", **result}}, log


def gemini(arguments, output):
    given, name = {"command": "pytest", **arguments}, "run_shell_command"
    payload = {"hook_event_name": "AfterTool", "session_id": "s", "tool_name": name, "tool_input": given}
    result = [{"functionResponse": {"response": {"output": output}}}]
    call = {"id": "t", "name": name, "args": given, "status": "success", "result": result}
    log = [{"sessionId": "s", "projectHash": "h"}, {"id": "m", "type": "gemini", "toolCalls": [call]}]
    return "gemini", payload | {"tool_response": {"llmContent": output}}, log


def opencode(exit):
    state = {"status": "completed", "input": {"command": "pytest"}, "output": "..", "metadata": {"exit": exit}}
    given = {"tool": "bash", "callID": "t", "args": state["input"]}
    payload = {"hook": "tool.execute.after", "session": {"id": "ses_s"}, "input": given, "output": state}
    message = {
        "info": {"role": "assistant"},
        "parts": [{"type": "tool", "tool": "bash", "callID": "t", "state": state}],
    }
    return "opencode", payload, {"info": {"id": "ses_s", "directory": "/shop"}, "messages": [message]}


UNFINISHED = [
    claude_code({"run_in_background": True}, "Command running in background with ID: b1", {"backgroundTaskId": "b1"}),
    claude_code({}, "Command was manually backgrounded by user with ID: b1", {"backgroundTaskId": "b1"}),
    claude_code({}, "Command did not complete within its 120s timeout", {"timedOutAfterMs": 120_000}),
    gemini({"is_background": True}, "Command is running in background. PID: 7."),
    gemini({}, "Command moved to background (PID: 7). Output hidden."),
    gemini({}, "Command was automatically cancelled because it exceeded the timeout of 5.0 minutes without output."),
    gemini({}, "Output: ..\nSignal: 9\nProcess Group PGID: 7"),
    opencode(None),
]
FINISHED = [claude_code({}, "2 passed", {}), gemini({}, "Output: 2 passed\nProcess Group PGID: 7"), opencode(0)]


@pytest.mark.parametrize(
    ("agent", "payload", "log", "status"),
    [*((*case, "unknown") for case in UNFINISHED), *((*case, "ok") for case in FINISHED)],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_only_a_command_that_ran_to_its_end_has_passed(tmp_path, agent, payload, log, status):
    reports = [*agents.hooks(agent).parse(payload, {}, 1.0).events]
    reports += Reading(write(tmp_path / "log.json", log), format=agent).events
    assert [safe_event(event, event.session).call.status for event in reports] == [status, status]
