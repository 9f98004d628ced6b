"""Starts an agent's own interactive command with a first message."""

import os
import re
import shutil
import signal
import subprocess
from collections.abc import Sequence

from hardwon import agents
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.text.plain import CLOSE_MARK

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
_NO_ATTACHMENTS = {"GPTME_DISABLE_PATH_INCLUDE": "1"}  # gptme sends any file that a message names, even with no `@`
# Windows hands a batch file's arguments to cmd.exe, for which no quoting is safe. A model reads the lookalikes as well.
_FOR_BATCH = {ord(sign): ord(sign) + 0xFEE0 for sign in "%!^&|<>"} | {ord('"'): ord("'"), ord("\n"): ord("¶")}
_BATCH_LENGTH = 7000  # of the 8,191 characters that cmd.exe takes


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
    if program.lower().endswith((".cmd", ".bat")):
        message = message.translate(_FOR_BATCH)
        if len(message) > _BATCH_LENGTH:
            message = f"{message[:_BATCH_LENGTH]}…{CLOSE_MARK}"
    return [os.path.abspath(program), *arguments, before, message]


def without_attachments(message: str, folder: str) -> str:
    """Most clients send the whole of any file that a message names as `@path`."""

    def bare(mention: re.Match[str]) -> str:
        path = os.path.join(folder, os.path.expanduser(mention[1]))
        return "" if os.path.exists(path) or os.path.exists(path.rstrip(".:")) else mention[0]

    return re.sub(r"""(?<!\w)@+(?=\\?["']?([\w.~/:\\-]+))""", bare, message)


def run(command: Sequence[str], folder: str) -> int:
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the agent's to answer
    try:
        code = subprocess.call(command, cwd=folder, env={**os.environ, "PWD": folder, **_NO_ATTACHMENTS})
    except OSError as error:
        raise InvalidInput(f"Cannot start {command[0]}: {error.strerror}.") from error
    return code if code >= 0 else 128 - code
