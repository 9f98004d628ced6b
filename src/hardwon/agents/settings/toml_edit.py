"""Edits one top-level key of a TOML file.

Tables are added and taken out as text, so that nothing else moves, and each edit is checked by parsing it. Only a
layout that defeats this, such as an inline `key = { ... }`, is left to tomlkit.
"""

import copy
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from hardwon.agents.installer import PlannedEdit
from hardwon.agents.settings.file import read
from hardwon.core.errors import NOT_TOML, ConfigError
from hardwon.core.model import Json


class TomlFile:
    def __init__(self, path: Path, key: str, kind: type, header: str) -> None:
        """`header` shows the user how an entry under `key` begins."""
        self.file, self._key, self._empty, self._header = read(path), key, {key: kind()}, header
        try:
            self._settings = self._empty | tomllib.loads(self.file.text)
        except NOT_TOML as error:
            reason = str(error).replace("end of document", f"the end, line {len(self.file.text.splitlines())}")
            raise ConfigError(f"{path} is not valid TOML: {reason}") from error
        self.value = self._settings[key]
        if not isinstance(self.value, kind):
            raise ConfigError(f"{path}: {key} should be a table, as in {header}.")

    def followed_by(self, text: str, *tables: str) -> str:
        newline = "\r\n" if "\r\n" in self.file.text else "\n"
        for table in tables:
            text += (newline if text else "") + table.replace("\n", newline)
        return text

    def without(self, is_ours: Callable[[Json], bool]) -> str:
        """The text less some tables. Comments stay: one at the end of a table is most likely about the next."""
        kept: list[str] = []
        for table in re.split(r"(?m)^(?=[ \t]*\[)", self.file.text):
            lines = table.splitlines(True)
            with suppress(*NOT_TOML):
                if is_ours(tomllib.loads(table)):
                    lines = [line for line in lines if not line.strip() or line.lstrip().startswith("#")]
                    kept = kept[:-1] if kept and not kept[-1].strip() else kept
            kept += lines
        return "".join(kept)

    def edited(self, edit: Callable[[Any], object], as_text: str, description: str) -> list[PlannedEdit]:
        """`edit` changes the parsed settings, and `as_text` is a guess at the file that results."""
        wanted = copy.deepcopy(self._settings)
        edit(wanted)
        if self._means(as_text, wanted):
            return self.file.changed_to(as_text, description)
        with suppress(TOMLKitError):
            document = tomlkit.parse(self.file.text)
            edit(document)
            if self._means(text := tomlkit.dumps(document), wanted):
                return self.file.changed_to(text, description)
        raise ConfigError(f"{self.file.path}: cannot edit {self._key} safely. Give each entry a {self._header} table.")

    def _means(self, text: str, wanted: Json) -> bool:
        try:
            return self._empty | tomllib.loads(text) == wanted
        except NOT_TOML:
            return False
