"""Qwen Code."""

from collections.abc import Mapping
from pathlib import Path

from hardwon.agents.fields import user_home
from hardwon.agents.toolbox import Toolbox, actions

NAME = "qwen"
TOOLS = Toolbox(
    actions(
        shell="run_shell_command",
        read="read_file",
        edit="edit write_file notebook_edit",
        search="glob grep_search list_directory",
    ),
    refusal=r"\[Operation Cancelled\]",
    header=r"(?s)Command: .*?\nDirectory: [^\n]*\nOutput: (?:\(empty\))?",
    footer=r"\nError: .*\nExit Code: (-?\d{1,10})\n",
)


def config_folder(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("QWEN_HOME") or user_home(environ) / ".qwen")
