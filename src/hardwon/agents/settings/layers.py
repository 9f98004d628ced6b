"""Settings that a host reads besides the user's own: a project's, and an administrator's. We only ever read these."""

import sys
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from hardwon.agents.fields import mapping, user_home
from hardwon.agents.installer import InstallTarget
from hardwon.agents.settings.file import read
from hardwon.agents.settings.json_edit import JsonDocument
from hardwon.core.errors import NOT_TOML, ConfigError
from hardwon.core.findings import Check


class Setting(NamedTuple):
    name: str
    value: Any
    path: Path


def project_folders(site: InstallTarget) -> list[Path]:
    """From the top of the repository down to where the command runs. The home's own settings are no project's."""
    try:
        here = site.folder or Path.cwd()
    except OSError:
        return []
    folders = [here, *here.parents]
    top = next((number for number, folder in enumerate(folders) if (folder / ".git").exists()), 0)
    return [folder for folder in reversed(folders[: top + 1]) if folder != user_home(site.environ)]


def system_folder(site: InstallTarget, *, linux: str, mac: str, windows: str) -> Path:
    if site.is_windows:
        return Path(windows)
    return site.system_root / (mac if sys.platform == "darwin" else linux)


def found(paths: Iterable[Path], *names: str) -> list[Setting]:
    """Each file's value for any of these dotted names, in order. A file that cannot be read sets nothing."""
    settings = []
    for path in paths:
        try:
            text = read(path).text
            whole = tomllib.loads(text) if path.suffix == ".toml" else JsonDocument(text, str(path)).get([])
        except (*NOT_TOML, ConfigError):
            continue
        for name in names:
            value = whole
            for key in name.split("."):
                value = mapping(value).get(key)
            settings += [] if value is None else [Setting(name, value, path)]
    return settings


def deciding(paths: Iterable[Path], *names: str) -> list[Setting]:
    """The one that counts, if there is one, where a later file overrides an earlier."""
    return found(paths, *names)[-1:]


def switching_off(site: InstallTarget, *variables: str) -> list[Check]:
    given = (name for name in variables if site.environ.get(name, "").lower() in ("1", "true"))
    return [Check("settings", "broken", f"{one} switches Hardwon's hooks off.", f"Unset {one}.") for one in given]


def obstacle(setting: Setting, managed: Iterable[Path] = ()) -> Check:
    who = "Ask whoever manages this machine to remove" if setting.path in managed else "Remove"
    detail = f"Hardwon's hooks are switched off by {setting.name} in {setting.path}."
    return Check("settings", "broken", detail, f"{who} {setting.name} there.")
