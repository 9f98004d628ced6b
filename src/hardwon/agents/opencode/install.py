"""Sets OpenCode up with one plugin file, which also registers the MCP server. No settings are edited."""

import time
from pathlib import Path

from hardwon.agents.installer import InstallTarget, PlannedEdit, Probe
from hardwon.agents.opencode import NAME, config_folder, data_folder
from hardwon.agents.settings import layers
from hardwon.agents.settings.plugin_file import PluginFile, source
from hardwon.core.findings import Check


def detected(site: InstallTarget) -> bool:
    return config_folder(site.environ).is_dir() or data_folder(site.environ).is_dir() or site.has_program("opencode")


def install(site: InstallTarget) -> list[PlannedEdit]:
    return _plugin(site).install(source(site, "ask.js", "opencode/plugin.js"))


def uninstall(site: InstallTarget) -> list[PlannedEdit]:
    return _plugin(site).uninstall()


def checks(site: InstallTarget) -> list[Check]:
    return layers.switching_off(site, "OPENCODE_PURE")


def probe(site: InstallTarget, session: str, folder: Path, prompt: str) -> Probe | None:
    output = {"message": {"time": {"created": time.time()}}, "parts": [{"type": "text", "text": prompt}]}
    payload = {"hook": "chat.message", "session": {"id": session, "directory": str(folder)}, "output": output}
    return _plugin(site).probe(site, NAME, payload)


def _plugin(site: InstallTarget) -> PluginFile:
    return PluginFile(config_folder(site.environ) / "plugins" / "hardwon.js")
