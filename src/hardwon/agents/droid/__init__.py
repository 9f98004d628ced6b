"""Factory's Droid."""

from collections.abc import Mapping
from pathlib import Path

from hardwon.agents.fields import user_home
from hardwon.agents.toolbox import Toolbox, actions

NAME = "droid"
TOOLS = Toolbox(
    actions(shell="Execute", read="Read", edit="Edit MultiEdit Create ApplyPatch", search="Grep Glob LS"),
    refusal=r"Error: (?:\[hardwon\]|Tool execution cancelled)",
    header=r"Error: Command failed \(exit code: -?\d+\)\n?",
    footer=r"\[Process exited with code (-?\d{1,10})\]",
    mcp="___",
)


def config_folder(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("FACTORY_HOME_OVERRIDE") or user_home(environ), ".factory")
