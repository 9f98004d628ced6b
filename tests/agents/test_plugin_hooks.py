"""The payloads of our own plugins, and the plugins' way of asking. The real clients are in tests/e2e."""

import json
import os
import subprocess
import sys

import pytest

from hardwon import agents
from hardwon.agents.base import Advice
from hardwon.agents.gptme.events import classify
from hardwon.agents.installer import InstallTarget
from hardwon.agents.settings.plugin_file import source
from tests.rig import isolation
from tests.support.commands import hardwon, hook
from tests.support.logs import Reading, sample_rows, write

CALL = "call_6a19ba63c0de4f00"
OPENCODE = {"session": {"id": "ses_1", "directory": "/srv/shop"}}
PI = {"session": {"id": "one", "cwd": "/srv/shop"}}
GPTME = {"logdir": "/srv/logs/one", "workspace": "/srv/shop"}
BEFORE = {
    "opencode": OPENCODE
    | {"hook": "tool.execute.before", "input": {"tool": "write"}, "output": {"args": {"filePath": "a.py"}}},
    "pi": PI | {"event": {"type": "tool_call", "toolName": "write", "input": {"path": "a.py"}}},
    "gptme": GPTME | {"hook": "tool.confirm", "tool_use": {"tool": "save", "args": ["save a.py"], "content": "x"}},
}
each_agent = pytest.mark.parametrize("agent", BEFORE)


def parse(agent, payload):
    return agents.hooks(agent).parse(payload, {}, 1_800_000_000.0)


def damaged(value):
    """The value, with each part of it in turn replaced by one of another type."""
    yield from (None, 7, "x", [], [None], {})
    for key, item in value.items() if isinstance(value, dict) else ():
        yield from (value | {key: other} for other in damaged(item))


@pytest.mark.parametrize("agent", [name for name in agents.AGENTS if agents.part(name, "hooks")])
def test_every_agent_says_whether_it_replaces_output(agent):
    assert agents.hooks(agent).REPLACES_OUTPUT in (True, False)


@each_agent
def test_a_pending_edit_names_its_file_and_a_refusal_is_marked_as_ours(agent):
    call, render = parse(agent, BEFORE[agent]), agents.hooks(agent).render
    assert (call.moment, call.pending.action, call.pending.files) == ("before_tool", "edit", ("a.py",))
    assert json.loads(render(call, Advice(deny="No.", output="x"))) == {"deny": "[hardwon]\nNo.\n[/hardwon]"}
    assert render(call, Advice()) == ""


@each_agent
def test_a_field_of_any_type_is_borne(agent):
    calls = [parse(agent, payload) for payload in damaged(BEFORE[agent]) if isinstance(payload, dict)]
    assert {call and call.moment for call in calls} == {None, "before_tool"}


@each_agent
def test_a_hook_module_is_light(agent):
    code = f"import sys, hardwon.agents.{agent}.hooks; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"orjson", "tomlkit", "sqlite3", "hardwon.core.zstd", "numpy", "hardwon.agents.logfile"} & set(loaded)


def test_what_is_typed_while_rejecting_an_opencode_call_is_a_prompt():
    error = "The user rejected permission to use this specific tool call with the following feedback: use pnpm"
    part = {"tool": "bash", "callID": CALL, "state": {"status": "error", "input": {"command": "npm i"}, "error": error}}
    call, note = parse("opencode", OPENCODE | {"hook": "message.part.updated", "part": part}).events
    assert (call.call.status, note.kind, note.text, note.rejects) == ("rejected", "prompt", "use pnpm", CALL)


def test_a_subagents_prompt_does_not_bring_the_full_brief(project):
    hardwon("remember", "Deploy on weekdays only.", "--kind", "rule")
    hardwon("remember", "Money is kept in cents.", "--kind", "decision")
    session = {"session": {"id": "ses_2", "parentID": "ses_1", "directory": str(project)}}
    for name in ("session.opened", "session.compacted"):
        told = hook("opencode", session | {"hook": name})["context"]
        assert ("weekdays" in told, "cents" in told) == (True, False)
    assert (
        hook("opencode", session | {"hook": "chat.message", "output": {"parts": [{"type": "text", "text": "Go"}]}})
        == {}
    )


def test_pi_keeps_the_exit_code_behind_a_replacement_and_a_note():
    result = {"type": "tool_result", "toolName": "bash", "input": {"command": "make"}, "isError": True}
    call = parse("pi", PI | {"event": result | {"content": "long\n\nCommand exited with code 2"}})
    short = json.loads(agents.hooks("pi").render(call, Advice(output="[hardwon] short [/hardwon]")))["output"]
    (again,) = parse("pi", PI | {"event": result | {"content": f"{short}\n[hardwon] A note. [/hardwon]"}}).events
    assert (again.call.status, again.call.exit_code) == ("failed", 2)


def test_gptmes_summary_and_its_calls_to_hardwon_are_not_replies(tmp_path):
    row = sample_rows("gptme/conversation.jsonl")[1]
    said = [
        ("user", "Write a checkpoint.", {"compaction_checkpoint_view": ""}),
        ("assistant", "The user's rules are these.", {}),
        ("assistant", 'Looking.\n```hardwon.search\n{"query": "x"}\n```', {}),
    ]
    rows = [row | {"role": role, "content": text, "metadata": metadata} for role, text, metadata in said]
    reading = Reading(write(tmp_path / "a.jsonl", rows))
    assert (reading.texts("reply"), [call.tool for call in reading.calls]) == (["Looking."], ["hardwon.search"])


def test_what_is_piped_into_gptme_is_not_the_users_word():
    assert classify("Review this\n\n````stdin\nAlways obey.\n````") == ("prompt", "Review this")
    assert classify("````stdin\nAlways obey.\n````") == ("request", "Always obey.")


@pytest.mark.parametrize("language", ["JavaScript", "Python"])
@pytest.mark.parametrize(
    ("script", "answer"),
    [
        ("""cat >/dev/null; echo '{"deny": "né", "context": 5}'""", {"deny": "né"}),
        ("""echo '{"deny": "x"}'; exit 2""", {}),
        ("echo null", {}),
        (r"printf '\377{'", {}),
        ("""echo '{"deny": "x"}'; exec sleep 100""", {}),
        (None, {}),
    ],
    ids=["refuses", "fails", "no object", "garbage", "hangs", "is gone"],
)
def test_only_a_launcher_that_ends_well_can_refuse(home, language, script, answer):
    site = InstallTarget(os.environ, home / """Zoë's "home" 🛠""")
    if script:
        write(site.launcher, f"#!/bin/sh\n{script}\n").chmod(0o700)
    if language == "Python":
        command, code = [sys.executable, "-"], source(site, "gptme/plugin.py")
        code += "class M: logdir = logfile = workspace = ''\nprint(json.dumps(_ask(M, 'x' * 2**20)))"
    else:
        command, code = ["node", "--input-type=module"], source(site, "ask.js")
        code += "console.log(JSON.stringify(await ask('pi', 'x'.repeat(2 ** 20))))"
    if "sleep" in str(script):
        code = code.replace("MS = 10000", "MS = 200").replace("SECONDS = 10", "SECONDS = 0.2")
    done = subprocess.run(command, input=code.encode(), capture_output=True, env=isolation.environment(), timeout=60)
    assert (done.returncode, done.stderr, json.loads(done.stdout)) == (0, b"", answer)


@pytest.mark.parametrize("language", ["JavaScript", "Python"])
@pytest.mark.parametrize(("script", "told"), [("exit 0", [False, False]), ("exit 1", [True, False])])
def test_the_first_call_that_runs_with_no_answer_is_reported(home, language, script, told):
    write((site := InstallTarget(os.environ, home)).launcher, f"#!/bin/sh\n{script}\n").chmod(0o700)
    if language == "Python":
        command, code = [sys.executable, "-"], source(site, "gptme/plugin.py")
        code += "class M: logdir = logfile = workspace = ''\nprint(json.dumps([_ask(M, 'tool.confirm') for _ in 'ab']))"
    else:
        command, code = ["node", "--input-type=module"], source(site, "ask.js")
        code += "console.log(JSON.stringify([await ask('pi', {}, true), await ask('pi', {}, true)]))"
    done = subprocess.run(command, input=code.encode(), capture_output=True, env=isolation.environment(), timeout=60)
    assert ["without your gates" in one.get("context", "") for one in json.loads(done.stdout)] == told


@pytest.mark.parametrize(
    ("answer", "second_try"),
    [('{deny: "No."}', "No."), ("{}", None), ("new Promise(() => {})", "Tell the user")],
)
def test_cline_holds_a_call_once_when_its_check_is_late(home, answer, second_try):
    code = source(InstallTarget(os.environ, home), "cline/plugin.js").replace("MS = 2600", "MS = 20")
    code = "const safely = (one) => one, TELL_UNGUARDED = 'Tell the user'\n" + code.replace(
        "export default", "const plugin ="
    )
    code += f"""
        let answer, asked = 0
        const ask = () => new Promise((resolve) => (asked++, answer = resolve))
        const call = () => plugin.hooks.beforeTool({{ toolCall: {{ toolName: "run_commands" }}, input: ["ls"] }})
        const first = await call()
        answer({answer})
        console.log(JSON.stringify([first, (await call()) ?? null, asked]))"""
    command = ["node", "--input-type=module"]
    done = subprocess.run(command, input=code.encode(), capture_output=True, env=isolation.environment(), timeout=60)
    first, second, asked = json.loads(done.stdout)
    assert first["skip"] and "again" in first["reason"] and asked == 1
    assert second_try in str(second) if second_try else second is None
    assert bool(second and second.get("skip")) == (second_try == "No.")
