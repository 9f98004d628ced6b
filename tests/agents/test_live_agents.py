"""One contract for the agents that are described as data, on what their real clients sent and logged."""

import json
import os
import re
import subprocess
import time
import tomllib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon import agents
from hardwon.agents.base import Advice
from hardwon.agents.installer import InstallTarget, installers, is_hook_command
from hardwon.capture import callers
from hardwon.capture.rows import SEEN_IN_LOG, SEEN_LIVE
from hardwon.capture.sanitise import is_own
from hardwon.core import config
from hardwon.core.errors import ConfigError
from hardwon.hook.fallback import InProcess
from hardwon.hook.handle import handle
from hardwon.mcp.asker import Request, identify
from tests.e2e.plugin_story import stored
from tests.support import live_agents as live
from tests.support.commands import hardwon_json
from tests.support.live_agents import BETTER_WAY, FACT, FILE_NOTE, PROMPT, RULE, SETTINGS, STORED
from tests.support.logs import SAMPLES, Reading, sample_rows, write
from tests.support.odd_json import QUICK, mutate

each_agent = pytest.mark.parametrize("agent", SETTINGS)
MCP_CLIENTS = {"copilot": "copilot-cli", "qwen": "qwen-cli-mcp-client-hardwon", "cline": "@cline/core"}
MCP_CLIENTS |= {"kimi": "kimi-code", "droid": "factory-cli"}
EVERYTHING = Advice("context", "notice", "deny", "ask", "output", "reference", "command", "send back")


class Replay:
    """The recorded session, moved to the test's folders."""

    def __init__(self, agent, home, project):
        def moved(path):
            return path.read_text("utf-8").replace("/home/dev", str(home)).replace("/srv/shop", str(project))

        self.agent, self.host = agent, InProcess(config.load())
        self.payloads = [json.loads(line) for line in moved(SAMPLES / agent / "hook-payloads.jsonl").splitlines()]
        self.log_text = moved(next((SAMPLES / agent).glob("[!h]*")))
        self.session = self.parse(self.payloads[0]).session
        self.log = home / live.LOGS[agent].format(self.session.id)

    def parse(self, payload):
        return agents.hooks(self.agent).parse(payload, os.environ, time.time())

    def first(self, moment, words=""):
        found = (one for one in self.payloads if words in json.dumps(one) and self.parse(one))
        return next(one for one in found if self.parse(one).moment == moment)

    def send(self, payload, to=None):
        return handle(to or self.agent, json.dumps(payload).encode(), os.environ, time.time(), self.host)

    def play(self, hooks=()):
        """Every answer, in order."""
        answers, end = [], self.first("turn_end")
        for payload in self.payloads:
            if payload is end:
                write(self.log, self.log_text)
            answers += [self.send(payload, hook) for hook in hooks or [self.agent]]
        return answers


@pytest.fixture
def replay(agent, home, project):
    yield Replay(agent, home, project)
    assert not (home / "hardwon/hook.log").exists()


@pytest.fixture
def site(home):
    return InstallTarget(os.environ, home / "hardwon")


def carry_out(changes):
    for change in changes:
        change.path.unlink() if change.after is None else write(change.path, change.after)


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("agent", "hooks"),
    [(agent, [agent]) for agent in ("cline", "kimi")]
    + [(agent, ["claude-code", agent]) for agent in ("copilot", "qwen", "droid")],
)
def test_a_session_is_told_each_thing_once_and_stored_once_under_its_own_name(
    agent, hooks, memory, replay, monkeypatch
):
    monkeypatch.setenv("HARDWON_NOTING", "on")
    live.remember(memory, monkeypatch)
    replay.host = InProcess(config.load())
    answers = replay.play(hooks)
    told = "".join(answer for answer in answers if "Undo" not in answer)
    assert [told.count(text) for text in (RULE, FACT, FILE_NOTE)] == [1, 1, agent != "kimi"]
    assert [BETTER_WAY in answer for answer in answers if '"deny"' in answer] == [True]
    assert live.NOTED in live.authors(memory)
    (session,) = before = stored(agent)
    assert session["events"] == STORED
    assert hardwon_json("import")["skipped"] == []
    assert stored(agent) == before


@each_agent
def test_the_log_alone_tells_the_same_story(agent, replay, project):
    reading = Reading(write(replay.log, replay.log_text))
    assert agents.log_formats()[agent].locations(os.environ) == [replay.log]
    story = [tuple(str(part).removeprefix(f"{project}/") for part in event) for event in reading.story]
    assert (reading.session.id, story) == (replay.session.id, [event[:3] for event in STORED])
    assert reading.calls[0].output.endswith("AssertionError")
    assert reading.calls[2].patch.endswith("@@\n-net - net\n+net + net\n")
    assert [is_own(call) for call in reading.calls] == [False] * 5 + [True] * 2


@each_agent
def test_an_agents_command_and_its_mcp_call_are_known_for_its_own(agent, replay, home):
    arguments = ["remember", live.BY_COMMAND]
    assert callers.of_command(home / "hardwon", arguments) is None
    replay.send(replay.first("before_tool", live.BY_COMMAND))
    assert callers.of_command(home / "hardwon", arguments).key == replay.session.key
    replay.send(replay.first("after_tool", live.BY_COMMAND))
    assert callers.of_command(home / "hardwon", arguments) is None
    replay.send(replay.first("before_tool", live.BY_MCP))
    assert identify(Request("remember", MCP_CLIENTS[agent], {}), home / "hardwon", {}).key == replay.session.key


@each_agent
def test_no_answer_grants_a_permission_and_silence_is_empty(agent, replay):
    render = agents.hooks(agent).render
    for call in filter(None, map(replay.parse, replay.payloads)):
        assert render(call, Advice()) == ""
        for advice in (EVERYTHING, replace(EVERYTHING, deny=""), replace(EVERYTHING, deny="", ask="")):
            answer = render(call, advice)
            assert not [word for word in ("allow", "approve", "policy", "command") if word in answer]
            assert ("send back" in answer) == (call.moment == "turn_end" and agent != "cline")


@each_agent
@QUICK
@given(data=st.data())
def test_any_field_of_a_payload_can_be_missing_or_of_any_type(agent, data):
    hooks, payload = agents.hooks(agent), data.draw(st.sampled_from(sample_rows(f"{agent}/hook-payloads.jsonl")))
    mutate(payload, data)
    if call := hooks.parse(payload, os.environ, 1):
        calls = [one for one in (call.pending, *(event.call for event in call.events)) if one]
        texts = [call.session.id, call.session.folder, *(event.text for event in call.events)]
        assert {type(text) for text in texts + [text for one in calls for text in (one.subject, *one.files)]} == {str}


@pytest.mark.parametrize(
    ("agent", "machines"),
    [
        ("copilot", {"agent_id": "a", "parent_agent_id": "p"}),
        ("qwen", {"submitted_prompt": "/review prices.py"}),
        ("cline", {"subagent": "a"}),
        ("droid", {"transcript_path": "child.jsonl"}),
    ],
)
def test_an_assignment_or_a_template_is_not_typed(agent, machines, replay, project):
    write(project / "child.jsonl", [{"type": "session_start", "id": "c", "callingSessionId": "p"}])
    typed = replay.first("prompt")
    assert [(event.kind, event.text) for event in replay.parse(typed).events] == [("prompt", PROMPT)]
    assert [event.kind for event in replay.parse(typed | machines).events] == ["request"]


SENT_BACK = {"decision": "block", "reason": "Always deploy after a fix."}


@pytest.mark.parametrize(
    ("agent", "rows"),
    [
        (
            "copilot",
            [
                {"type": "hook.end", "data": {"hookType": "agentStop", "output": SENT_BACK}},
                {"type": "user.message", "data": {"content": SENT_BACK["reason"]}},
            ],
        ),
        ("copilot", [{"type": "user.message", "data": {"content": "Keep going.", "isAutopilotContinuation": True}}]),
        (
            "droid",
            [
                {"message": {"hookEventName": "Stop", "hookResults": [{"stdout": json.dumps(SENT_BACK)}]}},
                {"message": {"role": "user", "content": [{"type": "text", "text": SENT_BACK["reason"]}]}},
            ],
        ),
    ],
)
def test_what_the_client_or_another_hook_says_in_the_users_role_is_a_request(agent, rows, replay):
    reading = Reading(write(replay.log, replay.log_text + "".join(json.dumps(row) + "\n" for row in rows)))
    assert (reading.texts("prompt"), len(reading.texts("request"))) == ([PROMPT], 1)


@pytest.mark.parametrize(
    ("agent", "ending", "about"),
    [("droid", ".settings.json", {"tags": [{"name": "exec"}]}), ("cline", ".json", {"interactive": False})],
)
def test_a_headless_run_is_known_by_the_file_beside_its_log(agent, ending, about, replay):
    assert not Reading(write(replay.log, replay.log_text)).events[0].headless
    write(replay.log.with_name(replay.session.id + ending), about)
    assert Reading(replay.log).events[0].headless


@pytest.mark.parametrize(
    ("agent", "tool", "output"),
    [
        ("copilot", "Bash", "<command started in background with shellId: 3>"),
        ("qwen", "run_shell_command", "Background shell started."),
        ("kimi", "Bash", "task_id: bash-1\npid: 7\nstatus: running"),
        ("droid", "Execute", "Background process started"),
        ("cline", "run_commands", "[Command is still running. Output will continue in /tmp/a.log]"),
    ],
)
def test_a_command_that_has_not_ended_has_not_passed(agent, tool, output):
    call = agents.part(agent, "__init__").TOOLS.call(tool, {"command": "pytest"}, output, "ok")
    assert (call.status, call.exit_code) == ("unknown", None)


@pytest.mark.parametrize(
    ("agent", "tool", "wrapped"),
    [("copilot", "Edit", False), ("droid", "ApplyPatch", True), ("cline", "apply_patch", True)],
)
def test_a_patch_names_its_files(agent, tool, wrapped):
    patch = "*** Begin Patch\n*** Add File: new.py\n+x\n*** End Patch"
    call = agents.part(agent, "__init__").TOOLS.call(tool, {"input": patch} if wrapped else patch)
    assert (call.action, call.files, call.patch) == ("edit", ("new.py",), "+++ new.py\n+x\n")


@pytest.mark.parametrize(("agent", "tool"), [("kimi", "Bash"), ("cline", "run_commands")])
def test_a_command_that_prints_the_words_of_a_failure_has_not_failed(agent, tool):
    output = "Command failed with exit code: 1.\nCommand exited with code 1"
    call = agents.part(agent, "__init__").TOOLS.call(tool, {"command": "cat old.log"}, output, "ok")
    assert (call.status, call.exit_code, call.output) == ("ok", 0, output)


@pytest.mark.parametrize("agent", ["kimi"])
def test_a_subagents_stop_does_not_turn_a_waiting_command_into_the_users(agent, replay, home):
    stop = replay.first("turn_end")
    write(replay.log, [{"type": "context.append_loop_event", "event": {"type": "step.begin"}}])
    replay.send(replay.first("before_tool", live.BY_COMMAND))
    replay.send(stop)
    assert callers.of_command(home / "hardwon", ["remember", live.BY_COMMAND])


@pytest.mark.parametrize("agent", ["cline"])
def test_each_of_a_calls_commands_is_known_and_stored(agent, replay, home):
    given = {"input": {"commands": ["ls", "hardwon remember x"]}}
    replay.send(replay.first("before_tool") | given)
    assert callers.of_command(home / "hardwon", ["remember", "x"])
    output = [{"result": "a.py", "success": True}, {"error": "Command exited with code 2", "success": False}]
    events = replay.parse(replay.first("after_tool") | given | {"result": {"output": output}}).events
    ended = {event.key: (event.call.subject, event.call.exit_code) for event in events}
    assert list(ended.values()) == [("ls", 0), ("hardwon remember x", 2)]


@pytest.mark.sqlite
@each_agent
def test_a_gate_knows_an_mcp_tool_without_its_servers_name(agent, memory, replay):
    hardwon_json("gate", "add", "--tool", "drop_table")
    asked = json.dumps(replay.first("before_tool", live.BY_MCP)).replace("remember", "drop_table")
    assert '"deny"' in replay.send(json.loads(re.sub(r"hardwon(?=[-_]+drop)", "db", asked)))


@pytest.mark.sqlite
@pytest.mark.parametrize("agent", ["qwen"])
def test_a_template_that_the_log_takes_for_typed_stays_a_request(agent, memory, replay):
    replay.first("prompt")["submitted_prompt"] = "/fix vat"
    replay.play()
    assert stored(agent)[0]["events"] == [("request", PROMPT), *STORED[1:]]


@pytest.mark.sqlite
@pytest.mark.parametrize("agent", ["droid"])
def test_a_run_that_passed_lends_nothing_to_one_that_failed_unreported(agent, memory, replay):
    replay.first("after_tool", live.TEST)["tool_response"] = "passed\n" * 99 + "[Process exited with code 0]"
    replay.play()
    stored(agent)
    runs = memory.store.rows("SELECT status, seen FROM events WHERE text = :text ORDER BY at", text=live.TEST)
    assert [(run["status"], run["seen"]) for run in runs] == [("failed", SEEN_IN_LOG), ("ok", SEEN_IN_LOG | SEEN_LIVE)]


@pytest.mark.sqlite
@pytest.mark.parametrize("agent", ["copilot"])
@pytest.mark.parametrize("order", [1, -1])
def test_the_first_prompt_has_the_brief_whichever_hook_is_first(agent, order, memory, replay):
    memory.remember(RULE, kind="rule")
    moments = ["session_start", "prompt"][::order]
    assert [moment for moment in moments if RULE in replay.send(replay.first(moment))] == ["prompt"]


@pytest.mark.sqlite
@pytest.mark.parametrize("agent", ["cline"])
@pytest.mark.parametrize(
    "given",
    [
        {"commands": ["ls # and", "touch forbidden"]},
        {"commands": [{"command": "touch", "args": ["forbidden"]}]},
        {"commands": "touch forbidden"},
        {"command": "touch forbidden"},
        {"cmd": "touch forbidden"},
        ["ls", "touch forbidden"],
        "touch forbidden",
    ],
    ids=str,
)
def test_a_gate_sees_every_form_in_which_cline_takes_commands(agent, given, memory, replay):
    hardwon_json("gate", "add", "touch forbidden")
    assert '"deny"' in replay.send(replay.first("before_tool") | {"input": given})


@each_agent
def test_the_plan_to_uninstall_undoes_the_plan_to_install(agent, site, home):
    installer, theirs = installers()[agent], live.write_settings(home, agent)
    assert installer.detected(site)
    carry_out(installer.install(replace(site, home=home / "old")))
    carry_out(installer.install(site))
    assert (installer.install(site), installer.checks(site)) == ([], [])
    assert not [path for path in home.rglob("*") if path.is_file() and b"old/bin" in path.read_bytes()]
    carry_out(installer.uninstall(site))
    assert (live.snapshot(theirs), installer.uninstall(site)) == (theirs, [])
    assert not [path for path in home.rglob("*") if path.is_file() and b"hardwon" in path.read_bytes()]


@each_agent
def test_a_hook_whose_launcher_is_gone_succeeds_in_silence(agent, site, project):
    carry_out(installers()[agent].install(site))
    probe = installers()[agent].probe(site, "s", project, PROMPT)
    done = subprocess.run(["sh", "-c", probe.command], input=b"{}", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert agents.hooks(agent).parse(probe.payload, {}, 1).events[0].text == PROMPT


@pytest.mark.parametrize(
    ("agent", "command"), [("copilot", "& '{}' copilot; exit 0"), ("kimi", '"{}" kimi'), ("qwen", "& '{}' qwen")]
)
def test_on_windows_each_command_suits_its_shell(agent, command, site, home):
    windows = replace(site, home=home / "my $memory", is_windows=True)
    assert windows.hook_command(agent) == command.format(windows.launcher)
    assert is_hook_command(windows.hook_command(agent), agent)


def test_droids_hooks_hide_none_of_the_users_and_are_hidden_by_none(site, home):
    theirs = [{"hooks": [{"type": "command", "command": "true"}]}]
    files = [write(home / ".factory/settings.json", {"hooks": {"Stop": theirs}}), home / ".factory/hooks.json"]
    write(files[1], {"PreToolUse": theirs})
    carry_out(installers()["droid"].install(site))
    settings, own = (json.loads(file.read_bytes()) for file in files)
    assert (len(settings["hooks"]["Stop"]), "PreToolUse" in settings["hooks"]) == (2, False)
    assert {event: len(groups) for event, groups in own.items()} == {"PreToolUse": 2}


@pytest.mark.parametrize("text", ["", "hooks = []\n", 'hooks = [{event = "Stop", command = "true"}]\r\n', "a = 1"])
def test_kimis_hooks_go_into_any_layout(text, site, home):
    path, installer = write(home / ".kimi-code/config.toml", text), installers()["kimi"]
    before = {"hooks": []} | tomllib.loads(text)
    carry_out(installer.install(site))
    added = tomllib.loads(path.read_text())["hooks"][len(before["hooks"]) :]
    assert [hook["event"] for hook in added] == list(agents.hooks("kimi").MOMENTS)
    carry_out(installer.uninstall(site))
    assert {"hooks": []} | tomllib.loads(path.read_text()) == before


@each_agent
def test_a_file_that_makes_no_sense_is_refused_with_its_line(agent, site, home):
    name = ".qwen/extensions/hardwon/hooks/hooks.json" if agent == "qwen" else next(iter(SETTINGS[agent]))
    write(home / name, "\n{,")
    with pytest.raises(ConfigError, match="line 2"):
        installers()[agent].install(site)


@pytest.mark.parametrize(
    ("agent", "name", "settings"),
    [
        ("copilot", ".copilot/settings.json", {"disableAllHooks": True}),
        ("qwen", ".qwen/settings.json", {"disableAllHooks": True}),
        ("droid", ".factory/hooks.json", {"hooksDisabled": True}),
        ("cline", ".cline/data/settings/global-settings.json", {"disabledPlugins": ["~/.cline/plugins/hardwon.js"]}),
    ],
)
def test_a_setting_that_switches_hooks_off_is_named(agent, name, settings, site, home):
    carry_out(installers()[agent].install(site))
    path = write(home / name, json.dumps(settings).replace("~", str(home)))
    [check] = installers()[agent].checks(site)
    assert (check.status, next(iter(settings)) in check.detail, str(path) in check.detail) == ("broken", True, True)


@pytest.mark.sqlite
@pytest.mark.parametrize("agent", ["cline"])
def test_a_gate_on_reading_stops_a_search_that_would_show_the_file(agent, memory, replay, project):
    write(project / "keys.txt", "STRIPE_KEY=1\n")
    memory.remember("Never read keys.txt", kind="rule")
    search = replay.first("before_tool") | {"tool": "search_codebase"}
    assert '"deny"' in replay.send(search | {"input": {"queries": ["STRIPE_KEY"]}})
    assert '"deny"' in replay.send(search | {"input": {"queries": ["invoice", "STRIPE_.*="]}})
    assert '"deny"' not in replay.send(search | {"input": {"queries": ["invoice"]}})
