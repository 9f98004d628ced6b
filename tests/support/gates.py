"""Tries forms on calls without a store, and talks to the hook as Claude Code does."""

import itertools
import os

from hardwon.core.model import Place, ToolCall
from hardwon.gates.gate import CompiledGate
from hardwon.gates.location import CallLocation
from hardwon.gates.rulebook import Rulebook
from tests.support.commands import hook

ROOT = "/srv/shop"

_calls = itertools.count()


def site(branch="feature/x"):
    return CallLocation(Place(ROOT, branch=branch), ROOT, lambda place: "p", live=False)


def shell(command):
    return ToolCall("Bash", "shell", command)


def stops(form, call, branch="feature/x", passed=()):
    call = shell(call) if isinstance(call, str) else call
    return bool(Rulebook.of([CompiledGate("m1", "p", form)]).hits(call, site(branch), passed))


def wrong(form, stopped, spared, branch="feature/x"):
    """The commands on which a form disagrees with a table."""
    missed = [f"missed: {command}" for command in stopped if not stops(form, command, branch)]
    return missed + [f"stopped: {command}" for command in spared if stops(form, command, branch)]


class Agent:
    """One session of an agent with Claude Code's hook protocol."""

    def __init__(self, folder, name="claude-code", session="one", **fields):
        self.name, self.fields = name, {"session_id": session, "cwd": os.fspath(folder), **fields}

    def send(self, event, **fields):
        return hook(self.name, {**self.fields, "hook_event_name": event, **fields})

    def before(self, command=None, tool="Bash", **arguments):
        """(decision, what the model is told)."""
        given = {"command": command} if command else arguments
        answer = self.send("PreToolUse", tool_name=tool, tool_input=given, tool_use_id=f"t{next(_calls)}")
        specific = answer.get("hookSpecificOutput", {})
        if "permissionDecision" in specific:
            return specific["permissionDecision"], specific["permissionDecisionReason"]
        context = specific.get("additionalContext", "")
        return "warn" if "goes against a rule" in context else "", context

    def decision(self, *command, **arguments):
        return self.before(*command, **arguments)[0]

    def ran(self, command=None, output="", tool="Bash", **arguments):
        given = {"command": command} if command else arguments
        response = {"stdout": output, "stderr": ""} if self.name == "claude-code" else output
        return self.send(
            "PostToolUse", tool_name=tool, tool_input=given, tool_response=response, tool_use_id=f"t{next(_calls)}"
        )

    def failed(self, command, output):
        fields = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"t{next(_calls)}"}
        return self.send("PostToolUseFailure", error=f"Exit code 1\n{output}", **fields)

    def types(self, prompt):
        return self.send("UserPromptSubmit", prompt=prompt, prompt_id=f"p{next(_calls)}")
