"""Sets Cline up with one plugin file, and registers the MCP server."""

from pathlib import Path

from hardwon.agents.cline import NAME, config_folder, data_folder
from hardwon.agents.fields import strings
from hardwon.agents.installer import InstallTarget, PlannedEdit, Probe
from hardwon.agents.settings import layers, mcp_table
from hardwon.agents.settings.plugin_file import PluginFile, source
from hardwon.core.findings import Check


def detected(site: InstallTarget) -> bool:
    return config_folder(site.environ).is_dir() or site.has_program("cline")


def install(site: InstallTarget) -> list[PlannedEdit]:
    code = source(site, "ask.js", "cline/plugin.js")
    server = mcp_table.install(site, _servers(site), timeout=60)  # or it gets 10 seconds to start, however busy
    return PluginFile(_plugin(site)).install(code) + server


def uninstall(site: InstallTarget) -> list[PlannedEdit]:
    return mcp_table.uninstall(_servers(site)) + PluginFile(_plugin(site)).uninstall()


def checks(site: InstallTarget) -> list[Check]:
    disabled = layers.found([data_folder(site.environ) / "settings/global-settings.json"], "disabledPlugins")
    return [layers.obstacle(one) for one in disabled if str(_plugin(site)) in strings(one.value)]


def probe(site: InstallTarget, session: str, folder: Path, prompt: str) -> Probe | None:
    message = {"id": session, "role": "user", "content": f"<user_input>{prompt}</user_input>"}
    payload = {"event": "beforeRun", "session": session, "cwd": str(folder), "messages": [message]}
    return PluginFile(_plugin(site)).probe(site, NAME, payload)


def _plugin(site: InstallTarget) -> Path:
    return config_folder(site.environ) / "plugins" / "hardwon.js"


def _servers(site: InstallTarget) -> Path:
    usual = data_folder(site.environ) / "settings" / "cline_mcp_settings.json"
    return Path(site.environ.get("CLINE_MCP_SETTINGS_PATH") or usual)
