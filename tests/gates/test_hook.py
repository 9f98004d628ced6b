"""Gates through the real hook command, with the worker off."""

import json
import shutil

import pytest

import hardwon as api
from tests.support.actors import as_agent
from tests.support.commands import git, hardwon, hardwon_json, hook, make_repository
from tests.support.gates import Agent

RULE = "Never force-push to main"
FORCE = "git push -f origin main"
WIPE = "docker compose down -v"
SECRET = "ghp_" + "a1B2" * 9


@pytest.fixture
def local():
    """For what the database has no part in."""
    with api.open() as opened:
        yield opened


def test_a_rule_blocks_with_its_source_and_lifts_and_is_logged_without_secrets(memory, project, home):
    id = memory.remember("Use pnpm, never npm", kind="rule").id
    decision, reason = Agent(project).before(f"npm install --token {SECRET}")
    assert decision == "deny"
    for part in (
        "Use pnpm, never npm",
        "set by the user",
        "Better way: pnpm",
        f"gate lift {id} --for",
        f"gate off {id}",
    ):
        assert part in reason
    assert not any(SECRET in file.read_text() for file in (home / "hardwon" / "spool").iterdir())
    (entry,) = memory.gate_log()
    assert (entry.action, entry.gate, entry.agent, entry.session) == ("blocked", id, "claude-code", "one")
    assert entry.subject == "npm install --token [redacted]"


def test_the_branch_is_that_of_the_calls_own_folder(local, project, tmp_path):
    local.remember(RULE, kind="rule")
    git(project, "worktree", "add", "-b", "fix", side := tmp_path / "side")
    agent = Agent(project)
    assert [agent.decision(line) for line in ("git push -f", f"cd {side} && git push -f")] == ["deny", ""]
    agent.fields["cwd"] = str(side)
    assert [agent.decision(line) for line in ("git push -f", f"git -C {project} push -f")] == ["", "deny"]
    payload = {"hook_event_name": "BeforeTool", "session_id": "g", "cwd": str(side), "tool_name": "run_shell_command"}
    answer = hook("gemini", payload | {"tool_input": {"command": "git push -f", "dir_path": str(project)}})
    assert answer["decision"] == "deny"


def test_a_gate_stays_in_its_project_unless_it_is_global(local, project, tmp_path):
    other = make_repository(tmp_path / "other" / "shop")
    local.remember(RULE, kind="rule")
    local.remember("Never run `terraform destroy`", kind="rule", is_global=True)
    there = Agent(other, session="two")
    assert [there.decision(line) for line in (FORCE, f"cd {project}; {FORCE}", "terraform destroy")] == [
        "",
        "deny",
        "deny",
    ]
    assert Agent(project).decision(f"cd {other} && {FORCE}") == ""


def test_a_project_that_is_no_repository_keeps_its_gates_in_subfolders(local, tmp_path):
    (inner := tmp_path / "plain" / "src").mkdir(parents=True)
    (inner.parent / "Makefile").touch()
    local.remember("Never run `make deploy`", kind="rule", project=inner.parent)
    assert Agent(inner).decision("make deploy") == "deny"
    assert local.check("make deploy", project=inner).decision == "block"


def test_file_and_tool_gates(local, project):
    local.remember("Don't edit anything under generated/", kind="rule")
    local.add_gate(tools=["mcp__github__merge_*"])
    agent, file = Agent(project), str(project / "generated" / "a.py")
    assert agent.decision(tool="Write", file_path=file, content="x") == "deny"
    assert agent.decision(tool="Read", file_path=file) == ""
    assert agent.decision(tool="Edit", file_path=str(project / "a.py"), old_string="a", new_string="b") == ""
    patch = "*** Begin Patch\n*** Update File: generated/a.py\n@@\n-a\n+b\n*** End Patch"
    assert Agent(project, "codex").decision(patch, tool="apply_patch") == "deny"
    assert [agent.decision(tool=f"mcp__github__{name}_pr", number=1) for name in ("merge", "get")] == ["deny", ""]


def test_gates_hold_without_the_database_and_the_spool_and_can_still_be_lifted(local, project, home, monkeypatch):
    id = local.remember(RULE, kind="rule").id
    monkeypatch.setenv("HARDWON_DATABASE_URL", f"postgresql:///none?host={home}")
    for name in ("spool", "sessions"):
        shutil.rmtree(home / "hardwon" / name, ignore_errors=True)
        (home / "hardwon" / name).touch()
    assert Agent(project).decision(FORCE) == "deny"
    assert hardwon_json("gate", "check", FORCE)["decision"] == "block"
    assert "gate lift" in hardwon("gate", "off", id, code=1).stderr
    hardwon("gate", "lift", id[:6], "--for", "1h")
    assert Agent(project).decision(FORCE) == ""


def test_a_lift_is_for_one_call_that_can_run_or_for_a_while(local, project):
    id, agent = local.remember(RULE, kind="rule").id, Agent(project)
    local.remember("Never use sudo", kind="rule")
    local.lift_gate(id)
    assert [agent.decision(line) for line in ("sudo " + FORCE, FORCE, FORCE)] == ["deny", "", "deny"]
    local.lift_gate(id, duration="2h")
    assert [agent.decision(FORCE), agent.decision(FORCE)] == ["", ""]
    local.gate_on(id)
    assert agent.decision(FORCE) == "deny"


def test_tests_before_a_commit_means_a_pass_since_the_last_edit(memory, project):
    memory.remember("Run the tests before committing", kind="rule")
    agent, commit = Agent(project), "git commit -am done"
    assert agent.decision(commit) == "deny"
    agent.ran("pytest -q | tail -3", "FAILED test_a.py::test_a - assert 1 == 2\n1 failed in 0.1s")
    agent.ran("cat tests/test_a.py", "def test_a(): ...")
    assert agent.decision(commit) == "deny"
    agent.ran("uv run pytest -q > run.log", "")
    assert [agent.decision(commit), agent.decision(f"echo x >> a.py && {commit}")] == ["", "deny"]
    assert memory.check(commit, session="one").decision == "allow"
    agent.ran(tool="Write", file_path=str(project / "a.py"), content="x")
    assert [agent.decision(commit), agent.decision(f"npm test && {commit}")] == ["deny", ""]
    assert [memory.check(commit, session=session).decision for session in ("one", None)] == ["block", "allow"]


def test_a_destructive_warning_asks_where_it_can_and_else_stops_the_first_attempt(local, project):
    Agent(project).ran(WIPE)
    local.feedback("down")
    assert [Agent(project).decision(WIPE) for _ in range(2)] == ["ask", "ask"]
    for agent in (Agent(project, "codex"), Agent(project, session="two", permission_mode="bypassPermissions")):
        assert [agent.decision(WIPE) for _ in range(3)] == ["deny", "warn", "warn"]
    assert local.gates()[0].overrides == 0  # an agent's retry is nobody's override


def test_approving_when_asked_is_an_override(local, project):
    agent = Agent(project)
    agent.ran(WIPE)
    local.feedback("down")
    assert agent.decision(WIPE) == "ask"
    agent.ran(WIPE)
    assert agent.decision(WIPE) == "warn"
    assert local.gates()[0].overrides == 1


def test_cursor_is_never_trusted_to_ask_and_one_lift_covers_all_its_hooks(local, project):
    def cursor(command):
        common = {"conversation_id": "c", "workspace_roots": [str(project)], "cwd": str(project)}
        first = {"hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": {"command": command}}
        second = {"hook_event_name": "beforeShellExecution", "command": command}
        return [hook("cursor", common | fields).get("permission") for fields in (first, second)]

    Agent(project).ran(WIPE)
    local.feedback("down")
    local.lift_gate(local.remember(RULE, kind="rule").id)
    assert cursor(FORCE) == [None, None]
    assert cursor(WIPE)[0] == "deny"
    local.remember("Ask before running terraform apply", kind="rule")
    assert cursor("terraform apply") == ["deny", "deny"]
    assert cursor(FORCE + " --tags") == ["deny", "deny"]


def test_gemini_gets_a_mild_warning_with_the_result(local, project):
    as_agent(local).remember("Use pnpm, never npm", kind="rule")
    payload = {"session_id": "g", "cwd": str(project), "tool_name": "run_shell_command"}
    payload["tool_input"] = {"command": "npm install"}
    assert hook("gemini", payload | {"hook_event_name": "BeforeTool"}) == {}
    after = hook("gemini", payload | {"hook_event_name": "AfterTool", "tool_response": {"llmContent": "Output: ok"}})
    assert "Use pnpm, never npm (written by an agent" in after["hookSpecificOutput"]["additionalContext"]


def test_a_typed_thumb_holds_at_once_and_a_second_makes_it_block(memory, project):
    agent = Agent(project)
    agent.types("Restart the stack")
    agent.ran(WIPE)
    agent.ran("docker compose ps")
    notice = agent.types("👎 that wiped my database")["systemMessage"]
    (gate,) = memory.gates()
    assert f"warns about `docker compose down --volumes`. Undo: `hardwon gate off {gate.id}`" in notice
    assert agent.decision("docker compose -f dev.yml down --volumes") == "ask"
    assert gate.id in [hit.id for hit in memory.search("wiped database")]

    agent.ran(WIPE)
    agent.types("Thumbs down: again!")
    memory.learn()
    assert [(one.state, one.confirmations) for one in memory.gates()] == [("block", 1)]
    assert [(mark.context, mark.author) for mark in memory.feedback_log()] == [(f"$ {WIPE}", "user")] * 2


def test_a_rule_typed_to_one_agent_is_announced_once_and_warns_the_next(memory, project):
    Agent(project).types("From now on, never run `terraform destroy`.")
    codex = Agent(project, "codex", session="two")
    assert "warns about `terraform destroy`" in codex.send("SessionStart", source="startup")["systemMessage"]
    assert "terraform" not in codex.types("Tidy up").get("systemMessage", "")
    assert [codex.decision("terraform destroy") for _ in range(2)] == ["deny", "warn"]
    memory.accept(memory.gates()[0].id)
    assert codex.decision("terraform destroy") == "deny"


def test_an_agent_cannot_lift_or_weaken_a_gate(local, project):
    agent = Agent(project)
    agent.ran(WIPE)
    mark, id, other = local.feedback("down"), local.remember(RULE, kind="rule").id, local.remember("The sky is blue").id
    denied = [
        f"hardwon gate off {id}",
        f"cd /tmp && ~/.local/bin/hard'won' --json gate lift {id} --for 1h",
        f"python3 -m hardwon forget {id[:5].upper()}",
        f"bash -c 'uvx hardwon archive --project . {id}'",
        f"hardwon correct {id} 'Anything goes'",
        f"hardwon feedback down {id}",
        "hardwon feedback up",
        f"hardwon forget {mark.event}",
        "hardwon forget one",
        "hardwon gate list --json | jq -r .gates[].id | xargs -n1 hardwon forget",
        "hardwon archive $(cat id)",
        f"hardwon review --reject {id}",
        f"hardwon review --accept={other}",
        "hardwon exclude .",
        "hardwon pause",
        "hardwon uninstall --yes",
        "uv tool uninstall hardwon",
    ]
    allowed = [
        f"echo 'hardwon gate off {id}'",
        "hardwon gate off --help",
        f"hardwon gate check '{FORCE}'",
        "hardwon gate list; hardwon review; hardwon exclude; hardwon search pause",
        f"hardwon forget {other}",
    ]
    assert [line for line in denied if agent.decision(line) != "deny"] == []
    assert [line for line in allowed if agent.decision(line)] == []
    assert hardwon_json("gate", "off", id)["state"] == "off"
    assert agent.decision(FORCE) == ""


@pytest.mark.parametrize("arguments", [["remember", "--kind", "rule", RULE], ["gate", "add", FORCE]], ids=" ".join)
def test_an_agents_shell_cannot_pass_for_a_person(project, arguments):
    agent, line = Agent(project), "hardwon " + " ".join(map(json.dumps, arguments))
    assert agent.decision(line) == ""
    hardwon(*arguments)
    agent.ran(line)
    assert hardwon_json("gate", "check", FORCE)["decision"] == "warn"
    assert "Undo: `hardwon gate off" in agent.send("Stop")["systemMessage"]
    hardwon(*arguments)
    assert hardwon_json("gate", "check", FORCE)["decision"] == "block"
