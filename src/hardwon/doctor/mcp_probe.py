"""Starts the MCP server as a host would, with the little environment that Codex passes on, and calls a tool."""

import tempfile
from typing import IO

import anyio
from mcp import Client, StdioServerParameters, stdio_client, types

from hardwon.agents.installer import InstallTarget
from hardwon.agents.settings.mcp import server_command
from hardwon.capture import places
from hardwon.core.config import Config
from hardwon.core.findings import Check
from hardwon.doctor.health import SET_UP
from hardwon.text.plain import one_line

_TIME_LIMIT = 60


def check_server(site: InstallTarget, settings: Config) -> Check:
    command, *arguments = server_command(site)
    with (
        tempfile.TemporaryDirectory(prefix="doctor-", dir=site.home) as folder,
        tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log,
    ):
        if places.is_excluded(places.locate(folder), folder, settings.exclude):
            return Check("MCP server", "warning", f"Not tried, because an exclusion covers {site.home}.")
        environ = {name: site.environ[name] for name in ("HOME", "PATH", "LANG", "TMPDIR") if name in site.environ}
        try:
            result = anyio.run(
                _call, StdioServerParameters(command=command, args=arguments, env=environ, cwd=folder), log
            )
        except Exception as error:  # the SDK wraps each cause differently, and the server's last words say more
            return Check("MCP server", "broken", f"{command} did not answer: {_reason(error, log)}", SET_UP)
    if result.is_error:
        said = " ".join(part.text for part in result.content if isinstance(part, types.TextContent))
        return Check("MCP server", "broken", f"It started, but a call failed: {said}", SET_UP)
    return Check("MCP server", "ok", "It started, and answered a call from the store.")


async def _call(server: StdioServerParameters, log: IO[str]) -> types.CallToolResult:
    with anyio.fail_after(_TIME_LIMIT):
        async with Client(stdio_client(server, log), mode="legacy") as client:  # type: ignore[arg-type]
            return await client.call_tool("context")  # unlike `search`, it leaves no trace in the recall log


def _reason(error: BaseException, log: IO[str]) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    log.seek(0)
    last_words = log.read().strip().rpartition("\n")[2]
    return one_line(last_words or str(error) or f"nothing came in {_TIME_LIMIT} seconds", 300)
