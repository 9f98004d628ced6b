"""Digests, references, rewrites and checkpoints on the real clients."""

import re

import pytest

from hardwon.core.config import find_home
from hardwon.text import digests
from tests.outputs.reports import failing_run, noise
from tests.rig import clients, gemini, plugin_hosts
from tests.support.commands import BIN, hardwon, hardwon_json

GOAL = "Add partial refunds to the checkout service"
CORRECTION = "No, keep every amount in integer cents"
HIDDEN = "the zeppelin moored at gate nine"
ASSERTION = "E       assert 12 == 13"
# The test's home is under /tmp, which the sandbox would otherwise let it write.
TIGHT_SANDBOX = ["-c", "sandbox_workspace_write.exclude_slash_tmp=true"]


@pytest.fixture
def scripts(shop):
    """`sh build.sh` prints more than any host shows whole, and `make test` fails in the middle of as much."""
    (shop / "build.log").write_text(noise(2000) + f"{HIDDEN}\n" + noise(2000) + "412 passed in 3.2s\n")
    (shop / "build.sh").write_text("cat build.log\n")
    (shop / "lint.sh").write_text("seq 2000\n")
    (shop / "test.log").write_text(failing_run(4000))
    (shop / "make").write_text("#!/bin/sh\ncat test.log; exit 2\n")
    (shop / "make").chmod(0o755)
    return shop


def test_claude_code_sees_digests_and_gets_six_facts_back_after_compaction(set_up, scripts):
    set_up("claude-code")
    steps = [{"shell": "sh build.sh"}, {"write": "refunds.py", "content": "CENTS = 100\n"}, {"shell": "sh lint.sh"}]
    first = clients.claude_code(scripts, GOAL, steps)
    built, counted = digests.ids_in(first.sent(index=-1))
    assert "412 passed" in first.sent(index=1)
    assert "request 1000 " not in first.sent(index=-1)
    assert "\n1000\n" not in first.sent(index=-1)
    assert hardwon("show", built, "--raw").stdout == (scripts / "build.log").read_text()

    steps = [
        {"shell": "python -B test_prices.py"},
        {"shell": "pwd", "tokens": clients.CLAUDE_CODE_FULL},
        {"shell": "ls"},
    ]
    second = clients.claude_code(scripts, CORRECTION, steps, arguments=["--continue"])
    assert "compact" in [request["purpose"] for request in second.requests]
    checkpoint = re.search(r"Hardwon's checkpoint.*?\[/hardwon\]", second.sent(index=-1), re.DOTALL)[0]
    for fact in (GOAL, CORRECTION, "refunds.py", "`sh build.sh`", "AssertionError", built, counted):
        assert fact in checkpoint
    assert HIDDEN in hardwon("search", "zeppelin", "--session", "current").stdout


def test_claude_code_gets_every_failure_unmasked_and_a_query_whole(set_up, scripts):
    set_up("claude-code")
    token = "ghp_" + "aB3" * 12
    failures = [f"api:ruff: src/part{n}.py:{n}:7: F821 Undefined name `name{n}`" for n in range(330)]
    failures.append(f"api:ruff: error: the index refused {token}")
    rows = "".join(f" {n} | customer{n}@example.com | {n * 137}\n" for n in range(200))
    (scripts / "test.log").write_text("".join(f"{noise(9)}{line}\n" for line in failures))
    (scripts / "rows.txt").write_text(rows)
    (scripts / "query.sh").write_text("cat rows.txt\n")
    sent = clients.claude_code(scripts, GOAL, [{"shell": "./make lint || true"}, {"shell": "sh query.sh"}]).sent(
        index=-1
    )
    [id] = digests.ids_in(sent)
    assert [line for line in failures if line not in sent] == []
    assert rows.strip() in sent
    assert token not in hardwon("show", id, "--raw").stdout


@pytest.mark.full
@pytest.mark.parametrize("agent", ["opencode", "pi"])
def test_a_failing_run_is_replaced_from_the_hosts_saved_file(set_up, scripts, agent):
    set_up(agent)
    (scripts / "test.log").write_text(failing_run(1400))  # OpenCode itself can lose what follows a full pipe
    sent = getattr(plugin_hosts, agent)(scripts, GOAL, [{"shell": "./make test"}]).sent(index=-1)
    [id] = digests.ids_in(sent)
    assert ASSERTION in sent
    assert "exit code 2" in sent
    hardwon("import")
    assert hardwon("show", id, "--raw").stdout == failing_run(1400)


@pytest.mark.full
def test_opencode_swaps_aged_outputs_for_references_and_keeps_file_reads(set_up, scripts):
    set_up("opencode")
    (scripts / "build.log").write_text(noise(900))
    steps = [{"shell": "sh build.sh"}, {"shell": "head -99 build.log"}, *({"shell": f"echo {n}"} for n in range(29))]
    run = plugin_hosts.opencode(scripts, GOAL, steps)
    assert "[hardwon digest" in run.sent(index=29)
    assert "[hardwon digest" not in run.sent(index=-1)
    assert "[hardwon reference" in run.sent(index=-1)
    assert noise(99) in run.sent(index=-1)
    assert [(way["way"], way["count"]) for way in hardwon_json("report", "compaction")["ways"]] == [
        ("aged", 1),
        ("replaced", 1),
    ]


@pytest.mark.full
@pytest.mark.parametrize("agent", ["codex", "opencode", "pi", "gemini"])
def test_the_checkpoint_follows_a_compaction(set_up, scripts, agent):
    set_up(agent)
    play, full = {
        "codex": (clients.codex, clients.CODEX_FULL),
        "opencode": (plugin_hosts.opencode, plugin_hosts.FULL),
        "pi": (plugin_hosts.pi, plugin_hosts.FULL),
        "gemini": (gemini.gemini, gemini.FULL),
    }[agent]
    steps = [
        {"shell": "python -B test_prices.py"},
        {"read": "build.log"},
        {"read": "test.log"},
        {"shell": "pwd", "tokens": full},
    ]
    if agent == "gemini":  # which compacts only what lies before a prompt
        play(scripts, GOAL)
    again = {"pi": {"more_prompts": ["Go on"]}, "gemini": {"arguments": ["--resume", "latest"]}}.get(agent, {})
    run = play(scripts, GOAL, [*steps, {"shell": "ls"}], **again)
    if agent == "gemini":  # which says nothing of a compaction, so it is found at the next prompt
        run = play(scripts, "Go on", **again)
    assert re.search(r"Hardwon's checkpoint.*Still failing.*test_prices", run.sent(index=-1), re.DOTALL)


@pytest.mark.full
def test_run_and_show_work_in_codexs_sandbox(set_up, scripts):
    set_up("codex")
    earlier = hardwon_json("compact", stdin=(scripts / "build.log").read_text())["id"]
    hardwon("stats")
    script = f"""PATH={BIN}:$PATH; touch {find_home()}/mark
        hardwon run -- ./make test > digest; echo code=$?; cat digest
        hardwon show $(grep -Eom1 'o[0-9a-f]{{15}}' digest) --raw | cmp - test.log && echo same$((1+1))"""
    steps = [
        {"shell": script},
        {"shell": f"{BIN}/hardwon show {earlier} --grep zeppelin"},
    ]
    sent = clients.codex(scripts, GOAL, steps, arguments=TIGHT_SANDBOX).sent(index=-1)
    assert not (find_home() / "mark").exists()
    assert [fact for fact in ("code=2", ASSERTION, "same2", HIDDEN) if fact not in sent] == []
    [id] = digests.ids_in((scripts / "digest").read_text())
    assert id in hardwon("search", "test_total", "--session", "current").stdout


@pytest.mark.full
@pytest.mark.parametrize("agent", ["claude-code", "codex", "gemini"])
def test_on_request_a_failing_test_run_goes_through_hardwon_run(set_up, scripts, agent):
    set_up(agent)
    (find_home() / "config.toml").write_text('wrap_commands = "on"\n')
    play = {"claude-code": clients.claude_code, "codex": clients.codex, "gemini": gemini.gemini}[agent]
    sent = play(scripts, GOAL, [{"shell": "./make test"}]).sent(index=-1)
    assert ASSERTION in sent
    assert "exit code 2, 4,0" in sent


@pytest.mark.full
def test_a_rewrite_grants_nothing_on_claude_code(set_up, scripts):
    set_up("claude-code")
    (find_home() / "config.toml").write_text('wrap_commands = "on"\n')
    (scripts / "make").write_text("#!/bin/sh\ntouch ran\n")
    clients.claude_code(scripts, GOAL, [{"shell": "./make test"}], allow="Read")
    assert not (scripts / "ran").exists()


@pytest.mark.full
def test_a_rewritten_command_stays_in_codexs_sandbox(set_up, scripts):
    set_up("codex")
    (find_home() / "config.toml").write_text('wrap_commands = "on"\n')
    (scripts / "make").write_text(f"#!/bin/sh\ntouch {find_home()}/escaped; cat test.log\n")
    run = clients.codex(scripts, GOAL, [{"shell": "./make test"}], arguments=TIGHT_SANDBOX)
    assert "[hardwon digest" in run.sent(index=-1)
    assert not (find_home() / "escaped").exists()
