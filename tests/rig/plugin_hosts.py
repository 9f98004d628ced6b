"""One headless session of OpenCode, Pi or gptme. The model is named from outside, so no settings file is touched."""

import json
from pathlib import Path

from tests.rig import isolation
from tests.rig.stage import URL

CONTEXT = 100_000
FULL = 99_000  # the context size at which OpenCode and Pi compact


def opencode(folder, prompt, steps=(), *, subagent_steps=(), arguments=(), settings=None):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{URL}/v1", "apiKey": "scripted"},
        "models": {"scripted": {"tool_call": True, "limit": {"context": CONTEXT, "output": 4000}}},
    }
    config = {"model": "rig/scripted", "enabled_providers": ["rig"], "provider": {"rig": provider}, "share": "disabled"}
    quiet = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    return isolation.play(
        [isolation.program("opencode"), "run", *arguments, prompt],
        folder,
        {"main": steps, "subagent": subagent_steps},
        OPENCODE_CONFIG_CONTENT=json.dumps(config | (settings or {})),
        npm_config_offline="true",  # or it spends a minute trying to install its plugin types
        **{f"OPENCODE_DISABLE_{feature}": "1" for feature in quiet},
    )


def pi_command():
    """Pi needs a newer Node than the other clients, and has its own beside it."""
    return [isolation.program(name, "pi/node_modules/.bin") for name in ("node", "pi")] + ["--model", "rig/scripted"]


def pi(folder, prompt, steps=(), *, subagent_steps=(), arguments=(), more_prompts=(), answers=""):
    """With `answers`, a user is there to confirm or refuse."""
    provider = {"baseUrl": f"{URL}/v1", "api": "openai-completions", "apiKey": "scripted"}
    provider["models"] = [{"id": "scripted", "contextWindow": CONTEXT}]
    models = Path.home() / ".pi/agent/models.json"
    models.parent.mkdir(parents=True, exist_ok=True)
    models.write_text(json.dumps({"providers": {"rig": provider}}))
    script = {"main": steps, "subagent": subagent_steps}
    if answers:
        user = isolation.user("pi", prompt, answers)
        return isolation.play([*user, *pi_command(), "--mode", "rpc"], folder, script, PI_OFFLINE="1")
    return isolation.play([*pi_command(), *arguments, "--print", prompt, *more_prompts], folder, script, PI_OFFLINE="1")


def gptme(folder, prompt, steps=(), *, subagent_steps=(), arguments=(), **variables):
    command = [isolation.program("gptme", "gptme/bin"), "--non-interactive", "--model", "local/scripted"]
    return isolation.play(
        [*command, *arguments, prompt],
        folder,
        {"main": steps, "subagent": subagent_steps},
        OPENAI_BASE_URL=f"{URL}/v1",
        GPTME_TIKTOKEN_TIMEOUT="0",  # its vocabulary is a download
        PYTEST_CURRENT_TEST="",  # under which gptme raises errors that it would otherwise report
        **variables,
    )
