"""Cursor's published payloads, sent to the installed commands as its shell sends them. Cursor itself is not run."""

import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from hardwon.agents.base import Advice
from hardwon.agents.cursor import hooks
from tests.support.commands import hardwon, hook, quicken_launcher

RULE = "Run the migrations with make migrate, never by hand."
NOTE = "prices.py is copied into the mobile app."
PROMPT = "Fix the `VAT` in $HOME's café"
TEST = {"tool_name": "Shell", "tool_input": {"command": "pytest -q"}}
CLAUDE_CODES = {
    "sessionStart": "SessionStart",
    "beforeSubmitPrompt": "UserPromptSubmit",
    "preToolUse": "PreToolUse",
    "postToolUse": "PostToolUse",
    "stop": "Stop",
}
each_install = pytest.mark.parametrize("agents", [["cursor"], ["claude-code"], ["cursor", "claude-code"]], ids="+".join)


@pytest.fixture
def payload(project):
    common = {"conversation_id": "c1", "generation_id": "g1", "cursor_version": "3.20.17", "transcript_path": None}
    return lambda name, **fields: {**common, "workspace_roots": [str(project)], "hook_event_name": name, **fields}


@pytest.fixture
def fire(home, payload):
    """Runs all of the installed hooks for an event at once, and returns their answers."""

    def run(command, sent):
        script = f"{command} <<'CURSOR_HOOK_EOF'\n{json.dumps(sent)}\nCURSOR_HOOK_EOF"
        done = subprocess.run(["sh", "-c", script], stdin=subprocess.DEVNULL, capture_output=True, cwd=home, check=True)
        return json.loads(done.stdout)

    def fire(name, **fields):
        own, claude, commands = home / ".cursor/hooks.json", home / ".claude/settings.json", []
        if own.exists():
            commands.append(json.loads(own.read_text())["hooks"][name][0]["command"])
        if claude.exists() and name in CLAUDE_CODES:
            commands.append(json.loads(claude.read_text())["hooks"][CLAUDE_CODES[name]][0]["hooks"][0]["command"])
        with ThreadPoolExecutor() as pool:
            return list(pool.map(lambda command: run(command, payload(name, **fields)), commands))

    return fire


def set_up(agents):
    hardwon("setup", "--yes", *(f"--agent={agent}" for agent in agents))


def times_told(text, answers):
    return sum(answer.get("additional_context", "").count(text) for answer in answers)


@each_install
def test_a_session_is_told_and_stored_once(memory, agents, fire, project, home):
    set_up(agents)
    quicken_launcher()
    memory.remember(RULE, kind="rule")
    assert times_told(RULE, fire("sessionStart")) == 1
    memory.remember("The VAT in the café is twenty per cent.", kind="lesson")
    memory.remember(NOTE, kind="lesson")
    assert times_told("twenty per cent", fire("beforeSubmitPrompt", prompt=PROMPT)) == 1
    for id in ("t1", "t2"):
        fire("postToolUse", **TEST, tool_use_id=id, tool_output='{"exitCode":1,"stdout":"1 failed","stderr":"oh"}')
    edit = {"tool_name": "Write", "tool_input": {"file_path": f"{project}/prices.py"}, "tool_use_id": "t3"}
    assert fire("preToolUse", **edit) == [{}] * len(agents)
    assert times_told(NOTE, fire("postToolUse", **edit, tool_output="{}")) == 1

    transcript = home / ".cursor/projects/shop/agent-transcripts/c1/c1.jsonl"
    transcript.parent.mkdir(parents=True)
    calls = [("Shell", TEST["tool_input"])] * 2 + [("StrReplace", {"path": f"{project}/prices.py"})]
    rows = [
        ("user", [{"type": "text", "text": f"<user_query>\n{PROMPT}\n</user_query>"}]),
        ("assistant", [{"type": "tool_use", "name": name, "input": given} for name, given in calls]),
        ("assistant", [{"type": "text", "text": "Fixed."}]),
    ]
    transcript.write_text("".join(json.dumps({"role": role, "message": {"content": it}}) + "\n" for role, it in rows))
    fire("afterAgentResponse", text="Fixed.", transcript_path=str(transcript))
    fire("stop", status="completed", transcript_path=str(transcript))
    memory.import_logs()

    assert memory.stats(all_projects=True).agents == {"cursor": 1}
    events = memory.show("c1").events
    assert [(event.text, event.status, event.exit_code) for event in events] == [
        (PROMPT, None, None),
        ("pytest -q", "failed", 1),
        ("pytest -q", "failed", 1),
        ("prices.py", "ok", None),
        ("Fixed.", None, None),
    ]
    assert memory.show(events[1].id).output == "1 failed\noh"


def test_after_a_compaction_the_next_prompt_brings_the_brief(memory, payload):
    memory.remember(RULE, kind="rule")
    events = ["sessionStart", "beforeSubmitPrompt", "preCompact", "beforeSubmitPrompt", "beforeSubmitPrompt"]
    told = [times_told(RULE, [hook("cursor", payload(name, prompt="Go on"))]) for name in events]
    assert told == [1, 0, 0, 1, 0]


@pytest.mark.parametrize(
    ("agent", "damage"),
    [(agent, damage) for agent in ("cursor", "claude-code") for damage in ("settings", "excluded", "no session")]
    + [("cursor", "deleted")],
)
def test_a_permission_hook_answers_with_json_whatever_has_gone_wrong(agent, damage, fire, home, project):
    set_up([agent])
    if damage == "deleted":
        shutil.rmtree(os.environ["HARDWON_HOME"])
    elif damage != "no session":
        (home / "hardwon/config.toml").write_text("[" if damage == "settings" else f"exclude = ['{project}']")
    assert fire("preToolUse", **TEST, conversation_id=None if damage == "no session" else "c1") == [{}]


@pytest.mark.parametrize("name", hooks.MOMENTS)
def test_only_a_call_that_has_yet_to_run_gets_a_verdict_and_never_an_allow(payload, name):
    call = hooks.parse(payload(name, **TEST), {}, 1)
    denial = {"permission": "deny", "agent_message": "No.", "user_message": "No."}
    is_pending = name in ("preToolUse", "beforeShellExecution")
    assert json.loads(hooks.render(call, Advice(deny="No."))) == (denial if is_pending else {})
    assert set(json.loads(hooks.render(call, Advice("A note.", "A notice.")))) <= {"additional_context"}


@pytest.mark.parametrize(("kind", "status"), [("timeout", "failed"), ("permission_denied", "rejected")])
def test_a_failure_keeps_its_message(payload, kind, status):
    [event] = hooks.parse(payload("postToolUseFailure", **TEST, failure_type=kind, error_message="Why"), {}, 1).events
    assert (event.call.status, event.call.output) == (status, "Why")


def test_an_mcp_answer_is_not_stored_since_it_may_be_our_own(payload):
    assert hooks.parse(payload("postToolUse", tool_name="MCP:search", tool_output='{"content":[]}'), {}, 1).events == ()


def test_a_call_in_an_excluded_root_of_a_workspace_is_not_stored(memory, payload, project, tmp_path):
    (private := tmp_path / "private").mkdir()
    memory.exclude(private)
    for folder in (project, private):
        read = {"tool_name": "Read", "tool_input": {"file_path": f"{folder}/{folder.name}.txt"}}
        hook("cursor", payload("postToolUse", **read, workspace_roots=[str(project), str(private)], cwd=""))
    assert [event.text for event in memory.show("c1").events] == ["shop.txt"]
