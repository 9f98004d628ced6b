"""What each host does with our hooks, beyond the first brief."""

import json
import shutil

import pytest

from hardwon.core.config import find_home
from tests.rig import clients, isolation
from tests.support.commands import hardwon, hardwon_json

RULE = "Run the migrations with make migrate, never by hand."
RUN = {"claude-code": clients.claude_code, "codex": clients.codex}
each_agent = pytest.mark.parametrize("agent", RUN)


def trust_as_doctor_sees_it():
    return next(check["status"] for check in hardwon_json("doctor")["checks"] if check["name"] == "Codex: trust")


def test_only_the_user_trusts_codex_hooks_and_their_own_stay_trusted(home):
    hardwon("setup", "--yes", "--agent", "codex")
    assert {hook["trustStatus"] for hook in clients.codex_hooks()} == {"untrusted"}
    assert trust_as_doctor_sees_it() == "warning"

    file = home / ".codex/hooks.json"
    settings = json.loads(file.read_text())
    settings["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": "echo mine"}]})
    settings["hooks"]["PreToolUse"][0]["matcher"] = "Bash"
    file.write_text(json.dumps(settings))
    clients.trust_codex_hooks()
    hardwon("setup", "--yes")
    assert {hook["trustStatus"] for hook in clients.codex_hooks()} == {"trusted"}
    assert trust_as_doctor_sees_it() == "ok"

    settings["hooks"]["SessionStart"][0]["hooks"][0]["timeout"] += 1
    file.write_text(json.dumps(settings))
    assert trust_as_doctor_sees_it() == "warning"

    hardwon("uninstall", "--yes")
    assert [(hook["command"], hook["trustStatus"]) for hook in clients.codex_hooks()] == [("echo mine", "trusted")]


@pytest.mark.full
@each_agent
def test_the_brief_comes_again_after_compaction(set_up, shop, agent):
    set_up(agent)
    hardwon("remember", RULE, "--kind", "rule")
    full = clients.CODEX_FULL if agent == "codex" else clients.CLAUDE_CODE_FULL
    run = RUN[agent](shop, "Look around", [{"shell": "ls"}, {"shell": "pwd", "tokens": full}, {"shell": "true"}])
    purposes = [request["purpose"] for request in run.requests]
    assert "main" in purposes[purposes.index("compact") :]
    assert RULE in run.sent(index=-1)


@pytest.mark.full
@each_agent
def test_a_subagent_gets_the_standing_rules(set_up, shop, agent):
    set_up(agent)
    hardwon("remember", RULE, "--kind", "rule")
    if agent == "codex":
        task = {"task_name": "look", "message": "List the files", "fork_turns": "none"}
        calls = [("spawn_agent", task), ("wait_agent", {})]
        steps = [{"tool": tool, "namespace": "collaboration", "input": arguments} for tool, arguments in calls]
    else:
        steps = [{"tool": "Agent", "input": {"description": "look", "prompt": "List the files"}}]
    assert RULE in RUN[agent](shop, "Delegate this", steps).sent("subagent")


@pytest.mark.full
@pytest.mark.parametrize(("agent", "options"), [("claude-code", {}), ("codex", {}), ("codex", {"model": "gpt-5.5"})])
def test_what_is_seen_live_and_in_the_log_is_stored_once(database, set_up, shop, agent, options):
    set_up(agent)
    steps = [{"shell": "python -B test_prices.py"}, {"shell": "ls"}, {"write": "NOTES.md", "content": "VAT\n"}]
    RUN[agent](shop, "Why does the test fail?", steps, **options)
    live = hardwon_json("stats")
    assert (live["sessions"], live["prompts"], live["tool_calls"]) == (1, 1, 3)
    imported = hardwon_json("import")
    assert (imported["sessions"], imported["prompts"], imported["tool_calls"]) == (0, 0, 0)


@pytest.mark.full
@each_agent
@pytest.mark.parametrize("damage", ["all deleted", "store and settings corrupt"])
def test_a_broken_install_does_not_stop_the_agent(set_up, shop, agent, damage):
    set_up(agent)
    if damage == "all deleted":
        shutil.rmtree(find_home())
    else:
        for file in filter(lambda path: path.is_file(), find_home().iterdir()):
            file.write_bytes(b"\x00garbage" * 1000)
    run = RUN[agent](shop, "Leave a mark", [{"shell": "echo $((6 * 7))marks | tee mark"}, {"text": "Left it."}])
    assert (shop / "mark").read_text() == "42marks\n"
    assert "42marks" in run.sent(index=-1)
    assert "Left it." in run.output


@pytest.mark.full
@each_agent
def test_a_headless_runs_task_is_a_prompt_until_a_job_repeats_it(set_up, shop, agent):
    set_up(agent)
    RUN[agent](shop, RULE, typed=False)
    RUN[agent](shop, RULE, typed=False)
    assert [one["prompts"] for one in hardwon_json("sessions")["sessions"]] == [1, 1]
    hardwon("uninstall", "--yes")
    RUN[agent](shop, RULE, typed=False)  # which is seen only in its log
    assert hardwon_json("import")["sessions"] == 1
    assert [(one["title"], one["prompts"]) for one in hardwon_json("sessions")["sessions"]] == [(RULE, 0)] * 3


@pytest.mark.full
def test_an_agent_that_an_agents_script_starts_has_no_prompt(set_up, shop):
    set_up("claude-code")
    (shop / "review.sh").write_text(f"{isolation.program('claude')} -p '{RULE}' </dev/null\n")
    clients.claude_code(shop, "Get a review", [{"shell": "sh review.sh"}], typed=False)
    assert {one["title"]: one["prompts"] for one in hardwon_json("sessions")["sessions"]} == {
        "Get a review": 1,
        RULE: 0,
    }


@pytest.mark.full
def test_a_command_that_codex_polls_is_one_run(set_up, shop):
    set_up("codex")
    slow = {"tool": "exec_command", "input": {"cmd": "echo one; sleep 3; echo two; exit 3", "yield_time_ms": 250}}
    clients.codex(shop, "Build it", [slow, {"poll": 9000}], model="gpt-5.5")
    hardwon("import")
    (session,) = hardwon_json("sessions")["sessions"]
    calls = [event for event in hardwon_json("show", session["session"])["events"] if event["kind"] == "tool"]
    assert [(call["exit_code"], hardwon_json("show", call["id"])["output"].split()) for call in calls] == [
        (3, ["one", "two"])
    ]
