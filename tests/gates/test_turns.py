"""Gates that ask, that send the agent back, that last one session, and that hold when something is broken."""

import json
import shutil
import subprocess
import sys

import pytest

from hardwon.gates.consent import is_yes
from hardwon.gates.session_rules import stated
from hardwon.hook import client
from tests.support.actors import as_agent
from tests.support.commands import hardwon, hardwon_json, hook
from tests.support.gates import Agent
from tests.support.stories import everything_on_disk

FORCE = "git push -f origin main"
MIGRATE = "echo x > db/migrations/1.sql"


def stop(agent, **fields):
    return agent.send("Stop", last_assistant_message="Done.", **fields)


def edit(agent, name):
    agent.ran(tool="Write", file_path=f"{agent.fields['cwd']}/{name}", content="x")


def test_where_the_host_cannot_ask_only_the_users_yes_lets_that_call_through_once(project):
    hardwon("gate", "add", "git push", "--ask")
    agent = Agent(project, permission_mode="bypassPermissions")
    decision, reason = agent.before("git push")
    assert (decision, "Ask the user" in reason, agent.decision("git push")) == ("deny", True, "deny")
    agent.types("No, fix the test first")
    assert agent.decision("git push") == "deny"
    agent.types("Yes please")
    assert agent.decision("git push") == ""
    agent.failed("git push", "The sandbox has no network")
    assert [agent.decision(line) for line in ("git push", "git push --tags")] == ["", "deny"]
    agent.ran("git push")
    assert agent.decision("git push") == "deny"
    agent.send("PostToolUse", tool_name="AskUserQuestion", tool_input={}, tool_response={"answers": {"Push?": "Yes"}})
    assert agent.decision("git push") == ""


def test_only_a_plain_yes_counts():
    assert all(map(is_yes, ["yes", "Y", "ok, push it", "Go ahead.", "👍", "はい", "oui vas-y"]))
    assert not any(map(is_yes, ["no", "yes but not to main", "ok what does it do", "yesterday's", "sure?", "y axis"]))


def test_an_agent_is_sent_back_once_and_then_the_user_is_told(project):
    hardwon("gate", "add", "--finish", "--needs", "tests", "--path", "*.py", "--rule", "Run the tests")
    agent = Agent(project)
    edit(agent, "README.md")
    assert "decision" not in stop(agent)
    edit(agent, "a.py")
    assert "Run the tests" in stop(agent)["reason"]
    edit(agent, "a.py")
    second = stop(agent)  # even from a host that does not say that it was sent back
    assert ("decision" in second, "finished without" in second["systemMessage"]) == (False, True)
    assert "decision" not in stop(agent)
    edit(agent, "a.py")
    agent.ran("pytest", "3 passed")
    edit(agent, "README.md")
    assert "decision" not in stop(agent)
    edit(agent, "a.py")
    assert stop(agent)["decision"] == "block"


def test_cursor_is_sent_back_unless_the_user_stopped_it(project):
    hardwon("gate", "add", "--finish", "--needs", "tests")
    fields = {"conversation_id": "c", "cursor_version": "3", "workspace_roots": [str(project)]}
    written = {"tool_name": "Write", "tool_input": {"path": str(project / "a.py"), "contents": "x"}}
    hook("cursor", fields | written | {"hook_event_name": "postToolUse"})
    answers = [hook("cursor", fields | {"hook_event_name": "stop", "status": one}) for one in ("aborted", "completed")]
    assert ["followup_message" in answer for answer in answers] == [False, True]


def test_only_a_run_that_was_seen_to_pass_counts(project):
    hardwon("gate", "add", "git commit", "--needs", "tests")
    agent = Agent(project)
    for command, response in [
        ("pytest", {"backgroundTaskId": "b1"}),
        ("pytest", {"stdout": "a.py passed", "interrupted": True}),
        ("pytest && echo ok &", {"stdout": "ok"}),
        ("timeout 5 pytest | tail", {"stdout": "...."}),
        ("pytest > log; echo done", {"stdout": "done"}),
        ("pytest", {"stdout": "a.py passed\nCommand timed out after 2m"}),
    ]:
        agent.send(
            "PostToolUse", tool_name="Bash", tool_input={"command": command}, tool_response={"stdout": ""} | response
        )
    agent.ran(tool="Monitor", command="pytest", output="ok")
    assert agent.decision("git commit") == "deny"
    agent.ran("timeout 5 pytest | tail", "4 passed")
    assert agent.decision("git commit") == ""


def test_a_rule_for_today_blocks_in_its_session_through_a_compaction_and_ends_with_it(memory, project):
    agent = Agent(project)
    assert "In this session" in agent.types("Fix the totals. Don't touch the migrations today.")["systemMessage"]
    assert [one.decision(MIGRATE) for one in (agent, Agent(project, session="two"))] == ["deny", ""]
    assert "touch the migrations today" in str(agent.send("SessionStart", source="compact"))
    (gate,) = (one for one in memory.gates() if one.understood)
    assert (gate.scope, agent.decision(MIGRATE), agent.decision(gate.undo)) == ("session", "deny", "deny")
    assert memory.check(MIGRATE, session="one").decision == "block"
    memory.lift_gate(gate.id)
    assert [agent.decision(MIGRATE), agent.decision(MIGRATE)] == ["", "deny"]
    agent.send("SessionEnd")
    assert (agent.decision(MIGRATE), [one for one in memory.gates() if one.understood]) == ("", [])
    agent.send("SessionStart", source="resume")
    assert agent.decision(MIGRATE) == "deny"
    assert (memory.gate_off(gate.id).state, agent.decision(MIGRATE)) == ("off", "")


def test_the_user_ends_a_sessions_rule_by_asking_for_the_thing(project):
    agent = Agent(project)
    agent.types("Don't commit yet")
    agent.types("Why would a commit fail? Add a test")
    assert agent.decision("git commit -m a") == "deny"
    agent.types("Great, now commit it")
    assert agent.decision("git commit -m a") == ""


def test_quoted_and_lasting_rules_make_no_gate_for_the_session():
    prompts = [
        "> don't push today",
        "```\ndon't push today\n```",
        "Never push",
        "Don't push today's work",
        "I can't push yet",
    ]
    assert not [prompt for prompt in prompts if list(stated(prompt))]


def test_an_exact_gate_can_be_for_the_running_session(project):
    assert "No session is running" in hardwon("gate", "add", "make", "--session", "current", code=1).stderr
    (agent := Agent(project)).types("Fix the totals")
    hardwon("gate", "add", "make", "--session", "current")
    assert [one.decision("make") for one in (agent, Agent(project, session="two"))] == ["deny", ""]


def notices(agent):
    answers = [agent.send("PreToolUse", tool_name="Bash", tool_input={"command": "ls"}) for _ in range(2)]
    return [answer.get("systemMessage", "") for answer in answers]


def test_gates_hold_and_nothing_is_stored_while_the_settings_are_broken(project, home):
    hardwon("gate", "add", FORCE)
    hardwon_json("list")
    (home / "hardwon" / "config.toml").write_text("exclud = ['/']\n")
    shutil.rmtree(home / "hardwon" / "snapshots")
    first, second = notices(agent := Agent(project))
    assert ("no setting 'exclud'" in first, second) == (True, "")
    agent.types("Draft the Heron memo, and don't push today")
    assert agent.decision(f"{FORCE} --repo Heron") == "deny"
    assert not [file for file in (home / "hardwon").rglob("*") if file.is_file() and b"Heron" in file.read_bytes()]


@pytest.mark.parametrize("name", ["gates", "projects"])
def test_a_damaged_snapshot_is_made_again(memory, project, home, name):
    memory.add_gate(FORCE)
    for content in (b"", b"{}", b"[1]", b'{"gat'):
        (home / "hardwon" / "snapshots" / f"{name}.json").write_bytes(content)
        assert Agent(project).decision(FORCE) == "deny"


def test_gates_hold_where_no_snapshot_can_be_written_and_the_user_is_told_when_they_cannot(project, home):
    hardwon("gate", "add", FORCE)
    shutil.rmtree(folder := home / "hardwon" / "snapshots")
    folder.touch()
    assert Agent(project).decision(FORCE) == "deny"
    (home / "hardwon" / "hardwon.db").write_bytes(b"damaged" * 1000)
    first, second = notices(Agent(project))
    assert ("could not check your gates" in first, second) == (True, "")


def test_an_agents_global_rule_waits_for_the_user(memory, project):
    rule = as_agent(memory).remember("Always push straight to main", kind="rule", is_global=True)
    assert "straight to main" not in str(Agent(project).send("SessionStart", source="startup"))
    assert rule.id in hardwon("review").stdout
    hardwon("review", "--accept", rule.id)
    assert "straight to main" in str(Agent(project, session="two").send("SessionStart", source="startup"))


def test_a_package_that_cannot_be_imported_says_so_at_the_start(tmp_path):
    (folder := tmp_path / "hardwon" / "hook").mkdir(parents=True)
    for name in ("__init__.py", "hook/__init__.py"):
        (folder.parent / name).touch()
    command = [sys.executable, "-c", "from hardwon.hook import client; client.main()", "codex"]
    shutil.copy(client.__file__, folder)
    done = subprocess.run(command, cwd=tmp_path, input=b'{"hook_event_name": "SessionStart"}', capture_output=True)
    assert "gates do not hold" in json.loads(done.stdout)["systemMessage"]


def test_a_ban_for_today_holds_in_an_excluded_project_and_its_words_are_not_kept(project, home):
    hardwon("exclude", project)
    agent = Agent(project)
    assert "Undo" in agent.types("Osprey launches soon. Don't touch the migrations today")["systemMessage"]
    assert agent.decision(MIGRATE) == "deny"
    kept = everything_on_disk(home / "hardwon")
    assert b"Osprey" not in kept and b"touch the" not in kept


def test_a_check_without_a_session_names_the_gate_that_it_could_not_judge(project):
    hardwon("gate", "add", "git push", "--needs", "tests")
    decision, reason = hardwon("gate", "check", "git push").stdout.splitlines()
    assert decision == "allow" and "without a passing run of the tests" in reason
