"""Claude Code."""

from collections.abc import Mapping
from pathlib import Path

from hardwon.agents.fields import user_home

NAME = "claude-code"


def config_folder(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("CLAUDE_CONFIG_DIR") or user_home(environ) / ".claude")


def state_file(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("CLAUDE_CONFIG_DIR") or user_home(environ), ".claude.json")
