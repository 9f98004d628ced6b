"""Claude Code waits for Python before a read only while something heeds reads."""

import json
import os
import subprocess

import pytest

from hardwon.agents.claude_code import install
from hardwon.agents.installer import BEFORE_READ, InstallTarget
from hardwon.core.config import find_home
from hardwon.core.home import Home
from hardwon.setup import launcher
from tests.support.commands import hook

pytestmark = pytest.mark.sqlite


@pytest.fixture
def asks(memory, project, home):
    """Whether the launcher starts the client before a read."""
    (home / "client.py").write_text("def main(): print('asked')")
    (home / "launcher").write_bytes(launcher.script(find_home(), client=home / "client.py"))
    memory.remember("Never force-push", kind="rule", project=project)

    def asks(folder=project):
        command, variables = ["sh", home / "launcher", "claude-code", BEFORE_READ], {"CLAUDE_PROJECT_DIR": str(folder)}
        done = subprocess.run(command, input=b"{}", capture_output=True, env=os.environ | variables, check=True)
        assert (done.stdout, done.stderr) in ((b"asked\n", b""), (b"{}\n", b""))
        return done.stdout == b"asked\n"

    assert not asks()
    return asks


def test_a_gate_on_reading_is_asked_while_it_is_armed(memory, project, asks):
    rule = memory.remember("Never read .env", kind="rule", project=project)
    assert asks()
    memory.archive(rule.id)
    assert not asks()


def test_a_sessions_own_gate_on_reading_is_asked_until_the_session_ends(project, asks):
    session, typed = {"session_id": "one", "cwd": str(project)}, "In this session, never read secrets.txt"
    hook("claude-code", session | {"hook_event_name": "UserPromptSubmit", "prompt": typed})
    assert asks()
    hook("claude-code", session | {"hook_event_name": "SessionEnd"})
    assert not asks()
    hook("claude-code", session | {"hook_event_name": "SessionStart", "source": "resume"})
    assert asks()


def test_it_asks_when_in_doubt(project, asks):
    assert asks(project.parent)
    snapshot = Home(find_home()).snapshots / "gates.json"
    snapshot.write_text(json.dumps({"gates": []}))  # as the last release wrote it
    assert asks()
    snapshot.unlink()
    assert asks()


@pytest.mark.parametrize("matcher", [None, "Bash|Edit"])
def test_hooks_from_an_earlier_setup_are_split_unless_the_user_chose_their_tools(home, matcher):
    site, file = InstallTarget(os.environ, find_home()), home / ".claude/settings.json"
    old = {"hooks": [{"type": "command", "command": site.hook_command("claude-code"), "timeout": 20}]}
    old |= {"matcher": matcher} if matcher else {}
    file.parent.mkdir()
    file.write_text(json.dumps({"hooks": {"PreToolUse": [old, old]}}))
    file.write_bytes(install.install(site)[0].after)
    first, *rest = json.loads(file.read_bytes())["hooks"]["PreToolUse"]
    assert first == old | {"matcher": matcher or "^(?!(Read|Grep|Glob)$)"}
    assert [one["matcher"] for one in rest] == ([] if matcher else ["Read|Grep|Glob"])
    assert file not in [edit.path for edit in install.install(site)]
    assert b"hardwon-hook" not in (install.uninstall(site)[0].after or b"")
