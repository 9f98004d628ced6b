"""Our two entries in gptme's `config.toml`: the plugin's folder and the MCP server. All else stays as it was.

tomlkit edits values. A `[[mcp.servers]]` block goes in and out as lines, because tomlkit takes the comments after a
block for part of it, and can put a new one above other tables' keys.
"""

import re
import tomllib
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array, InlineTable

from hardwon.agents.installer import PlannedEdit
from hardwon.agents.settings.file import read
from hardwon.agents.settings.mcp import SERVER, is_server_command
from hardwon.core.errors import NOT_TOML, ConfigError
from hardwon.core.model import Json

PLUGIN = "hardwon_memory"  # gptme imports it by this name, which must not hide a real `hardwon`

_SWITCHED_ON = "true # switched on by Hardwon"
_PLACEHOLDER = "hardwon-switch"
_LINES = r"(?:\n(?![ \t]*\[).*)*"  # all up to the next header
_MCP_BLOCK = re.compile(rf"^[ \t]*\[\[?[ \t]*mcp[ \t]*[.\]].*{_LINES}", re.MULTILINE)
_SERVER_BLOCK = re.compile(
    rf"^[ \t]*\[\[[ \t]*mcp\.servers[ \t]*\]\].*{_LINES}(?:\n[ \t]*\[mcp\.servers\..*{_LINES})*", re.MULTILINE
)


class Settings:
    def __init__(self, path: Path) -> None:
        self.file = read(path)
        # New lines end in LF, so a file that is CRLF throughout is edited as LF.
        self._crlf = "\r\n" in self.file.text and not re.search(r"(?<!\r)\n", self.file.text)
        self._text = self.file.text.replace("\r\n", "\n") if self._crlf else self.file.text
        try:
            self._original = tomllib.loads(self._text)
        except NOT_TOML as error:
            raise ConfigError(f"{path} is not valid TOML: {error}.") from error

    def get(self, table: str, key: str, kind: type = list) -> Any:
        """None if it is missing."""
        section = self._values().get(table, {})
        if not isinstance(section, dict):
            raise ConfigError(f"{self.file.path}: {table} should be a table, under [{table}].")
        if (value := section.get(key)) is not None and not isinstance(value, kind):
            shape = "a list, in [ ]" if kind is list else "true or false"
            raise ConfigError(f"{self.file.path}: {table}.{key} should be {shape}.")
        return value

    def install(self, plugin: str, command: list[str]) -> list[PlannedEdit]:
        servers = self._servers()
        named = next((index for index, server in enumerate(servers) if server.get("name") == SERVER), None)
        try:
            if [path for path in self._paths() if _is_our_path(path)] != [plugin]:
                self._remove_paths()
                self._add_path(plugin)
            if named is None:
                # Not if that would also start servers that the user has switched off.
                if not self.get("mcp", "enabled", bool) and not any(one.get("enabled", True) for one in servers):
                    self._switch_mcp_on()
                self._add_server({"name": SERVER, "command": command[0], "args": command[1:]})
            elif _is_our_server(servers[named]) and servers[named]["command"] != command[0]:
                document = self._document()
                document["mcp"]["servers"][named]["command"] = command[0]
                self._text = document.as_string()
        except (TOMLKitError, UnicodeError) as error:
            raise self._too_odd() from error
        return self._changes(f"load the plugin in {plugin}, and register the MCP server")

    def uninstall(self) -> list[PlannedEdit]:
        try:
            self._remove_paths()
            for index, server in reversed(list(enumerate(self._servers()))):
                if _is_our_server(server):
                    self._remove_server(index)
        except TOMLKitError as error:
            raise self._too_odd() from error
        if not any(server.get("enabled", True) for server in self._servers()):
            self._text = self._text.replace(_SWITCHED_ON, "false")
        return self._changes("remove Hardwon's plugin and MCP server")

    def _paths(self) -> list[Any]:
        return self.get("plugins", "paths") or []

    def _servers(self) -> list[Json]:
        return [server if isinstance(server, dict) else {} for server in self.get("mcp", "servers") or []]

    def _add_path(self, path: str) -> None:
        document = self._document()
        document.setdefault("plugins", {}).setdefault("paths", []).append(path)
        self._text = document.as_string()

    def _remove_paths(self) -> None:
        for index in reversed([index for index, path in enumerate(self._paths()) if _is_our_path(path)]):
            document = self._document()
            del document["plugins"]["paths"][index]
            self._text = document.as_string()

    def _switch_mcp_on(self) -> None:
        """With a comment, by which uninstalling knows to switch it off again."""
        document = self._document()
        table = document.setdefault("mcp", {})
        table["enabled"] = True if isinstance(table, InlineTable) else _PLACEHOLDER
        self._text = document.as_string().replace(f'"{_PLACEHOLDER}"', _SWITCHED_ON)

    def _add_server(self, server: Json) -> None:
        document = self._document()
        table = document.get("mcp", {})
        if isinstance(table, InlineTable) or isinstance(table.get("servers"), Array):
            entry = tomlkit.inline_table()
            entry.update(server)
            table.setdefault("servers", []).append(entry)
            self._text = document.as_string()
            return
        blocks = list(_SERVER_BLOCK.finditer(self._text)) or list(_MCP_BLOCK.finditer(self._text))
        at = _end_of_keys(blocks[-1]) if blocks else len(self._text.rstrip("\n"))
        self._text = f"{self._text[:at]}\n\n[[mcp.servers]]\n{tomlkit.dumps(server).rstrip()}{self._text[at:]}"

    def _remove_server(self, index: int) -> None:
        if len(blocks := list(_SERVER_BLOCK.finditer(self._text))) == len(self._servers()):
            self._text = self._text[: blocks[index].start()].rstrip("\n") + self._text[_end_of_keys(blocks[index]) :]
        else:
            document = self._document()
            del document["mcp"]["servers"][index]
            self._text = document.as_string()

    def _document(self) -> Any:
        return tomlkit.parse(self._text)

    def _values(self) -> Json:
        try:
            return tomllib.loads(self._text)
        except NOT_TOML as error:
            raise self._too_odd() from error

    def _changes(self, description: str) -> list[PlannedEdit]:
        if repr(_theirs(self._values())) != repr(_theirs(self._original)):  # as text, because nan != nan
            raise self._too_odd()
        return self.file.changed_to(self._text.replace("\n", "\r\n") if self._crlf else self._text, description)

    def _too_odd(self) -> ConfigError:
        return ConfigError(f"{self.file.path} cannot be edited safely. Give [plugins] and [mcp] plain sections.")


def _is_our_path(path: object) -> bool:
    return isinstance(path, str) and path.endswith(f"/gptme/{PLUGIN}")


def _is_our_server(server: object) -> bool:
    return isinstance(server, dict) and server.get("name") == SERVER and is_server_command(server.get("command"))


def _end_of_keys(block: re.Match[str]) -> int:
    """Comments and blank lines at the end of a block are about what comes next."""
    lines = block[0].split("\n")
    while not lines[-1].strip() or lines[-1].lstrip().startswith("#"):
        lines.pop()
    return block.start() + len("\n".join(lines))


def _theirs(values: Json) -> list[object]:
    """All that an edit of ours must leave as it was."""
    rest = dict(values)
    plugins, mcp = dict(rest.pop("plugins", {})), dict(rest.pop("mcp", {}))
    paths = [path for path in plugins.pop("paths", []) if not _is_our_path(path)]
    servers = [server for server in mcp.pop("servers", []) if not _is_our_server(server)]
    mcp.pop("enabled", None)
    return [rest, plugins, mcp, paths, servers]
