"""The official MCP client, talking to the real server over stdio, for tests that are not async."""

import contextlib
import os

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client, types

from tests.support import forks
from tests.support.commands import BIN


class Connection:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def tools(self):
        listed = self._portal.call(self.client.list_tools).tools
        return [tool.model_dump(by_alias=True, exclude_none=True) for tool in listed]

    def call(self, tool, /, *, meta=None, fails=False, **arguments):
        result = self._portal.call(lambda: self.client.call_tool(tool, arguments, meta=meta))
        [content] = result.content
        assert result.is_error == fails, content.text
        return content.text


@contextlib.contextmanager
def connect(folder=None, *, name="tests", command=None, environ=None, **options):
    program, *arguments = map(str, command or forks.relayed(BIN / "hardwon", "mcp"))
    server = StdioServerParameters(command=program, args=arguments, env=dict(environ or os.environ), cwd=folder)
    with open(os.devnull, "w") as log, start_blocking_portal() as portal:
        client = Client(stdio_client(server, log), client_info=types.Implementation(name=name, version="0"), **options)
        with portal.wrap_async_context_manager(client):
            yield Connection(portal, client)
