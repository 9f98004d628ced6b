"""Registers the MCP server in `config.toml`.

Lines are added and taken out as text, so that nothing else moves, and each edit is checked by parsing it. Only a
layout that defeats this, such as an inline `mcp_servers = { ... }`, is left to tomlkit.
"""

import copy
import re
import tomllib
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from hardwon.agents.codex import config_folder
from hardwon.agents.fields import mapping
from hardwon.agents.installer import InstallTarget, PlannedEdit
from hardwon.agents.settings.file import SettingsFile, read
from hardwon.agents.settings.mcp import LAUNCHER, SERVER, is_server_command, server_command
from hardwon.core.errors import NOT_TOML, ConfigError
from hardwon.core.findings import Check
from hardwon.core.model import Json

_TABLE = "mcp_servers"
_OUR_HEADER = re.compile(rf"""\s*\[\s*["']?{_TABLE}["']?\s*\.\s*["']?{SERVER}["']?\s*[.\]]""")


def install(site: InstallTarget) -> list[PlannedEdit]:
    file = _file(site)
    settings, (command,) = _parsed(file), server_command(site)
    entry = _entry(settings)
    if entry and (entry.get("command") == command or not is_server_command(entry.get("command"))):
        return []  # it is right already, or the user registered it in their own way
    newline = "\r\n" if "\r\n" in file.text else "\n"
    block = f"[{_TABLE}.{SERVER}]{newline}command = {tomlkit.string(command).as_string()}{newline}"

    def edit(document: Any) -> None:
        if entry:
            document[_TABLE][SERVER]["command"] = command
        else:
            document.setdefault(_TABLE, {})[SERVER] = {"command": command}

    text = _edited(file, edit, file.text + (newline if file.text else "") + block)
    return file.changed_to(text, f"register the MCP server {command}")


def uninstall(site: InstallTarget) -> list[PlannedEdit]:
    file = _file(site)
    if LAUNCHER not in file.text or not is_server_command(_entry(_parsed(file)).get("command")):
        return []
    text = _edited(file, lambda document: document[_TABLE].pop(SERVER), _without_ours(file.text.splitlines(True)))
    return file.changed_to(text, "remove Hardwon's MCP server")


def checks(site: InstallTarget) -> list[Check]:
    file = _file(site)
    with suppress(ConfigError):  # the check of trust reports it
        if _entry(_parsed(file)).get("enabled") is False:
            mend = f"Remove `enabled = false` from [{_TABLE}.{SERVER}] in {file.path}."
            return [Check("MCP", "warning", "The server is switched off.", mend)]
    return []


def _file(site: InstallTarget) -> SettingsFile:
    return read(config_folder(site.environ) / "config.toml")


def _parsed(file: SettingsFile) -> Json:
    try:
        settings = tomllib.loads(file.text)
    except NOT_TOML as error:
        reason = str(error).replace("end of document", f"the end, line {len(file.text.splitlines())}")
        raise ConfigError(f"{file.path} is not valid TOML: {reason}") from error
    if not isinstance(settings.get(_TABLE, {}), dict):
        raise ConfigError(f"{file.path}: {_TABLE} should be a table, as in [{_TABLE}.NAME].")
    return settings


def _entry(settings: Json) -> Json:
    return mapping(mapping(settings.get(_TABLE)).get(SERVER))


def _edited(file: SettingsFile, edit: Callable[[Any], object], as_text: str) -> str:
    wanted = copy.deepcopy(_parsed(file))
    edit(wanted)
    if _means(as_text, wanted):
        return as_text
    with suppress(TOMLKitError):
        document = tomlkit.parse(file.text)
        edit(document)
        if _means(text := tomlkit.dumps(document), wanted):
            return text
    raise ConfigError(f"{file.path}: cannot edit {_TABLE} safely. Give each server a [{_TABLE}.NAME] table.")


def _means(text: str, wanted: Json) -> bool:
    try:
        return {_TABLE: {}} | tomllib.loads(text) == {_TABLE: {}} | wanted
    except NOT_TOML:
        return False


def _without_ours(lines: Iterable[str]) -> str:
    """Comments stay: one at the end of our table is most likely about the next."""
    kept: list[str] = []
    inside = False
    for line in lines:
        if line.lstrip().startswith("["):
            inside = bool(_OUR_HEADER.match(line))
            if inside and kept and not kept[-1].strip():
                kept.pop()
        if not inside or not line.strip() or line.lstrip().startswith("#"):
            kept.append(line)
    return "".join(kept)
