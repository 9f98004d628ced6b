"""One headless session of each client that `.ci/run` installs only for `--full`. No hook or MCP setting is touched."""

import json
import os
from pathlib import Path

from tests.rig import isolation
from tests.rig.stage import URL

CONTEXT = 100_000
FULL = 99_000  # the context size at which they compact


def program(name):
    return isolation.program(name, "full/node_modules/.bin")


def copilot(folder, prompt, steps=(), *, subagent_steps=(), arguments=(), allow=("--allow-all",)):
    return copilot_command(folder, [*allow, *arguments, "--prompt", prompt], steps, subagent_steps)


def copilot_command(folder, arguments, steps=(), subagent_steps=()):
    return _play(
        [program("copilot"), *arguments],
        folder,
        steps,
        subagent_steps,
        COPILOT_OFFLINE="true",
        COPILOT_PROVIDER_BASE_URL=f"{URL}/v1",
        COPILOT_PROVIDER_MAX_PROMPT_TOKENS=str(CONTEXT),
        COPILOT_MODEL="scripted",
        COPILOT_PKG_CACHE_HOME=str(Path(program("copilot")).parents[2] / "unpacked"),  # or each home gets a copy
    )


def qwen(folder, prompt, steps=(), *, subagent_steps=(), arguments=(), allow=("--yolo",)):
    command = [program("qwen"), "--auth-type", "openai", *allow, *arguments, "--prompt", prompt]
    model = {"OPENAI_BASE_URL": f"{URL}/v1", "OPENAI_MODEL": "scripted", "OPENAI_API_KEY": "scripted"}
    return _play(command, folder, steps, subagent_steps, **model)


def kimi(folder, prompt, steps=(), *, subagent_steps=(), arguments=()):
    model = {"BASE_URL": f"{URL}/v1", "NAME": "scripted", "API_KEY": "scripted", "PROVIDER_TYPE": "openai"}
    variables = {f"KIMI_MODEL_{name}": value for name, value in (model | {"MAX_CONTEXT_SIZE": str(CONTEXT)}).items()}
    return _play([program("kimi"), *arguments, "--prompt", prompt], folder, steps, subagent_steps, **variables)


def droid(folder, prompt, steps=(), *, subagent_steps=(), arguments=(), typed=True):
    """A prompt that is `typed` comes as from an app that a person uses, and any other as from a script."""
    model = {"model": "scripted", "id": "custom:scripted", "baseUrl": f"{URL}/v1", "apiKey": "scripted"}
    model["provider"] = "generic-chat-completion-api"
    _write(".factory/settings.local.json", {"customModels": [model]})
    command = [program("droid"), "exec", "--model", model["id"], "--auto", "high", *arguments]
    streams = ["--input-format", "stream-jsonrpc", "--output-format", "stream-jsonrpc"]
    command = [*isolation.user("droid", prompt, ""), *command, *streams] if typed else [*command, prompt]
    return _play(command, folder, steps, subagent_steps, FACTORY_DROID_AUTO_UPDATE_ENABLED="false")


def cline(folder, prompt, steps=(), *, subagent_steps=(), arguments=(), allow=("--auto-approve", "true")):
    """Without `--act`, it goes on until the model calls a tool to say that it has finished.

    Unless its backend is local, it leaves a daemon running.
    """
    name = "openai-compatible"
    settings = {"provider": name, "apiKey": "scripted", "model": "scripted", "baseUrl": f"{URL}/v1"}
    provider = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}
    _write(
        ".cline/data/settings/providers.json", {"version": 1, "lastUsedProvider": name, "providers": {name: provider}}
    )
    command = [program("cline"), "--act", *allow, *arguments, prompt]
    variables = {"NO_AUTO_UPDATE": "1", "SESSION_BACKEND_MODE": "local", "PLUGIN_IMPORT_TIMEOUT_MS": "90000"}
    return _play(command, folder, steps, subagent_steps, **{f"CLINE_{name}": one for name, one in variables.items()})


def _write(name, settings):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings))


def _play(command, folder, steps, subagent_steps, **variables):
    """Qwen Code and Kimi Code need the newer Node that Pi has."""
    path = os.path.dirname(isolation.program("node", "pi/node_modules/.bin")) + os.pathsep + os.environ["PATH"]
    return isolation.play(command, folder, {"main": steps, "subagent": subagent_steps}, PATH=path, **variables)
