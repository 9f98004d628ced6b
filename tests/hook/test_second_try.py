"""A worker that answers too late has noted what it said, and the hook that gave up on it must still say it."""

import json
import os
import time

import pytest

from hardwon.core import config
from hardwon.hook.fallback import InProcess
from hardwon.hook.handle import handle
from tests.support.actors import as_agent
from tests.support.commands import hardwon_json
from tests.support.stories import Live

pytestmark = pytest.mark.sqlite


def answers(payload, monkeypatch):
    """The worker's, the hook's own to the same call, and that to the agent's next."""

    def answer(now):
        return handle("claude-code", json.dumps(payload).encode(), os.environ, now, InProcess(config.load()))

    with monkeypatch.context() as in_worker:
        in_worker.setattr(os, "getpid", lambda: 1)
        lost = answer(now := time.time())
    return lost, answer(now), answer(now + 1)


def test_a_first_attempt_is_still_stopped(memory, project, monkeypatch):
    as_agent(memory).add_gate("git reset --hard")  # which only warns
    call = {"tool_name": "Bash", "tool_input": {"command": "git reset --hard"}, "permission_mode": "bypassPermissions"}
    said = answers(Live(project).payload("PreToolUse", **call), monkeypatch)
    assert ['"deny"' in one for one in said] == [True, True, False]


def test_a_memory_is_still_told(project, monkeypatch):
    hardwon_json("remember", "Totals in src/cart.py are whole cents", "--kind", "decision")
    call = {"tool_name": "Edit", "tool_input": {"file_path": f"{project}/src/cart.py", "new_string": "b"}}
    said = answers(Live(project).payload("PreToolUse", **call), monkeypatch)
    assert ["whole cents" in one for one in said] == [True, True, False]
