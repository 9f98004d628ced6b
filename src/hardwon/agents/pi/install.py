"""Sets Pi up with one extension file, which also registers the MCP server. No settings are edited."""

from fnmatch import fnmatch
from pathlib import Path

from hardwon.agents.fields import strings
from hardwon.agents.installer import InstallTarget, PlannedEdit, Probe
from hardwon.agents.pi import NAME, config_folder
from hardwon.agents.settings import layers
from hardwon.agents.settings.plugin_file import PluginFile, source
from hardwon.core.findings import Check

_PLUGIN = "extensions/hardwon.js"


def detected(site: InstallTarget) -> bool:
    return config_folder(site.environ).is_dir()  # other programs are called `pi` too


def install(site: InstallTarget) -> list[PlannedEdit]:
    return _plugin(site).install(source(site, "ask.js", "pi/plugin.js"))


def uninstall(site: InstallTarget) -> list[PlannedEdit]:
    return _plugin(site).uninstall()


def checks(site: InstallTarget) -> list[Check]:
    settings = config_folder(site.environ) / "settings.json"
    plugin = settings.parent / _PLUGIN
    names = (plugin.name, _PLUGIN, plugin.as_posix())
    for one in layers.found([settings], "extensions"):
        entries = [entry[0] + entry[1:].removeprefix("./") for entry in strings(one.value)]
        matched = any(entry[0] == "!" and fnmatch(name, entry[1:]) for entry in entries for name in names)
        forced = {sign for sign in "+-" for name in names[1:] if sign + name in entries}
        if "-" in forced or (matched and not forced):
            detail = f"Hardwon's extension is switched off by `extensions` in {settings}."
            return [Check("settings", "broken", detail, "Switch it on with `pi config`.")]
    return []


def probe(site: InstallTarget, session: str, folder: Path, prompt: str) -> Probe | None:
    payload = {
        "event": {"type": "before_agent_start", "prompt": prompt},
        "session": {"id": session, "cwd": str(folder)},
        "inputs": [{"text": prompt, "source": "interactive"}],
    }
    return _plugin(site).probe(site, NAME, payload)


def _plugin(site: InstallTarget) -> PluginFile:
    return PluginFile(config_folder(site.environ) / _PLUGIN)
