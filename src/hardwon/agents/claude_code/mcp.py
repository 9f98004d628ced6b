"""Registers the MCP server in `.claude.json`, which also holds the client's own state and can run to megabytes."""

import json

from hardwon.agents.claude_code import state_file
from hardwon.agents.fields import mapping
from hardwon.agents.installer import InstallTarget, PlannedEdit
from hardwon.agents.settings.file import SettingsFile, read
from hardwon.agents.settings.json_edit import JsonDocument
from hardwon.agents.settings.mcp import LAUNCHER, SERVER, is_server_command, server_command
from hardwon.core.model import Json

_ENTRY = ("mcpServers", SERVER)


def install(site: InstallTarget) -> list[PlannedEdit]:
    file = read(state_file(site.environ))
    entry, (command, *arguments) = _entry(file), server_command(site)
    if entry and (entry.get("command") == command or not is_server_command(entry.get("command"))):
        return []  # it is right already, or the user registered it in their own way
    document = JsonDocument(file.text, str(file.path))
    document.set(_ENTRY, {"type": "stdio", **entry, "command": command, "args": arguments})
    return file.changed_to(document.text, f"register the MCP server {command}")


def uninstall(site: InstallTarget) -> list[PlannedEdit]:
    file = read(state_file(site.environ))
    if LAUNCHER not in file.text or not is_server_command(_entry(file).get("command")):
        return []
    document = JsonDocument(file.text, str(file.path))
    document.remove(_ENTRY)
    document.prune(_ENTRY[:1])
    return file.changed_to(document.text, "remove Hardwon's MCP server")


def _entry(file: SettingsFile) -> Json:
    try:
        settings = json.loads(file.text)
    except (ValueError, RecursionError):  # our own parser is far slower, but reads more and names the line
        settings = JsonDocument(file.text, str(file.path)).get([])
    return mapping(mapping(mapping(settings).get(_ENTRY[0])).get(SERVER))
