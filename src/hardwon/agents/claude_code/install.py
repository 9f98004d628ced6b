"""Sets Claude Code up: hooks in the user's `settings.json`, and the MCP server."""

from pathlib import Path

from hardwon.agents.claude_code import NAME, config_folder, mcp
from hardwon.agents.fields import strings
from hardwon.agents.installer import InstallTarget, PlannedEdit, Probe
from hardwon.agents.settings import layers
from hardwon.agents.settings.hook_table import HookTable, group
from hardwon.core.findings import Check
from hardwon.core.model import Json

# In seconds. They only matter when something hangs, and leave room for a cold start on a busy machine.
TIMEOUTS = {
    "SessionStart": 15,
    "SubagentStart": 10,
    "UserPromptSubmit": 10,
    "PreToolUse": 10,
    "PostToolUse": 10,
    "PostToolUseFailure": 10,
    "Stop": 15,
    "SubagentStop": 15,
    "SessionEnd": 10,
}
_READS = "Read|Grep|Glob"
_OTHER_TOOLS = f"^(?!({_READS})$)"


def hook_groups(command: str, before_read: str) -> dict[str, list[Json]]:
    """The whole `hooks` table. `before_read` is `command` with `installer.BEFORE_READ` after the agent's name.

    No digest replaces what was read, so the client need not wait while that is recorded.
    """
    for_reads: dict[str, Json] = {"PreToolUse": {"command": before_read}}
    for_reads["PostToolUse"] = {"command": command, "async": True}
    return {
        event: [group(command, timeout, _OTHER_TOOLS), group(timeout=timeout, matcher=_READS, **for_reads[event])]
        if event in for_reads
        else [group(command, timeout)]
        for event, timeout in TIMEOUTS.items()
    }


def detected(site: InstallTarget) -> bool:
    return config_folder(site.environ).is_dir() or site.has_program("claude")


def install(site: InstallTarget) -> list[PlannedEdit]:
    groups = hook_groups(site.hook_command(NAME), site.hook_command(NAME, before_read=True))
    return _table(site).install_groups(site, groups) + mcp.install(site)


def uninstall(site: InstallTarget) -> list[PlannedEdit]:
    return _table(site).uninstall() + mcp.uninstall(site)


def checks(site: InstallTarget) -> list[Check]:
    table = _table(site)
    return [*table.strictness(mark_allowed=True), *_switches(site, table.file.path)]


def _switches(site: InstallTarget, own: Path) -> list[Check]:
    system = layers.system_folder(
        site,
        linux="etc/claude-code",
        mac="Library/Application Support/ClaudeCode",
        windows="C:/Program Files/ClaudeCode",
    )
    managed = [system / "managed-settings.json", *sorted(system.glob("managed-settings.d/[!.]*.json"))]
    names = ("settings.json", "settings.local.json")
    projects = [folder / ".claude" / name for name in names for folder in layers.project_folders(site)]
    decided = [
        *layers.deciding([own, *projects, *managed], "disableAllHooks"),
        *layers.deciding(managed, "allowManagedHooksOnly"),
        *layers.deciding(managed, "strictPluginOnlyCustomization"),  # true, or a list of what it covers
    ]
    found = [layers.obstacle(one, managed) for one in decided if one.value is True or "hooks" in strings(one.value)]
    return found + layers.switching_off(site, "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")


def probe(site: InstallTarget, session: str, folder: Path, prompt: str) -> Probe | None:
    payload = {"session_id": session, "prompt_id": session, "cwd": str(folder), "prompt": prompt}
    return _table(site).probe("UserPromptSubmit", payload)


def _table(site: InstallTarget) -> HookTable:
    return HookTable(config_folder(site.environ) / "settings.json", NAME)
