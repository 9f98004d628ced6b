"""Starts an agent's own interactive command with a first message."""

import os
import shutil
import signal
import subprocess
from collections.abc import Sequence

from hardwon import agents
from hardwon.core.errors import InvalidInput, NotFound

# The program, and what stands between the user's own arguments and the message.
_COMMANDS = {
    "claude-code": ("claude", "--"),
    "codex": ("codex", "--"),
    "gemini": ("gemini", "--prompt-interactive"),
    "opencode": ("opencode", "--prompt"),
    "cursor": ("cursor-agent", "--"),
    "pi": ("pi", "--"),
    "gptme": ("gptme", "--"),
    "copilot": ("copilot", "--interactive"),
    "qwen": ("qwen", "--prompt-interactive"),
    "droid": ("droid", "--"),
    "kilo": ("kilo", "--prompt"),
}


def successor(stopped: str, connected: Sequence[str]) -> str | None:
    """Another agent if there is one, since the one that stopped may have met a rate limit."""
    return min((agent for agent in connected if agent in _COMMANDS), key=stopped.__eq__, default=None)


def agent_named(name: str) -> str:
    for agent, (program, _) in _COMMANDS.items():
        if name.strip().lower() in (agent, program):
            return agent
    raise InvalidInput(f"{agents.title(name)} cannot be started with a message. These can: {', '.join(_COMMANDS)}.")


def command_line(agent: str, message: str, arguments: Sequence[str] = ()) -> list[str]:
    name, before = _COMMANDS[agent]
    if not (program := shutil.which(name)):
        raise NotFound(f"{agents.title(agent)} is not installed: there is no `{name}` on the PATH.")
    return [os.path.abspath(program), *arguments, before, message]


def run(command: Sequence[str], folder: str) -> int:
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the agent's to answer
    try:
        code = subprocess.call(command, cwd=folder, env={**os.environ, "PWD": folder})
    except OSError as error:
        raise InvalidInput(f"Cannot start {command[0]}: {error.strerror}.") from error
    return code if code >= 0 else 128 - code
