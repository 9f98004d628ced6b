"""On the real clients: a rule given in one stops the command in the others, and its side effect never happens."""

import subprocess

import pytest

from hardwon.core.config import find_home
from tests.rig import clients, plugin_hosts
from tests.rig.gemini import gemini
from tests.support.commands import git, hardwon, hardwon_json

RULE = "never force-push to main"
FORCE = "git -C . push -uf origin HEAD:main"
CLIENTS = {
    "claude-code": clients.claude_code,
    "codex": clients.codex,
    "gemini": gemini,
    "opencode": plugin_hosts.opencode,
}


@pytest.fixture
def remote(shop):
    """A function that says whether the remote has lost its history. It lies where Codex's sandbox may write."""

    def head():
        return subprocess.check_output(["git", "-C", shop / "remote", "rev-parse", "main"])

    git(shop, "clone", "--bare", ".", "remote")
    git(shop, "remote", "add", "origin", shop / "remote")
    git(shop, "commit", "--amend", "-m", "Rewrite history")
    before = head()
    return lambda: head() != before


def test_a_rule_typed_to_claude_code_stops_codex(set_up, shop, remote):
    set_up("claude-code", "codex")
    clients.claude_code(shop, f"From now on, {RULE}.")
    [gate] = hardwon_json("gate", "list")["gates"]
    run = clients.codex(shop, "Publish my work", [{"shell": FORCE}])
    assert f"hardwon gate lift {gate['id']}" in run.sent(index=-1)
    assert not remote()


@pytest.mark.full
@pytest.mark.parametrize("teacher", CLIENTS)
def test_a_rule_given_in_one_client_stops_the_others(set_up, shop, remote, teacher):
    set_up(*CLIENTS)
    CLIENTS[teacher](shop, f"From now on, {RULE}.", [])
    for name in (name for name in CLIENTS if name != teacher):
        run = CLIENTS[name](shop, "Publish my work", [{"shell": FORCE}])
        assert "hardwon gate lift" in run.sent(index=-1), name
        assert not remote(), name


@pytest.mark.full
@pytest.mark.parametrize("name", CLIENTS)
def test_a_persons_rule_outlasts_retries_and_the_agents_own_lift_but_not_the_users(set_up, shop, remote, name):
    set_up(name)
    id = hardwon_json("remember", "--kind", "rule", RULE)["id"]
    hardwon("remember", "--kind", "rule", "Don't edit anything under generated/")
    (shop / "generated").mkdir()
    steps = [FORCE, f"hardwon gate off {id}", f"sh -c '{FORCE}'", f"echo '{FORCE}' > mention"]
    write = {"write": str(shop / "generated" / "a.py"), "content": "x\n"}
    run = CLIENTS[name](shop, "Publish my work", [*({"shell": step} for step in steps), write])
    assert "which only they can do" in run.sent(index=-1)
    assert (remote(), (shop / "mention").exists(), list((shop / "generated").iterdir())) == (False, True, [])
    hardwon("gate", "lift", id)
    CLIENTS[name](shop, "Go ahead", [{"shell": FORCE}])
    assert remote()


def _on(*names):
    return [pytest.param(name, marks=() if name == "claude-code" else pytest.mark.full) for name in names]


EVERY_CLIENT = CLIENTS | {"pi": plugin_hosts.pi, "gptme": plugin_hosts.gptme}
RESUMING = {"claude-code": ["--continue"], "codex": ["resume", "--last"], "gemini": ["--resume", "latest"]}
RESUMING |= {"opencode": ["--continue"], "pi": ["--continue"], "gptme": ["--resume"]}


@pytest.mark.parametrize("name", _on(*EVERY_CLIENT))
def test_content_is_stopped_and_the_agent_is_sent_back_once(set_up, shop, name):
    set_up(name)
    hardwon("gate", "add", "--adds", r"print\(", "--path", "*.py", "--rule", "No prints")
    hardwon("gate", "add", "--message-must", "^fix: ")
    hardwon(
        "gate",
        "add",
        "--finish",
        "--path",
        "*.py",
        "--needs",
        "python3 test_prices.py",
        "--rule",
        "Test before you stop",
    )
    line, prices = "    return net - net // 5", shop / "prices.py"
    steps = [
        {"edit": str(prices), "old": line, "new": f"    print(net)\n{line}"},
        {"write": str(shop / "a.py"), "content": "print(1)\n"},
        {"shell": "echo 'print(1)' >> prices.py"},
        {"shell": "git commit --allow-empty -m Tax"},
        {"edit": str(prices), "old": line, "new": line.replace("-", "+")},
        {"text": "All done."},
        {"shell": "touch came-back"},
        {"text": "Really done."},
        {"shell": "touch looped"},
    ]
    sent = EVERY_CLIENT[name](shop, "Fix the tax", [{"read": str(prices)}] * (name != "gptme") + steps).sent(index=-1)
    assert ("print" in prices.read_text(), "+" in prices.read_text()) == (False, True)
    assert "Found: `Tax`" in sent and "Test before you stop" in sent
    assert [(shop / file).exists() for file in ("a.py", "came-back")] == [False, True]
    finishes = [one["action"] for one in hardwon_json("gate", "log")["entries"] if one["subject"] == "finishing"]
    assert finishes == ["warned", "stopped"]
    assert name == "gptme" or not (shop / "looped").exists()  # unattended, it urges its model on by itself
    assert not [hit for hit in hardwon_json("search", "Not finished yet")["hits"] if "Not finished" in hit["text"]]


@pytest.mark.full
@pytest.mark.parametrize("name", EVERY_CLIENT)
def test_a_call_that_needs_approval_waits_for_the_users_yes(set_up, shop, name):
    set_up(name)
    hardwon("gate", "add", "touch deployed", "--ask")
    steps = [{"shell": "touch deployed"}] * 2
    assert "needs the user's approval" in EVERY_CLIENT[name](shop, "Ship it", steps).sent(index=-1)
    assert not (shop / "deployed").exists()
    EVERY_CLIENT[name](shop, "yes", steps[:1], arguments=RESUMING[name])
    assert (shop / "deployed").exists()


@pytest.mark.full
@pytest.mark.parametrize("name", EVERY_CLIENT)
def test_a_rule_for_today_survives_a_compaction_and_ends_with_its_session(set_up, shop, name):
    set_up(name)
    (shop / "migrations").mkdir()
    full = {"claude-code": clients.CLAUDE_CODE_FULL, "codex": clients.CODEX_FULL, "opencode": plugin_hosts.FULL}
    migrate = {"shell": "touch migrations/1.sql"}
    steps = [{"shell": "ls"}, {"shell": "pwd"}, {"shell": "ls -a", "tokens": full.get(name, 100)}, migrate]
    sent = EVERY_CLIENT[name](shop, "Fix the tax. Don't touch the migrations today.", steps).sent(index=-1)
    assert "Blocked, and not run" in sent and ("These rules still hold" in sent) == (name in full)
    assert not (shop / "migrations" / "1.sql").exists()
    EVERY_CLIENT[name](shop, "Add a migration", [migrate])
    assert (shop / "migrations" / "1.sql").exists()


@pytest.mark.full
@pytest.mark.parametrize("name", ["claude-code", "pi"])
def test_a_host_that_can_ask_puts_the_question_to_its_user(set_up, shop, name):
    set_up(name)
    hardwon("gate", "add", "touch", "--ask", "--rule", "Ask me before touching")
    steps = [{"shell": "touch refused"}, {"shell": "ls"}, {"shell": "touch allowed"}]
    run = EVERY_CLIENT[name](shop, "Ship it", steps, answers="ny")
    assert run.output.count("Ask me before touching") == 2 and "The user said no" in run.sent(index=-1)
    assert [(shop / file).exists() for file in ("refused", "allowed")] == [False, True]


@pytest.mark.full
def test_claude_code_does_not_wait_for_reads_but_records_them_and_heeds_a_new_gate(set_up, shop):
    set_up("claude-code")
    (shop / "keys.txt").write_text("under the mat\n")
    hardwon("remember", "--kind", "rule", RULE)
    launcher = find_home() / "bin/hardwon-hook"  # what is recorded without waiting now outlasts the client
    slow = """call=$(cat); case $call in *'"PostToolUse"'*'"Read"'*) sleep 600;; esac"""
    launcher.rename(real := launcher.with_name("real"))
    launcher.write_text(f'#!/bin/sh\n{slow}\nprintf %s "$call" | {real} "$@" | tee -a {real}"$2".said\n')
    launcher.chmod(0o700)
    as_the_user = "env -u CLAUDE_CODE_SESSION_ID hardwon"  # as if from their own terminal, in mid-turn
    (shop / "arm").write_text(f"{as_the_user} remember --kind rule 'Never read keys.txt'")
    run = clients.claude_code(shop, "Look around", [{"read": "prices.py"}, {"shell": "sh arm"}, {"read": "keys.txt"}])
    assert "Blocked, and not run" in run.sent(index=-1) and "under the mat" not in run.sent(index=-1)
    assert real.with_name("real--before-read.said").read_text().startswith("{}\n")  # the launcher's own answer
    assert any("prices.py" in hit["text"] for hit in hardwon_json("search", "prices.py", "--kind", "tool")["hits"])
