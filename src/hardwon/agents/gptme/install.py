"""Sets gptme up: a plugin in Hardwon's home, and the entries in the user's `config.toml` that lead to it."""

from datetime import datetime
from pathlib import Path

from hardwon.agents.fields import strings, user_home
from hardwon.agents.gptme import NAME
from hardwon.agents.gptme.settings import PLUGIN, Settings
from hardwon.agents.installer import InstallTarget, PlannedEdit, Probe
from hardwon.agents.settings import layers
from hardwon.agents.settings.mcp import server_command
from hardwon.agents.settings.plugin_file import PluginFile, source
from hardwon.core.findings import Check
from hardwon.core.home import Home


def detected(site: InstallTarget) -> bool:
    return _config(site).parent.is_dir() or site.has_program("gptme")


def install(site: InstallTarget) -> list[PlannedEdit]:
    package, hooks = _files(site)
    settings = Settings(_config(site)).install(site.with_tilde(_folder(site)), server_command(site))
    return [*package.install(""), *hooks.install(source(site, "gptme/plugin.py")), *settings]


def uninstall(site: InstallTarget) -> list[PlannedEdit]:
    package, hooks = _files(site)
    return [*Settings(_config(site)).uninstall(), *hooks.uninstall(), *package.uninstall()]


def checks(site: InstallTarget) -> list[Check]:
    main, local = Settings(_config(site)), Settings(_config(site).with_name("config.local.toml"))

    def deciding(table: str, key: str, kind: type = list) -> Settings:
        return main if local.get(table, key, kind) is None else local

    found = []
    if main.file.has_mark:
        detail = f"{main.file.path} starts with a byte order mark, which gptme cannot read."
        found.append(Check("settings", "broken", detail, "Save it as UTF-8 without one."))
    spellings = (str(_folder(site)), site.with_tilde(_folder(site)))
    if deciding("plugins", "paths") is local and not any(path in spellings for path in local.get("plugins", "paths")):
        mend = f"Add {_folder(site)} to plugins.paths in {local.file.path}."
        found.append(Check("settings", "broken", f"{local.file.path} replaces the list of plugin folders.", mend))
    allowing = deciding("plugins", "enabled")
    own = [layers.Setting("", allowing.get("plugins", "enabled"), allowing.file.path)]
    projects = layers.deciding((folder / "gptme.toml" for folder in layers.project_folders(site)), "plugins.enabled")
    lists = [one for one in own + projects if strings(one.value)]  # gptme joins them
    if lists and not any(PLUGIN in one.value for one in lists):
        mend = f'Add "{PLUGIN}" to plugins.enabled in {lists[0].path}.'
        found.append(Check("plugin", "broken", "gptme loads only the plugins that you have listed.", mend))
    if not (switch := deciding("mcp", "enabled", bool)).get("mcp", "enabled", bool):
        mend = f"To give gptme Hardwon's tools, set enabled = true under [mcp] in {switch.file.path}."
        found.append(Check("MCP", "warning", "MCP is switched off.", mend))
    return found


def probe(site: InstallTarget, session: str, folder: Path, prompt: str) -> Probe | None:
    message = {"role": "user", "content": prompt, "timestamp": datetime.now().isoformat()}
    payload = {"hook": "turn.pre", "logdir": str(folder / session), "workspace": str(folder), "messages": [message]}
    return _files(site)[1].probe(site, NAME, payload)


def _config(site: InstallTarget) -> Path:
    return user_home(site.environ) / ".config/gptme/config.toml"  # gptme takes no notice of XDG_CONFIG_HOME here


def _folder(site: InstallTarget) -> Path:
    return Home(site.home).plugins / NAME / PLUGIN


def _files(site: InstallTarget) -> tuple[PluginFile, PluginFile]:
    """The least that gptme takes for a plugin."""
    return PluginFile(_folder(site) / "__init__.py"), PluginFile(_folder(site) / "hooks" / "events.py")
