"""The agents that Hardwon knows. Each is a package with up to four modules, loaded only when needed:

log      reads the agent's history from disk (`base.LogFormat`)
hooks    translates its hook payloads and our answers (`base.Hooks`)
install  edits its settings
headless asks its model one question (`headless.Headless`)
"""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import cast

from hardwon.agents.base import Hooks, LogFormat
from hardwon.core.errors import InvalidInput
from hardwon.core.model import Json

# name: what people call it. The package is the name, with `_` for `-`.
AGENTS = {
    "claude-code": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "opencode": "OpenCode",
    "cursor": "Cursor",
    "aider": "Aider",
    "pi": "Pi",
    "gptme": "gptme",
    "vscode": "VS Code",
    "goose": "Goose",
    "zed": "Zed",
    "kilo": "Kilo",
    "copilot": "Copilot CLI",
    "qwen": "Qwen Code",
    "cline": "Cline",
    "kimi": "Kimi Code",
    "droid": "Droid",
    "chatgpt": "ChatGPT",
    "claude-ai": "Claude.ai",
}


def part(agent: str, name: str) -> ModuleType | None:
    """One of an agent's modules, or None if the agent has no use for it."""
    if agent not in AGENTS:
        raise InvalidInput(f"There is no agent {agent!r}. The agents are: {', '.join(AGENTS)}.")
    module = f"{__name__}.{agent.replace('-', '_')}.{name}"
    return import_module(module) if find_spec(module) else None


def log_formats() -> dict[str, LogFormat]:
    """Each agent's, and the generic one through which any other agent can feed in."""
    modules = {agent: part(agent, "log") for agent in AGENTS} | {"generic": import_module(f"{__name__}.generic.log")}
    return {name: cast(LogFormat, module) for name, module in modules.items() if module}


def hooks(agent: str) -> Hooks:
    if module := part(agent, "hooks"):
        return cast(Hooks, module)
    raise InvalidInput(f"{AGENTS[agent]} has no hooks.")


def sender(agent: str, payload: Json) -> str:
    """The agent that a payload for `agent`'s hook is really from. Others run Claude Code's hooks, or its plugins."""
    if agent != "claude-code":
        return agent
    if "cursor_version" in payload:
        return "cursor"
    log = str(payload.get("transcript_path", "")).replace("\\", "/")
    if "/.factory/sessions/" in log:
        return "droid"
    if "timestamp" in payload and (not log or log.endswith("/events.jsonl")):
        return "copilot"
    return "qwen" if "timestamp" in payload and "/chats/" in log else agent


def title(agent: str) -> str:
    return AGENTS.get(agent, agent)
