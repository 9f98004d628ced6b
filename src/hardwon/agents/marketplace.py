"""The plugin of this repository's marketplace, as the agents that can install it have it in their settings."""

from collections.abc import Callable, Mapping
from pathlib import Path

from hardwon.agents import claude_code, codex, copilot
from hardwon.agents.fields import mapping, user_home
from hardwon.agents.installer import InstallTarget
from hardwon.agents.settings import layers
from hardwon.core.findings import Check

_PLUGIN = "hardwon@"  # and the marketplace's name
_SETTINGS: dict[str, Callable[[Mapping[str, str]], Path]] = {
    "claude-code": lambda environ: claude_code.config_folder(environ) / "settings.json",
    "codex": lambda environ: codex.config_folder(environ) / "config.toml",
    "copilot": lambda environ: copilot.config_folder(environ) / "settings.json",
}


def is_enabled(agent: str, site: InstallTarget) -> bool:
    if agent not in _SETTINGS:
        return False
    files = [_SETTINGS[agent](site.environ)]
    if agent == "claude-code":
        names = ("settings.json", "settings.local.json")
        files += [folder / ".claude" / name for name in names for folder in layers.project_folders(site)]
    found = layers.found(files, "plugins" if agent == "codex" else "enabledPlugins")
    states = {name: state for one in found for name, state in mapping(one.value).items() if name.startswith(_PLUGIN)}
    return any(state is True or mapping(state).get("enabled") for state in states.values())


def check(agent: str, site: InstallTarget, of_installer: list[Check]) -> Check:
    """For an agent that has the plugin alone. Its script looks for the program in the same places."""
    if switched_off := [one for one in of_installer if one.detail.startswith("Hardwon's hooks are switched off")]:
        return switched_off[0]
    program = site.launcher.exists() or (user_home(site.environ) / ".local/bin/hardwon-hook").exists()
    if not (program or site.has_program("hardwon-hook")):
        mend = f"Put `hardwon-hook` on the PATH, or run `hardwon setup --agent {agent}`."
        return Check("plugin", "broken", "It is installed, but cannot find Hardwon.", mend)
    if agent == "codex":
        trusted = [mapping(one.value) for one in layers.found([_SETTINGS[agent](site.environ)], "hooks.state")]
        if not any(key.startswith(_PLUGIN) for states in trusted for key in states):
            return Check("plugin", "warning", "Its hooks are not trusted.", "Start Codex, type /hooks and trust them.")
    return Check("plugin", "ok", "It is installed, and finds Hardwon.")
