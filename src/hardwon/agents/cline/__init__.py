"""Cline."""

from collections.abc import Mapping
from pathlib import Path

from hardwon.agents.fields import user_home
from hardwon.agents.toolbox import Toolbox, actions

NAME = "cline"
TOOLS = Toolbox(
    actions(shell="run_commands", read="read_files", edit="editor apply_patch", search="search_codebase"),
    refusal=r".{0,80}(?:requires approval|rejected by the user)",
    header=r"\[Command exited with code -?\d+\]\n?",
    footer=r"(?m)^Command exited with code (-?\d{1,10})$",
    running=r"(?s).*\[Command is still running",
    mcp="__",
)


def config_folder(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("CLINE_DIR") or user_home(environ) / ".cline")


def data_folder(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("CLINE_DATA_DIR") or config_folder(environ) / "data")
