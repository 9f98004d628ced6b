"""The command that agents start."""

import os
import sys

from hardwon.runtime.command import Run, command, warn


@command(any_settings=True)  # a host shows nothing of a server that fails to start, so each call names the fault
def mcp(run: Run) -> None:
    """Serve the memory to an agent, over MCP on stdin and stdout.

    `hardwon setup` registers it with your agents.

    \b
    hardwon mcp --project ~/shop
    """
    host = os.getppid()
    if sys.stdin.isatty():
        warn("Waiting for an MCP client on stdin. Ctrl-D ends this.")
    from hardwon.mcp.server import serve

    serve(run.runtime.config.home, run.project, host)
