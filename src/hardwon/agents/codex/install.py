"""Sets Codex up: the MCP server, and hooks in `hooks.json`. Trusting those is the user's step, and never ours."""

from pathlib import Path

from hardwon.agents.codex import NAME, config_folder, mcp, trust
from hardwon.agents.fields import mapping
from hardwon.agents.installer import InstallTarget, PlannedEdit, Probe
from hardwon.agents.settings import layers
from hardwon.agents.settings.hook_table import HookTable
from hardwon.core.findings import Check

# In seconds. They are part of what the user trusts. Codex allows SessionEnd no more than 3.
TIMEOUTS = {
    "SessionStart": 15,
    "SubagentStart": 10,
    "UserPromptSubmit": 10,
    "PreToolUse": 10,
    "PostToolUse": 10,
    "Stop": 15,
    "SubagentStop": 15,
    "SessionEnd": 3,
}


def detected(site: InstallTarget) -> bool:
    return config_folder(site.environ).is_dir() or site.has_program("codex")


def install(site: InstallTarget) -> list[PlannedEdit]:
    return _table(site).install(site, TIMEOUTS) + mcp.install(site)


def uninstall(site: InstallTarget) -> list[PlannedEdit]:
    return _table(site).uninstall() + mcp.uninstall(site)


def checks(site: InstallTarget) -> list[Check]:
    table = _table(site)
    found = table.strictness(mark_allowed=False)
    refused = [f"the key {key!r}" for key in table.document.get([]) or {} if key not in ("hooks", "description")]
    if any(handler.definition.get("type") == "http" for handler in table.handlers()):
        refused.append("a hook of the type http")
    for thing in refused:
        detail = f"{table.file.path} has {thing}, so Codex ignores all of it."
        found.append(Check("settings", "broken", detail, f"Remove {thing} from {table.file.path}."))
    return [*found, *mcp.checks(site), *(_switches(site) or [trust.check(table.file.path, table.ours())])]


def _switches(site: InstallTarget) -> list[Check]:
    system = layers.system_folder(site, linux="etc/codex", mac="etc/codex", windows="C:/ProgramData/OpenAI/Codex")
    own = config_folder(site.environ) / "config.toml"
    managed = [system / "managed_config.toml", system / "requirements.toml"]
    folders = layers.project_folders(site)
    # Codex reads a project's settings only once the project is trusted.
    known = [mapping(one.value) for one in layers.found([own], "projects")]
    levels = (mapping(projects.get(str(folder))).get("trust_level") for projects in known for folder in folders)
    trusted = [folder / ".codex/config.toml" for folder in folders] if "trusted" in levels else []
    features = layers.deciding(
        [system / "config.toml", own, *trusted, *managed], "features.codex_hooks", "features.hooks"
    )
    off = [one for one in features if one.value is False]
    off += [one for one in layers.deciding(managed[1:], "allow_managed_hooks_only") if one.value is True]
    return [layers.obstacle(one, managed) for one in off]


def probe(site: InstallTarget, session: str, folder: Path, prompt: str) -> Probe | None:
    payload = {"session_id": session, "turn_id": session, "cwd": str(folder), "prompt": prompt}
    return _table(site).probe("UserPromptSubmit", payload)


def _table(site: InstallTarget) -> HookTable:
    return HookTable(config_folder(site.environ) / "hooks.json", NAME, positional=True)
