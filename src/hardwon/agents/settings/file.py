"""A settings file as text, whatever its format, and the way back to the same encoding."""

from dataclasses import dataclass, field
from pathlib import Path

from hardwon.agents.installer import PlannedEdit
from hardwon.core.decoding import encoding_of
from hardwon.core.errors import ConfigError


@dataclass(frozen=True, slots=True)
class SettingsFile:
    path: Path
    data: bytes | None = field(repr=False)  # None: there is no such file
    text: str = field(repr=False)  # without the byte order mark; line ends are the file's own
    encoding: str = "utf-8"

    @property
    def has_mark(self) -> bool:
        return self.encoding != "utf-8"

    def changed_to(self, text: str, description: str, steps: tuple[str, ...] = ()) -> list[PlannedEdit]:
        """The change that gives the file this text, if it takes one."""
        if text == self.text:
            return []
        return [PlannedEdit(self.path, self.data, text.encode(self.encoding), description, steps)]


def read(path: Path) -> SettingsFile:
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        return SettingsFile(path, None, "")
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from error
    encoding = encoding_of(data)
    try:
        return SettingsFile(path, data, data.decode(encoding), encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
        expected = error.encoding.upper()
        raise ConfigError(f"{path}, line {line}: this is not {expected} text. Save it as UTF-8.") from error
