"""Logs and hook payloads with odd values in their fields, taken all the way through capture and learning.

Those steps report a fault and carry on, so a fault is whatever they report.
"""

import json
import os
import tempfile
from copy import deepcopy
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import hardwon
from hardwon import agents
from hardwon.core.home import Home
from hardwon.hook.fallback import InProcess
from hardwon.hook.handle import handle
from tests.support.logs import SAMPLES, TEXT_SAMPLES, sample_rows, write
from tests.support.odd_json import ODD_VALUES, QUICK, mutate

LOGS = [name for name in TEXT_SAMPLES if name.endswith((".json", ".jsonl"))]
HOOKS = [agent for agent in agents.AGENTS if agents.part(agent, "hooks")]

# As a session's folder, these would have this machine's own files read as a project's notes.
ODD = [value for value in ODD_VALUES if value not in ("/", "../..")]
_CALL = {"command": "pytest | tail", "file_path": "a.py", "path": "a.py", "old_string": "a", "new_string": "b"}
_TEXT = [{"type": "text", "text": "Always use pnpm"}]
_SESSION = {"id": "ses_1", "cwd": "/srv/shop", "directory": "/srv/shop"}
_SHARED = {
    **dict.fromkeys(["session_id", "conversation_id", "prompt", "prompt_response", "text", "command"], "words"),
    "cwd": "/srv/shop",
    "workspace_roots": ["/srv/shop"],
    "tool_input": _CALL,
    "tool_response": {"llmContent": _TEXT, "returnDisplay": {"fileDiff": "@@"}, "error": {"message": "b"}},
    "tool_output": {"exitCode": 1, "stdout": "1 failed"},
}
# For the agents that have no recorded payloads: all the fields of all their events, given an event's name.
_PAYLOADS = {
    "gemini": lambda name: _SHARED | {"hook_event_name": name, "tool_name": "run_shell_command"},
    "cursor": lambda name: _SHARED | {"hook_event_name": name, "tool_name": "Shell"},
    "opencode": lambda name: {
        "hook": name,
        "session": _SESSION,
        "input": {"tool": "bash", "callID": "call_1", "args": _CALL},
        "output": {
            "args": _CALL,
            "output": "1 failed",
            "metadata": {"exit": 1},
            "parts": _TEXT,
            "message": {"id": "m"},
        },
        "aged": [{"reference": "o1", "size": 9000}],
    },
    "pi": lambda name: {
        "session": _SESSION,
        "inputs": _TEXT,
        "event": {"type": name, "toolName": "bash", "toolCallId": "call_1", "input": _CALL, "prompt": "Always use pnpm"}
        | {"result": {"content": _TEXT, "details": {}}, "messages": [{"content": _TEXT, "timestamp": 1.8e12}]},
    },
    "gptme": lambda name: {
        "hook": name,
        "logdir": "/srv/logs/one",
        "workspace": "/srv/shop",
        "tool_use": {"tool": "shell", "args": [], "kwargs": _CALL, "content": "ls"},
        "messages": sample_rows("gptme/conversation.jsonl")[:6],
    },
}


def fuzz_logs(name, examples):
    rows = sample_rows(name) if name.endswith("l") else json.loads((SAMPLES / name).read_bytes())

    @settings(QUICK, max_examples=examples)
    @given(st.data())
    def survives(data):
        mutate(odd := deepcopy(rows), data, ODD)
        with tempfile.TemporaryDirectory() as folder, hardwon.open(Path(folder, "home")) as memory:
            log = write(Path(folder, name), odd if name.endswith("l") else json.dumps(odd))
            faults = [one.reason for one in memory.import_logs([log]).skipped if "reader failed" in one.reason]
            memory.study()
            assert not faults + reported(memory.config.home)

    survives()


def fuzz_payloads(agent, examples):
    if agent in _PAYLOADS:
        hooks = agents.hooks(agent)
        payloads = [_PAYLOADS[agent](name) for name in getattr(hooks, "MOMENTS", None) or hooks._MOMENTS]
    else:
        payloads = sample_rows(f"{agent}/hook-payloads.jsonl")

    @settings(QUICK, max_examples=examples)
    @given(st.sampled_from(payloads), st.data())
    def survives(payload, data):
        mutate(odd := json.loads(json.dumps(payload)), data, ODD)
        assert isinstance(json.loads(handle(agent, json.dumps(odd).encode(), os.environ, 1.8e9, runtime) or "{}"), dict)
        assert not reported(memory.config.home)

    with hardwon.open() as memory:
        memory.remember("Never run `git push --force`", kind="rule")
        runtime = InProcess(memory.config)
        survives()
        memory.learn()
        assert not reported(memory.config.home)
        assert memory.stats(all_projects=True).sessions, "no payload was understood"


def reported(home):
    path = Home(home).log
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    path.unlink(missing_ok=True)
    return lines
