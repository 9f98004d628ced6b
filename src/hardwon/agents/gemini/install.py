"""Sets Gemini CLI up as an extension. The user's settings stay untouched, and its hooks run in every folder."""

from dataclasses import replace
from pathlib import Path

from hardwon.agents.fields import mapping, strings
from hardwon.agents.gemini import NAME, config_folder
from hardwon.agents.installer import InstallTarget, PlannedEdit, Probe
from hardwon.agents.settings import layers, mcp_table
from hardwon.agents.settings.file import read
from hardwon.agents.settings.hook_table import HookTable
from hardwon.agents.settings.json_edit import JsonDocument
from hardwon.core.errors import ConfigError
from hardwon.core.findings import Check

EXTENSION = "hardwon"
# In milliseconds. PreCompress is left out: it fires before every request, and says nothing about a compaction.
TIMEOUTS = {
    "SessionStart": 15_000,
    "BeforeAgent": 15_000,
    "BeforeTool": 10_000,
    "AfterTool": 10_000,
    "AfterAgent": 15_000,
    "SessionEnd": 10_000,
}
_ABOUT = {"name": EXTENSION, "version": "1.0.0", "description": "One local memory for all of your coding agents"}


def detected(site: InstallTarget) -> bool:
    return config_folder(site.environ).is_dir() or site.has_program("gemini")


def install(site: InstallTarget) -> list[PlannedEdit]:
    file = read(_manifest(site))
    manifest = JsonDocument(file.text, str(file.path))
    for key, value in _ABOUT.items():
        if manifest.get([key]) is None:
            manifest.set([key], value)
    mcp_table.register(manifest, site)
    described = file.changed_to(manifest.text, "an extension that holds the hooks and the MCP server")
    return [*described, *_table(site).install(site, TIMEOUTS, name=EXTENSION)]


def uninstall(site: InstallTarget) -> list[PlannedEdit]:
    """The files go, the inner one first, unless the user has put something of their own in them."""
    table, file = _table(site), read(_manifest(site))
    changes, manifest = table.uninstall(), JsonDocument(file.text, str(file.path))
    mcp_table.unregister(manifest)
    manifest.prune(["mcpServers"])
    changes += file.changed_to(manifest.text, "remove Hardwon's extension")
    is_spent = not table.handlers() and set(manifest.get([]) or ()) <= set(_ABOUT)
    folders = (table.file.path.parent, file.path.parent)  # the client warns of an extension that has no manifest
    return [replace(change, after=None, folders=folders) for change in changes] if is_spent else changes


def checks(site: InstallTarget) -> list[Check]:
    found = _table(site).strictness(mark_allowed=False)
    path = config_folder(site.environ) / "settings.json"
    try:
        JsonDocument(read(path).text, str(path))
    except ConfigError as error:
        return [*found, Check("settings", "broken", str(error), "Correct it: Gemini CLI does not start until then.")]
    return [*found, *_switches(site, path), *_switched_off(site)]


def _switches(site: InstallTarget, own: Path) -> list[Check]:
    folder = layers.system_folder(
        site, linux="etc/gemini-cli", mac="Library/Application Support/GeminiCli", windows="C:/ProgramData/gemini-cli"
    )
    system = Path(site.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or folder / "settings.json")
    defaults = Path(site.environ.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or system.with_name("system-defaults.json"))
    files = [defaults, own, *(top / ".gemini/settings.json" for top in layers.project_folders(site)), system]
    ours = {EXTENSION, *site.own_commands(NAME)}
    obstacles = [
        *(one for one in layers.deciding(files, "hooksConfig.enabled") if one.value is False),
        *(one for one in layers.found(files, "hooksConfig.disabled") if ours.intersection(strings(one.value))),
        # It lists the sources that extensions may be installed from, and ours has none.
        *(one for one in layers.deciding(files, "security.allowedExtensions") if one.value),
    ]
    return [layers.obstacle(one, [system]) for one in obstacles]


def probe(site: InstallTarget, session: str, folder: Path, prompt: str) -> Probe | None:
    return _table(site).probe("BeforeAgent", {"session_id": session, "cwd": str(folder), "prompt": prompt})


def _switched_off(site: InstallTarget) -> list[Check]:
    path = config_folder(site.environ) / "extensions" / "extension-enablement.json"
    rules = strings(mapping(JsonDocument(read(path).text, str(path)).get([EXTENSION])).get("overrides"))
    if folders := [rule[1:] for rule in rules if rule.startswith("!")]:
        detail = f"Hardwon's extension is disabled in {', '.join(folders)}."
        return [Check("extension", "warning", detail, f"To use it there, run `gemini extensions enable {EXTENSION}`.")]
    return []


def _manifest(site: InstallTarget) -> Path:
    return config_folder(site.environ) / "extensions" / EXTENSION / "gemini-extension.json"


def _table(site: InstallTarget) -> HookTable:
    return HookTable(_manifest(site).parent / "hooks" / "hooks.json", NAME)
