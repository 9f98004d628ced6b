"""A file of our own code that a host loads. A first line marks it as ours, so that a namesake is never touched."""

import json
import sys
from importlib.resources import files
from pathlib import Path

from hardwon.agents.installer import USUAL_HOMES, InstallTarget, PlannedEdit, Probe
from hardwon.agents.settings.file import read
from hardwon.agents.settings.mcp import server_command
from hardwon.core.errors import ConfigError
from hardwon.core.model import Json

_MARK = "Written by `hardwon setup`, which overwrites edits. `hardwon uninstall` removes it."


def source(site: InstallTarget, *names: str) -> str:
    """The files of these names under `hardwon.agents`, joined, with this site's commands filled in."""
    text = "\n".join(files("hardwon.agents").joinpath(name).read_text("utf-8") for name in names)
    # Split first, so that a path cannot be taken for a placeholder.
    pieces = [piece.replace('"@server@"', _server_literal(site)) for piece in text.split('"@launcher@"')]
    return _launcher_literal(site, names[-1]).join(pieces)


def _launcher_literal(site: InstallTarget, file: str) -> str:
    """A plugin in Python lies in Hardwon's home. One in JavaScript lies among dotfiles, which may be shared."""
    return ascii(str(site.launcher)) if file.endswith(".py") else _javascript_path(site, site.launcher)


def _server_literal(site: InstallTarget) -> str:
    return f"[{_javascript_path(site, Path(server_command(site)[0]))}]"


def _javascript_path(site: InstallTarget, program: Path) -> str:
    homes = site.homes_from_user()
    ends = [json.dumps(f"/{home}/bin/{program.name}") for home in homes]
    if homes == USUAL_HOMES and site.home.match(homes[sys.platform == "darwin"]):
        return f'process.env.HOME + (process.platform === "darwin" ? {ends[1]} : {ends[0]})'
    if homes:
        return "process.env.HOME + " + json.dumps(site.with_tilde(program).removeprefix("~"))
    return json.dumps(str(program))


class PluginFile:
    def __init__(self, path: Path) -> None:
        self._file = read(path)
        self._heading = f"{'#' if path.suffix == '.py' else '//'} {_MARK}"
        self._is_ours = self._file.text.lstrip().startswith(self._heading)

    def install(self, code: str) -> list[PlannedEdit]:
        file, text = self._file, f"{self._heading}\n{code}"
        if file.text.strip() and not self._is_ours:
            raise ConfigError(f"{file.path} is not Hardwon's. Give it another name, and run set-up again.")
        if file.data == text.encode():
            return []
        return [PlannedEdit(file.path, file.data, text.encode(), "the plugin that connects the agent to Hardwon")]

    def uninstall(self) -> list[PlannedEdit]:
        return [PlannedEdit(self._file.path, self._file.data, None, "remove Hardwon's plugin")] if self._is_ours else []

    def probe(self, site: InstallTarget, agent: str, payload: Json) -> Probe | None:
        """The command that the plugin runs. One that names another home already shows as needing a change."""
        literals = (_launcher_literal(each, self._file.path.name) for each in (site, site.in_full))
        runs_ours = self._is_ours and any(literal in self._file.text for literal in literals)
        return Probe(site.hook_command(agent), payload) if runs_ours else None
