"""A settings file as text, whatever its format, and the way back to the same encoding."""

import codecs
from dataclasses import dataclass, field
from pathlib import Path

from hardwon.agents.installer import PlannedEdit
from hardwon.core.errors import ConfigError

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass(frozen=True, slots=True)
class SettingsFile:
    path: Path
    data: bytes | None = field(repr=False)  # None: there is no such file
    text: str = field(repr=False)  # without the byte order mark; line ends are the file's own
    mark: bytes = b""

    def changed_to(self, text: str, description: str, steps: tuple[str, ...] = ()) -> list[PlannedEdit]:
        """The change that gives the file this text, if it takes one."""
        if text == self.text:
            return []
        return [
            PlannedEdit(
                self.path, self.data, self.mark + text.encode(_MARKS.get(self.mark, "utf-8")), description, steps
            )
        ]


def read(path: Path) -> SettingsFile:
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        return SettingsFile(path, None, "")
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from error
    mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
    body, encoding = data[len(mark) :], _MARKS.get(mark, "utf-8")
    try:
        return SettingsFile(path, data, body.decode(encoding), mark)
    except UnicodeDecodeError as error:
        line = body[: error.start].decode(encoding, "replace").count("\n") + 1
        raise ConfigError(f"{path}, line {line}: this is not {encoding.upper()} text. Save it as UTF-8.") from error
