"""Kimi Code."""

from collections.abc import Mapping
from pathlib import Path

from hardwon.agents.fields import user_home
from hardwon.agents.toolbox import Toolbox, actions

NAME = "kimi"
TOOLS = Toolbox(
    actions(shell="Bash", read="Read", edit="Edit Write", search="Grep Glob"),
    refusal=r'Tool "\S+" was (?:not run|denied)',
    footer=r"Command failed with exit code: (-?\d{1,10})\.",
    running=r"task_id: \S+\npid: ",
)


def config_folder(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("KIMI_CODE_HOME") or user_home(environ) / ".kimi-code")
