"""Registers the MCP server in `config.toml`."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from hardwon.agents.codex import config_folder
from hardwon.agents.fields import mapping
from hardwon.agents.installer import InstallTarget, PlannedEdit
from hardwon.agents.settings.file import read
from hardwon.agents.settings.mcp import LAUNCHER, SERVER, is_server_command, server_command
from hardwon.agents.settings.toml_edit import TomlFile
from hardwon.core.errors import ConfigError
from hardwon.core.findings import Check
from hardwon.core.model import Json

_TABLE = "mcp_servers"


def install(site: InstallTarget) -> list[PlannedEdit]:
    (file, entry), (command,) = _open(site), server_command(site)
    if entry and (entry.get("command") == command or not is_server_command(entry.get("command"))):
        return []  # it is right already, or the user registered it in their own way

    def edit(document: Any) -> None:
        if entry:
            document[_TABLE][SERVER]["command"] = command
        else:
            document.setdefault(_TABLE, {})[SERVER] = {"command": command}

    text = file.followed_by(file.file.text, f"[{_TABLE}.{SERVER}]\n" + tomlkit.dumps({"command": command}))
    return file.edited(edit, text, f"register the MCP server {command}")


def uninstall(site: InstallTarget) -> list[PlannedEdit]:
    if LAUNCHER not in read(_path(site)).text:
        return []
    file, entry = _open(site)
    if not is_server_command(entry.get("command")):
        return []
    text = file.without(lambda table: SERVER in mapping(table.get(_TABLE)))
    return file.edited(lambda document: document[_TABLE].pop(SERVER), text, "remove Hardwon's MCP server")


def checks(site: InstallTarget) -> list[Check]:
    with suppress(ConfigError):  # the check of trust reports it
        if _open(site)[1].get("enabled") is False:
            mend = f"Remove `enabled = false` from [{_TABLE}.{SERVER}] in {_path(site)}."
            return [Check("MCP", "warning", "The server is switched off.", mend)]
    return []


def _path(site: InstallTarget) -> Path:
    return config_folder(site.environ) / "config.toml"


def _open(site: InstallTarget) -> tuple[TomlFile, Json]:
    file = TomlFile(_path(site), _TABLE, dict, f"[{_TABLE}.NAME]")
    return file, mapping(file.value.get(SERVER))
