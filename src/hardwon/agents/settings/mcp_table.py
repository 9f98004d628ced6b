"""The `mcpServers` table that many hosts keep in JSON. We name a command there, and never trust or approve it."""

from hardwon.agents.installer import InstallTarget
from hardwon.agents.settings.json_edit import JsonDocument
from hardwon.agents.settings.mcp import SERVER, is_server_command, server_command

_ENTRY = ("mcpServers", SERVER)


def is_registered(document: JsonDocument) -> bool:
    return is_server_command(document.get([*_ENTRY, "command"]))


def register(document: JsonDocument, site: InstallTarget) -> None:
    """A server of this name that the user wrote stays as it is, and so does whatever they have added to ours."""
    program, *arguments = server_command(site)
    if document.get(_ENTRY) is None:
        document.set(_ENTRY, {"command": program, "args": arguments})
    elif is_registered(document):
        document.set([*_ENTRY, "command"], program)


def unregister(document: JsonDocument) -> None:
    if is_registered(document):
        document.remove(_ENTRY)
