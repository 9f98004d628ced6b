"""Writes the marketplace and the plugin's manifests. Each agent's hooks are those that its installer would write."""

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hardwon.agents.installer import InstallTarget, installers

ROOT = Path(__file__).parents[1]
ABOUT = {
    "name": "hardwon",
    "description": "One local memory for all of your coding agents: recall, a brief for each session, and gates.",
}
SERVER = ["${CLAUDE_PLUGIN_ROOT}/scripts/mcp"]
# Codex expands no variable here, and a `cwd` of the plugin's folder would hide the project from the server.
CODEX_SERVER = (
    'for mcp in "${CODEX_HOME:-$HOME/.codex}"/plugins/cache/*/hardwon/*/scripts/mcp; do :; done; sh "$mcp" "$0"'
)
# For each agent: the manifest that it reads before any other, and how it starts the server.
HOSTS: dict[str, tuple[str, dict[str, Any]]] = {
    "claude-code": (".claude-plugin", {"args": SERVER}),
    "codex": (
        ".codex-plugin",
        {"args": ["-c", CODEX_SERVER], "env_vars": ["CODEX_HOME", "HARDWON_HOME", "XDG_DATA_HOME"]},
    ),
    "copilot": (".plugin", {"args": SERVER, "cwd": "."}),  # which is the project, and by default the plugin's folder
}


def hooks(agent: str) -> dict[str, Any]:
    with TemporaryDirectory() as home:
        site = InstallTarget({"HOME": home}, Path(home, "hardwon"), is_windows=False, is_portable=False)
        edits = [edit.after for edit in installers()[agent].install(site) if b"hardwon-hook" in (edit.after or b"")]
    settings = json.loads(edits[0] or b"")

    def through_plugin(value: Any, event: str) -> Any:
        if isinstance(value, dict):
            return {key: through_plugin(inner, event) for key, inner in value.items()}
        if isinstance(value, list):
            return [through_plugin(inner, event) for inner in value]
        script = f'sh "${{CLAUDE_PLUGIN_ROOT}}/scripts/hook" {agent} {event}'
        return re.sub(rf"\S*hardwon-hook\S* {agent}", script, value) if isinstance(value, str) else value

    return settings | {"hooks": {event: through_plugin(groups, event) for event, groups in settings["hooks"].items()}}


def files() -> dict[str, str]:
    listing = ABOUT | {"owner": {"name": "Hardwon"}, "plugins": [ABOUT | {"source": "./plugin"}]}
    made: dict[str, Any] = {".claude-plugin/marketplace.json": listing}
    for agent, (folder, server) in HOSTS.items():
        made[f"plugin/hooks/{agent}.json"] = hooks(agent)
        made[f"plugin/{folder}/plugin.json"] = ABOUT | {
            "author": {"name": "Hardwon"},
            "license": "MIT",
            "hooks": f"./hooks/{agent}.json",
            "mcpServers": {"hardwon": {"command": "sh", **server, "args": [*server["args"], agent]}},
        }
    return {name: json.dumps(content, indent=2) + "\n" for name, content in made.items()}


if __name__ == "__main__":
    for name, text in files().items():
        (ROOT / name).parent.mkdir(exist_ok=True)
        (ROOT / name).write_text(text, "utf-8")
