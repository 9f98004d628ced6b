"""One headless session of each real client. Their settings and logs are under the test's HOME."""

import contextlib
import json
import os
import subprocess
import threading
from pathlib import Path
from unittest import mock

from tests.rig import isolation
from tests.rig.stage import URL
from tests.support.commands import BIN

# Context sizes at which each host compacts.
CLAUDE_CODE_FULL = 990_000
CODEX_FULL = 260_000
RATE_LIMIT = {
    "status": 429,
    "error": {"type": "rate_limit_error", "message": "Limit"},
    "headers": {"x-should-retry": "false"},
}
_CODEX_QUIET = ["check_for_update_on_startup=false", "analytics.enabled=false", "feedback.enabled=false"]


def claude_code(
    folder,
    prompt,
    steps=(),
    *,
    subagent_steps=(),
    arguments=(),
    allow="Bash,Read,Edit,Write,Agent",
    typed=True,
    answers="",
):
    """A prompt that is `typed` comes as from an app that a person uses, and any other as from a script."""
    command = [isolation.program("claude"), "-p", prompt, "--permission-mode", "manual", "--allowedTools", allow]
    if answers:
        streams = ["--input-format=stream-json", "--output-format=stream-json", "--permission-prompt-tool=stdio"]
        command = [*isolation.user("claude-code", prompt, answers), *command[:2], *command[3:], *streams, "--verbose"]
    return isolation.play(
        [*command, *arguments],
        folder,
        {"main": steps, "subagent": subagent_steps},
        ANTHROPIC_BASE_URL=URL,
        ANTHROPIC_API_KEY="scripted",
        CLAUDE_CODE_TMPDIR=isolation.environment()["TMPDIR"],
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
        DISABLE_AUTOUPDATER="1",
        **({"CLAUDE_CODE_ENTRYPOINT": "sdk-ts"} if typed else {}),
    )


def codex(folder, prompt, steps=(), *, subagent_steps=(), arguments=(), model=None, typed=True):
    """The default model calls tools from a script; "gpt-5.5" calls them directly."""
    provider = f'model_providers.scripted={{name="scripted",base_url="{URL}/v1",env_key="SCRIPTED_API_KEY"}}'
    command = [*_codex("exec", "model_provider=scripted", provider), "--sandbox", "workspace-write"]
    command += ["--model", model] if model else []
    # Codex otherwise waits for no server, and a scripted model answers before one can start.
    for server in {step["mcp"].partition("/")[0] for step in steps if "mcp" in step}:
        command += ["-c", f"mcp_servers.{server}.required=true"]
    script = {"main": steps, "subagent": subagent_steps}
    app = {"CODEX_INTERNAL_ORIGINATOR_OVERRIDE": "codex_sdk_ts"} if typed else {}
    return isolation.play([*command, *arguments, prompt], folder, script, SCRIPTED_API_KEY="scripted", **app)


def resumed(agent, folder, steps):
    """The client as `hardwon resume-in` starts it, from another folder."""
    play = isolation.play

    def through_hardwon(command, folder, script, **variables):
        path = f"{Path(command[0]).parent}{os.pathsep}{isolation.environment()['PATH']}"
        resume = [str(BIN / "hardwon"), "resume-in", agent, "--project", str(folder), "--", *filter(None, command[1:])]
        return play(resume, Path.home(), script, PATH=path, **variables)

    with mock.patch.object(isolation, "play", through_hardwon):
        return (codex if agent == "codex" else claude_code)(folder, "", steps)


def codex_hooks():
    """Codex's own list of the configured hooks: `key`, `command`, `currentHash`, `trustStatus` and more."""
    with _codex_server() as call:
        return call("hooks/list", cwds=[os.getcwd()])["data"][0]["hooks"]


def trust_codex_hooks():
    """What the user does in Codex's /hooks review."""
    state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in codex_hooks()}
    with _codex_server() as call:
        call("config/batchWrite", edits=[{"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}])


def _codex(subcommand, *settings):
    Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").mkdir(exist_ok=True)
    options = [word for setting in (*_CODEX_QUIET, *settings) for word in ("-c", setting)]
    return [isolation.program("codex"), subcommand, *options]


@contextlib.contextmanager
def _codex_server():
    def call(method, **params):
        print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
        answer = next(message for message in map(json.loads, server.stdout) if message.get("id") == method)
        assert "result" in answer, answer
        return answer["result"]

    command, pipe = [*isolation.offline(), *_codex("app-server")], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=isolation.environment()) as server:
        watchdog = threading.Timer(isolation.TIME_LIMIT, server.terminate)
        watchdog.start()
        try:
            call("initialize", clientInfo={"name": "tests", "version": "0"})
            yield call
        finally:
            watchdog.cancel()
