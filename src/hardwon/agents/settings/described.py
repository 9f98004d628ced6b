"""The installers of agents that keep Claude Code's table of hooks, each of which is described as data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from hardwon.agents.base import Moment
from hardwon.agents.fields import mapping, strings
from hardwon.agents.installer import InstallTarget, PlannedEdit, Probe
from hardwon.agents.settings import layers, mcp_table
from hardwon.agents.settings.file import read
from hardwon.agents.settings.hook_table import HookTable
from hardwon.agents.settings.json_edit import JsonDocument
from hardwon.core.findings import Check

EXTENSION = "hardwon"
_ABOUT = {"name": EXTENSION, "version": "1.0.0", "description": "One local memory for all of your coding agents"}


def timeouts(moments: Mapping[str, Moment], unit: int = 1) -> dict[str, int]:
    """They only matter when something hangs, and leave room for a cold start on a busy machine."""
    slow = ("session_start", "prompt", "turn_end")
    return {name: unit * (15 if moment in slow else 10) for name, moment in moments.items()}


@dataclass(frozen=True)
class Settings:
    """An agent whose hooks and MCP server go into the user's own files. Its command has its name."""

    agent: str
    folder: Callable[[Mapping[str, str]], Path]
    moments: Mapping[str, Moment]
    servers: str = "mcp.json"  # the file with `mcpServers`
    off_switch: str = ""  # the setting that is true when all hooks are off
    project_folder: str = ""  # where a project has settings of its own
    off_variables: tuple[str, ...] = ()

    def detected(self, site: InstallTarget) -> bool:
        return self.folder(site.environ).is_dir() or site.has_program(self.agent)

    def install(self, site: InstallTarget) -> list[PlannedEdit]:
        return self.install_hooks(site) + mcp_table.install(site, self.path(site, self.servers))

    def uninstall(self, site: InstallTarget) -> list[PlannedEdit]:
        return mcp_table.uninstall(self.path(site, self.servers)) + self.uninstall_hooks(site)

    def checks(self, site: InstallTarget) -> list[Check]:
        names = ("settings.json", "settings.local.json")
        projects = [top / self.project_folder / name for top in layers.project_folders(site) for name in names]
        decided = layers.deciding([self.path(site, names[0]), *projects], self.off_switch)
        found = [layers.obstacle(one) for one in decided if one.value is True]
        return found + layers.switching_off(site, *self.off_variables)

    def probe(self, site: InstallTarget, session: str, folder: Path, prompt: str) -> Probe | None:
        event = next(name for name, moment in self.moments.items() if moment == "prompt")
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(folder), "prompt": prompt}
        commands = self.commands(site, event)
        return Probe(commands[0], payload | {"submitted_prompt": prompt}) if commands else None

    def path(self, site: InstallTarget, name: str) -> Path:
        return self.folder(site.environ) / name

    def tables(self, site: InstallTarget) -> list[HookTable]:
        """Of those that have an event, the last overrides the others. A new event goes into the first."""
        return [HookTable(self.path(site, "settings.json"), self.agent)]

    def install_hooks(self, site: InstallTarget) -> list[PlannedEdit]:
        tables, edits = self.tables(site), list[PlannedEdit]()
        for table in tables:
            events = {name: one for name, one in timeouts(self.moments).items() if _deciding(tables, name) is table}
            edits += table.install(site, events)
        return edits

    def uninstall_hooks(self, site: InstallTarget) -> list[PlannedEdit]:
        return [edit for table in self.tables(site) for edit in table.uninstall()]

    def commands(self, site: InstallTarget, event: str) -> list[str]:
        return [handler.definition["command"] for handler in _deciding(self.tables(site), event).ours(event)]


def _deciding(tables: list[HookTable], event: str) -> HookTable:
    return next((table for table in reversed(tables) if table.has(event)), tables[0])


class Extension(Settings):
    """Gemini CLI's way: a folder of our own holds the hooks and the server, and the user's settings stay untouched."""

    def install(self, site: InstallTarget) -> list[PlannedEdit]:
        file = read(self._manifest(site))
        manifest = JsonDocument(file.text, str(file.path))
        for key, value in _ABOUT.items():
            if manifest.get([key]) is None:
                manifest.set([key], value)
        mcp_table.register(manifest, site)
        described = file.changed_to(manifest.text, "an extension that holds the hooks and the MCP server")
        shell = {"shell": "powershell"} if site.is_windows and self.agent == "qwen" else {}  # or it would be cmd
        return described + self.tables(site)[0].install(site, timeouts(self.moments, 1000), name=EXTENSION, **shell)

    def uninstall(self, site: InstallTarget) -> list[PlannedEdit]:
        """The files go, the inner one first, unless the user has put something of their own in them."""
        (table,), file = self.tables(site), read(self._manifest(site))
        changes, manifest = table.uninstall(), JsonDocument(file.text, str(file.path))
        mcp_table.unregister(manifest)
        manifest.prune(["mcpServers"])
        changes += file.changed_to(manifest.text, "remove Hardwon's extension")
        is_spent = not table.handlers() and set(manifest.get([]) or ()) <= set(_ABOUT)
        folders = (table.file.path.parent, file.path.parent)  # the client warns of an extension that has no manifest
        return [replace(change, after=None, folders=folders) for change in changes] if is_spent else changes

    def checks(self, site: InstallTarget) -> list[Check]:
        found = self.tables(site)[0].strictness(mark_allowed=False) + super().checks(site)
        path = self.path(site, "extensions/extension-enablement.json")
        rules = strings(mapping(JsonDocument(read(path).text, str(path)).get([EXTENSION])).get("overrides"))
        if folders := [rule[1:] for rule in rules if rule.startswith("!")]:
            detail = f"Hardwon's extension is disabled in {', '.join(folders)}."
            mend = f"To use it there, run `{self.agent} extensions enable {EXTENSION}`."
            found.append(Check("extension", "warning", detail, mend))
        return found

    def tables(self, site: InstallTarget) -> list[HookTable]:
        return [HookTable(self._manifest(site).parent / "hooks" / "hooks.json", self.agent)]

    def _manifest(self, site: InstallTarget) -> Path:
        return self.path(site, f"extensions/{EXTENSION}/{self.agent}-extension.json")
