"""Asks Gemini CLI's model one question. It has few flags for that, so its folder gets a project's settings."""

import json
import shutil

from hardwon.agents import paths
from hardwon.agents.fields import mapping, string, token_count
from hardwon.agents.gemini import config_folder
from hardwon.agents.headless import Launch, Reply
from hardwon.agents.settings import layers

PROGRAM, LOGIN = "gemini", "gemini"

_SETTINGS = {
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "ide": {"enabled": False},
    "experimental": {"enableAgents": False, "autoMemory": False},
    "general": {"maxAttempts": 1, "retryFetchErrors": False, "enableAutoUpdate": False},
    "context": {"includeDirectoryTree": False, "memoryBoundaryMarkers": []},
    "model": {"maxSessionTurns": 1},
    "billing": {"overageStrategy": "never"},
}
_SWITCHES = {
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
    "GEMINI_CLI_NO_RELAUNCH": "true",
    "GEMINI_SANDBOX": "false",
    "NO_BROWSER": "true",
    "NO_COLOR": "1",
}
_FLAGS = ["--extensions=none", "--allowed-mcp-server-names=none", "--approval-mode=default"]
# With a pattern, the rule refuses each call and leaves the list of tools alone.
_DENY = '[[rule]]\ntoolName = "*"\nargsPattern = ".*"\ndecision = "deny"\npriority = 999\n'


def ask(launch: Launch, instructions: str, material: str) -> Reply:
    # In a prompt, an old "@path" would send that file, and there is no escape that the model would not see.
    system = launch.write("system.md", f"{instructions}\n\n{material}")
    launch.environ.update(_SWITCHES, GEMINI_SYSTEM_MD=str(system))
    try:
        reply = _try(launch, [])
        # The client sends an empty list of tools, which some of Google's services refuse.
        return _try(launch, ["list_directory"]) if "tool_type" in reply.error else reply
    finally:
        _delete_transcripts(launch)


def _try(launch: Launch, tools: list[str]) -> Reply:
    launch.write(f"{launch.cwd.name}/.gemini/settings.json", json.dumps(_SETTINGS | {"tools": {"core": tools}}))
    options = [f"--model={_model(launch)}", f"--policy={launch.write('deny.toml', _DENY)}"]
    done = launch.run(
        [*_FLAGS, *options, "--output-format=stream-json"],
        "Answer now, as your instructions say.",
        retrying=r"Attempt 1 failed.*Retrying",
    )
    result = (done.events("result") or [{}])[-1]
    tokens = token_count(result.get("stats"), "total_tokens")
    if result.get("status") != "success":
        return Reply("", tokens, string(mapping(result.get("error")).get("message")) or done.complaint)
    said = [string(event.get("content")) for event in done.events("message") if event.get("role") == "assistant"]
    return Reply("".join(said), tokens)


def _model(launch: Launch) -> str:
    """Never "auto", which asks another model to choose, and tries that one again after a rate limit."""
    saved = [string(one.value) for one in layers.found([config_folder(launch.environ) / "settings.json"], "model.name")]
    names = [launch.model, launch.environ.get("GEMINI_MODEL", ""), *saved]
    return next((name for name in names if name and not name.startswith("auto")), "flash")


def _delete_transcripts(launch: Launch) -> None:
    """It cannot be told to keep none."""
    for marker in config_folder(launch.environ).glob("tmp/*/.project_root"):
        if paths.side_file(marker).strip().lower() == str(launch.cwd).lower():
            shutil.rmtree(marker.parent, ignore_errors=True)
