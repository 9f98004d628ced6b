"""Asks Codex's model one question. The user's settings stay in force, since they may name a model provider."""

import json
import re

from hardwon.agents.codex import config_folder
from hardwon.agents.fields import embedded, mapping, mappings, string, token_count
from hardwon.agents.headless import Launch, Reply
from hardwon.agents.settings import layers
from hardwon.core.model import Json

PROGRAM, LOGIN = "codex", "codex login"

# As settings, because --disable fails on a feature that this version does not have.
_FEATURES = """hooks memories plugins apps multi_agent multi_agent_v2 goals shell_tool unified_exec shell_snapshot
    view_image image_generation sleep_tool tool_suggest code_mode code_mode_only code_mode_host browser_use computer_use
    unbounded_connection_retries""".split()  # noqa: SIM905
_SETTINGS: Json = {
    "features": dict.fromkeys(_FEATURES, False),
    "tools": {"experimental_request_user_input": {"enabled": False}, "update_plan": {"enabled": False}},
    "agents": {"enabled": False},
    "web_search": "disabled",
    "notify": [],
    "approval_policy": "never",
    "project_root_markers": [],
    "project_doc_max_bytes": 0,
    "developer_instructions": "",
    "include_permissions_instructions": False,
    "include_environment_context": False,
}
# A model's entry in the catalogue brings tools that no setting removes.
_NO_TOOLS: Json = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
# A dropped connection may be tried again. A refusal, or a call to a tool that is not there, may not.
_RETRYING = (
    r'(?m)^\{"type":"error","message":"Reconnecting.*(?:status:? 4\d\d|[Rr]ate.limit).*\n| ERROR codex_core::tools'
)


def ask(launch: Launch, instructions: str, material: str) -> Reply:
    settings = _SETTINGS | _provider(launch)
    # Some models get this file twice, so it is kept short.
    settings["model_instructions_file"] = str(launch.write("instructions", "Do as the message says, without tools."))
    named = sorted(set(re.findall(r"\$([a-zA-Z][\w:-]{0,63})", material)))  # an old "$name" would send that skill
    settings["skills"] = {"include_instructions": False, "config": [{"name": name, "enabled": False} for name in named]}
    listed = launch.run(["mcp", "list", "--json", "--config=features.plugins=false"])
    if listed.code:
        return Reply(error=listed.complaint)
    servers = mappings(embedded(f'{{"servers": {listed.out}}}').get("servers"))
    settings["mcp_servers"] = {string(server.get("name")): {"enabled": False} for server in servers}
    if models := mappings(embedded(launch.run(["debug", "models"]).out).get("models")):
        catalogue = {"models": [model | _NO_TOOLS for model in models]}
        settings["model_catalog_json"] = str(launch.write("models.json", json.dumps(catalogue)))
    arguments = ["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only"]
    arguments += [f"--model={launch.model}"] if launch.model else []
    arguments += [f"--config={name}={_inline(value)}" for name, value in settings.items()]
    done = launch.run(arguments, f"{instructions}\n\n{material}", retrying=_RETRYING)
    if ended := done.events("turn.completed"):
        items = [mapping(event.get("item")) for event in done.events("item.completed")]
        texts = [string(item.get("text")) for item in items if item.get("type") == "agent_message"]
        return Reply("".join(texts[-1:]), token_count(ended[-1].get("usage"), "input_tokens", "output_tokens"))
    said = string((done.events("error") or [{}])[-1].get("message"))
    return Reply(error=re.sub(r"^Reconnecting\S* \S+ \((.*)\)$", r"\1", said) or done.complaint)


def _provider(launch: Launch) -> Json:
    """Only a provider of the user's own can be told not to try again."""
    files = [config_folder(launch.environ) / "config.toml"]
    own = {name for table in layers.found(files, "model_providers") for name in mapping(table.value)}
    if "CODEX_API_KEY" in launch.environ and not own & {
        string(one.value) for one in layers.found(files, "model_provider")
    }:
        key = launch.environ.pop("CODEX_API_KEY")  # `codex exec` would prefer it to a login
        if launch.run(["login", "status"]).code:
            launch.environ["CODEX_API_KEY"] = key
    once = {"request_max_retries": 0, "stream_max_retries": 0}
    return {"model_providers": {name: once for name in own if not name.startswith("amazon-bedrock")}}


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_inline(key)}={_inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(_inline, value))}]"
    return json.dumps(value, ensure_ascii=False)
