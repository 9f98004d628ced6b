"""The `mcpServers` table that many hosts keep in JSON. We name a command there, and never trust or approve it."""

from pathlib import Path

from hardwon.agents.installer import InstallTarget, PlannedEdit
from hardwon.agents.settings.file import read
from hardwon.agents.settings.json_edit import JsonDocument
from hardwon.agents.settings.mcp import LAUNCHER, SERVER, is_server_command, server_command

_ENTRY = ("mcpServers", SERVER)


def is_registered(document: JsonDocument) -> bool:
    return is_server_command(document.get([*_ENTRY, "command"]))


def register(document: JsonDocument, site: InstallTarget, **fields: object) -> None:
    """A server of this name that the user wrote stays as it is, and so does whatever they have added to ours."""
    program, *arguments = server_command(site)
    if document.get(_ENTRY) is None:
        document.set(_ENTRY, {"command": program, "args": arguments, **fields})
    elif is_registered(document):
        document.set([*_ENTRY, "command"], program)


def unregister(document: JsonDocument) -> None:
    if is_registered(document):
        document.remove(_ENTRY)


def install(site: InstallTarget, path: Path, **fields: object) -> list[PlannedEdit]:
    """`fields` are what else this host wants in a new entry."""
    document = JsonDocument((file := read(path)).text, str(path))
    register(document, site, **fields)
    return file.changed_to(document.text, "register the MCP server")


def uninstall(path: Path) -> list[PlannedEdit]:
    """An emptied `mcpServers` stays, because some hosts require it."""
    if LAUNCHER not in (file := read(path)).text:
        return []
    unregister(document := JsonDocument(file.text, str(path)))
    return file.changed_to(document.text, "remove the MCP server")
