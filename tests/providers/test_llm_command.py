import json
import os
import shlex
import time
from datetime import datetime, timedelta

import pytest

from hardwon.core.config import Config
from hardwon.core.errors import ProviderError
from hardwon.providers.llm import Answer, installed_agents, open_model
from tests.support.commands import BIN


@pytest.fixture
def ask(home):
    def ask(script, material="A history.", **settings):
        command = shlex.join(["sh", "-c", script])
        return open_model(Config(home / "hardwon", llm="command", llm_command=command, **settings)).ask(
            "Be brief.", material
        )

    return ask


def test_the_whole_request_goes_in_and_the_answer_comes_out(ask, home):
    material = "歴史 $(date) 'quoted'\n" * 9000 + "end"
    assert ask("echo progress >&2; cat", material) == Answer(f"Be brief.\n\n{material}", None)
    assert ask("true").fault == "it is empty"
    assert not (home / "hardwon/run/model").exists()


@pytest.mark.parametrize("ending", ["wait", "echo done"], ids=["by a timeout", "by itself"])
def test_nothing_that_the_program_started_outlives_it(ask, home, ending):
    script = f"(trap '' TERM; while :; do echo >> {home}/alive; sleep 0.02; done) & sleep 0.2; {ending}"
    if ending == "wait":
        with pytest.raises(ProviderError, match="did not answer within 1 seconds"):
            ask(script, llm_timeout_seconds=1)
    else:
        assert ask(script).text == "done"
    time.sleep(0.1)
    size = (home / "alive").stat().st_size
    time.sleep(0.3)
    assert (home / "alive").stat().st_size == size


@pytest.mark.parametrize(
    ("said", "wait"),
    [
        ("429 Too Many Requests", 3600),
        ("Rate limit reached. Please try again in 1.5s.", 1.5),
        ("You have exhausted your capacity. Your quota will reset after 2h5m10s.", 7510),
        ("You've hit your usage limit. Try again in 2 days 3 hours.", 183_600),
        (f"Usage limit. Try again at {datetime.now() + timedelta(days=3):%b %dth, %Y %I:%M %p}.", 259_200),
    ],
    ids=["unsaid", "seconds", "hours", "days", "a date"],
)
def test_a_rate_limit_says_how_long_to_wait(ask, said, wait):
    with pytest.raises(ProviderError, match="rate limit") as raised:
        ask(f"echo {shlex.quote(said)} >&2; exit 1")
    assert raised.value.wait == pytest.approx(wait, rel=0.02)


def test_a_failure_is_quoted_without_its_secrets(ask):
    with pytest.raises(ProviderError, match="sh failed: cannot reach postgres://app:") as raised:
        ask("echo cannot reach postgres://app:Tr0ub4dor-x9@db/shop >&2; exit 3")
    assert "Tr0ub4dor" not in str(raised.value)


@pytest.mark.parametrize(
    ("llm", "command", "cause"),
    [
        ("command", "", "needs a program and its arguments in llm_command"),
        ("command", "sh -c 'cat", "No closing quotation"),
        ("command", "no-such-program --key=x", "`no-such-program`, which was not found"),
        ("codex", "", "Install Codex"),
    ],
)
def test_settings_that_cannot_work_name_the_cause(home, monkeypatch, llm, command, cause):
    monkeypatch.setenv("PATH", str(home))
    with pytest.raises(ProviderError, match=cause):
        open_model(Config(home, llm=llm, llm_command=command))


def test_our_hooks_do_nothing_inside_our_own_call(ask, home, project):
    payload = {
        "hook_event_name": "UserPromptSubmit",
        "session_id": "s",
        "cwd": str(project),
        "prompt": "Never use tabs",
    }
    hook = f"echo {shlex.quote(json.dumps(payload))} | {BIN}/hardwon-hook claude-code"
    ask(hook)
    assert os.listdir(home / "hardwon") == ["run"]
    ask(f"unset HARDWON_MODEL_CALL; {hook}")
    assert "spool" in os.listdir(home / "hardwon")


def test_the_installed_agents_are_those_on_the_path(home):
    for name in ("opencode", "claude", "pi"):
        (home / name).touch(0o755)
    assert installed_agents({"PATH": str(home)}) == ["claude-code", "opencode"]
