"""Sets Cursor up: the user's `hooks.json`, in which each event has a flat list of handlers, and `mcp.json`."""

from pathlib import Path

from hardwon.agents.cursor import NAME, config_folder
from hardwon.agents.cursor.hooks import MOMENTS
from hardwon.agents.fields import mapping
from hardwon.agents.installer import InstallTarget, PlannedEdit, Probe, is_hook_command
from hardwon.agents.settings import mcp_table
from hardwon.agents.settings.described import timeouts
from hardwon.agents.settings.file import SettingsFile, read
from hardwon.agents.settings.json_edit import JsonDocument
from hardwon.core.findings import Check


def detected(site: InstallTarget) -> bool:
    return config_folder(site.environ).is_dir() or site.has_program("cursor") or site.has_program("cursor-agent")


def install(site: InstallTarget) -> list[PlannedEdit]:
    hooks_file, hooks = _open(site)
    command, touched = site.hook_command(NAME), []
    if hooks.get(["version"]) is None:
        hooks.set(["version"], 1)
    for event, timeout in (timeouts(MOMENTS) | {"preCompact": 10}).items():
        before = hooks.text
        if present := _ours(hooks, event):  # a timeout or matcher that the user has tuned is theirs
            hooks.set(["hooks", event, present[0], "command"], command)
            for repeat in reversed(present[1:]):
                hooks.remove(["hooks", event, repeat])
        else:
            hooks.append(["hooks", event], {"command": command, "timeout": timeout})
        if hooks.text != before:
            touched.append(event)
    described = f"run {site.launcher} on {', '.join(touched)}" if touched else "state the format's version"
    return hooks_file.changed_to(hooks.text, described) + mcp_table.install(site, hooks_file.path.with_name("mcp.json"))


def uninstall(site: InstallTarget) -> list[PlannedEdit]:
    """Emptied `hooks` and `mcpServers` objects stay, because Cursor requires them."""
    hooks_file, hooks = _open(site)
    for event in hooks.get(["hooks"], dict) or {}:
        for index in reversed(_ours(hooks, event)):
            hooks.remove(["hooks", event, index])
            hooks.prune(["hooks", event])
    return [  # in reverse, so that a folder that set-up made is empty when its turn comes
        *mcp_table.uninstall(hooks_file.path.with_name("mcp.json")),
        *hooks_file.changed_to(hooks.text, "remove Hardwon's hooks"),
    ]


def checks(site: InstallTarget) -> list[Check]:
    file, hooks = _open(site)
    if (version := hooks.get(["version"])) not in (1, None):
        detail = f"{file.path} has the version {version!r}, and Hardwon's hooks are written for version 1."
        return [Check("settings", "warning", detail, "See in Cursor's settings, under Hooks, that they have loaded.")]
    return []


def probe(site: InstallTarget, session: str, folder: Path, prompt: str) -> Probe | None:
    hooks, event = _open(site)[1], "beforeSubmitPrompt"
    payload = {"hook_event_name": event, "conversation_id": session, "workspace_roots": [str(folder)], "prompt": prompt}
    return next((Probe(hooks.get(["hooks", event, index, "command"]), payload) for index in _ours(hooks, event)), None)


def _open(site: InstallTarget) -> tuple[SettingsFile, JsonDocument]:
    file = read(config_folder(site.environ) / "hooks.json")
    return file, JsonDocument(file.text, str(file.path))


def _ours(hooks: JsonDocument, event: str) -> list[int]:
    handlers = hooks.get(["hooks", event])
    return [
        index
        for index, handler in enumerate(handlers if isinstance(handlers, list) else ())
        if is_hook_command(mapping(handler).get("command"), NAME)
    ]
