"""Copilot CLI."""

from collections.abc import Mapping
from pathlib import Path

from hardwon.agents.fields import user_home
from hardwon.agents.toolbox import Toolbox, actions

NAME = "copilot"
TOOLS = Toolbox(
    actions(  # hooks get Claude Code's names, and the log has its own
        shell="Bash bash powershell",
        read="Read view",
        edit="Edit Write edit create apply_patch",
        search="Grep Glob grep rg glob",
    ),
    refusal="Denied by |Permission denied and could not|Permission to run this tool was denied|The user rejected",
    footer=r"<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,10})>",
    mcp="-",
)


def config_folder(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("COPILOT_HOME") or user_home(environ) / ".copilot")
