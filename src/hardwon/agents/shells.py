"""What each host puts in the environment of the commands that it runs, and so of all that those start."""

from collections.abc import Mapping

from hardwon.core.model import digest

_NAMES_SESSION = {
    "claude-code": "CLAUDE_CODE_SESSION_ID",
    "codex": "CODEX_THREAD_ID",
    "copilot": "COPILOT_AGENT_SESSION_ID",
    "qwen": "QWEN_CODE_SESSION_ID",
    "pi": "PI_SESSION_ID",
}
# The others say only which host it is. The last three name nothing, but set what nobody's own terminal has.
_SIGNS = {
    "gemini": ("GEMINI_CLI",),
    "opencode": ("OPENCODE",),
    "cursor": ("CURSOR_AGENT",),
    "cline": ("CLINE_CONNECTOR_CLI_LAUNCH",),
    "kimi": ("TERM=dumb", "NO_COLOR=1", "GIT_TERMINAL_PROMPT=0"),
    "droid": ("TERM=dumb", "GIT_SEQUENCE_EDITOR=true"),
    "gptme": ("VISUAL=true", "GIT_PAGER=cat"),
}


def mark_of(agent: str, *ids: str) -> list[str]:
    """Stands for the shell of a session, which a subagent may know by an id of its own."""
    return [digest(agent, id) for id in ids if id] if agent in _NAMES_SESSION else [digest(agent)]


def marks_in(environ: Mapping[str, str]) -> set[str]:
    """Those of the shells that this environment has come through."""
    given = {*environ, *(f"{name}={value}" for name, value in environ.items())}
    named = {digest(agent, environ[name]) for agent, name in _NAMES_SESSION.items() if name in environ}
    return named | {digest(agent) for agent, signs in _SIGNS.items() if given.issuperset(signs)}
