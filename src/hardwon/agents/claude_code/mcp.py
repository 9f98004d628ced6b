"""Registers the MCP server in `.claude.json`, which also holds the client's own state and can run to megabytes."""

import json
from pathlib import Path

from hardwon.agents.fields import mapping, user_home
from hardwon.agents.installer import InstallTarget, PlannedEdit
from hardwon.agents.settings.file import SettingsFile, read
from hardwon.agents.settings.json_edit import JsonDocument
from hardwon.agents.settings.mcp import LAUNCHER, SERVER, is_server_command, server_command
from hardwon.core.model import Json

_ENTRY = ("mcpServers", SERVER)


def install(site: InstallTarget) -> list[PlannedEdit]:
    file = read(_path(site))
    entry, (command, *arguments) = _entry(file), server_command(site)
    if entry and (entry.get("command") == command or not is_server_command(entry.get("command"))):
        return []  # it is right already, or the user registered it in their own way
    document = JsonDocument(file.text, str(file.path))
    document.set(_ENTRY, {"type": "stdio", **entry, "command": command, "args": arguments})
    return file.changed_to(document.text, f"register the MCP server {command}")


def uninstall(site: InstallTarget) -> list[PlannedEdit]:
    file = read(_path(site))
    if LAUNCHER not in file.text or not is_server_command(_entry(file).get("command")):
        return []
    document = JsonDocument(file.text, str(file.path))
    document.remove(_ENTRY)
    document.prune(_ENTRY[:1])
    return file.changed_to(document.text, "remove Hardwon's MCP server")


def _path(site: InstallTarget) -> Path:
    return Path(site.environ.get("CLAUDE_CONFIG_DIR") or user_home(site.environ), ".claude.json")


def _entry(file: SettingsFile) -> Json:
    try:
        settings = json.loads(file.text)
    except (ValueError, RecursionError):  # our own parser is far slower, but reads more and names the line
        settings = JsonDocument(file.text, str(file.path)).get([])
    return mapping(mapping(mapping(settings).get(_ENTRY[0])).get(SERVER))
