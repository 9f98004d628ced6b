"""Asks Claude Code's model one question."""

import time

from hardwon.agents.claude_code import state_file
from hardwon.agents.fields import embedded, mapping, string, strings, timestamp, token_count
from hardwon.agents.headless import Launch, Reply
from hardwon.agents.settings import layers

PROGRAM, LOGIN = "claude", "claude auth login"

# Not --bare, which ignores a subscription's login.
_FLAGS = ["--print", "--safe-mode", "--tools=", "--strict-mcp-config", "--disable-slash-commands", "--max-turns=1"]
_FLAGS += ["--no-session-persistence", "--output-format=stream-json", "--verbose"]
_SWITCHES = {
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or an old prompt's "@path" would send that file
    "DISABLE_PROMPT_CACHING": "1",  # writing to the cache costs more, and no request is sent twice
    "DISABLE_AUTOUPDATER": "1",
}
# Of a session that Hardwon was started from.
_INHERITED = ("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_RETRY_WATCHDOG")
_USAGE = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def ask(launch: Launch, instructions: str, material: str) -> Reply:
    for name in _INHERITED:
        launch.environ.pop(name, None)
    launch.environ.update(_SWITCHES)
    _prefer_subscription(launch)
    options = [f"--system-prompt-file={launch.write('instructions', instructions)}"]
    options += [f"--model={launch.model}"] if launch.model else []
    # The line break keeps a leading slash from being taken for a command.
    done = launch.run([*_FLAGS, *options], "\n" + material, retrying='"subtype":"api_retry"')
    result = (done.events("result") or [{}])[-1]
    tokens = token_count(result.get("usage"), *_USAGE)
    if result and not result.get("is_error"):
        return Reply(string(result.get("result")), tokens)
    limits = [mapping(event.get("rate_limit_info")) for event in done.events("rate_limit_event")]
    ends = [timestamp(limit.get("resetsAt")) for limit in limits if limit.get("status") == "rejected"]
    last = result or (done.events("system") or [{}])[-1]
    said = string(last.get("result") or last.get("error")) or " ".join(strings(last.get("errors")))
    return Reply("", tokens, said or done.complaint, max(0, max(ends, default=0) - time.time()))


def _prefer_subscription(launch: Launch) -> None:
    """In a terminal, it uses a key from the environment only once that is approved. With --print it never asks."""
    if not (key := launch.environ.get("ANTHROPIC_API_KEY", "").strip()):
        return
    answers = layers.found([state_file(launch.environ)], "customApiKeyResponses.approved")
    if not any(key[-20:] in strings(answer.value) for answer in answers):
        del launch.environ["ANTHROPIC_API_KEY"]
        if not embedded(launch.run(["auth", "status"]).out).get("loggedIn"):
            launch.environ["ANTHROPIC_API_KEY"] = key
