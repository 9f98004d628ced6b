"""How hosts start the MCP server."""

from hardwon.agents.installer import InstallTarget

SERVER = "hardwon"
LAUNCHER = "hardwon-mcp"


def server_command(site: InstallTarget) -> list[str]:
    """The program and its arguments, for no shell.

    It is a launcher that set-up writes: its path outlasts upgrades, and it needs nothing from the environment.
    """
    return [str(site.program(LAUNCHER))]


def is_server_command(command: object) -> bool:
    """Whether set-up wrote this program's name, for any home. Any other is the user's own."""
    return isinstance(command, str) and command.replace("\\", "/").removesuffix(".exe").endswith(f"/bin/{LAUNCHER}")
