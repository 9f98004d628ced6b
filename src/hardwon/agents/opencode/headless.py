"""Asks OpenCode's model one question."""

import json
import re
from pathlib import Path

from hardwon.agents.fields import embedded, mapping, mappings, string, strings, token_count, user_home
from hardwon.agents.headless import Launch, Reply
from hardwon.agents.settings import layers
from hardwon.core.model import Json

PROGRAM, LOGIN = "opencode", "opencode auth login"

_OFF = ("PROJECT_CONFIG", "CLAUDE_CODE", "EXTERNAL_SKILLS", "AUTOUPDATE", "AUTOCOMPACT", "LSP_DOWNLOAD")
# A title of ours saves the request that would make one.
_FLAGS = ["--pure", "--agent=hardwon", "--title=Hardwon", "--format=json", "--print-logs", "--log-level=ERROR"]
_FAILED = r'message="stream error".*error\.error="(.*)"\n'  # it would try five times more
_FREE = "opencode"  # the provider that answers with no login


def ask(launch: Launch, instructions: str, material: str) -> Reply:
    launch.environ.update({f"OPENCODE_DISABLE_{name}": "1" for name in _OFF}, OPENCODE_DB=":memory:")
    shown = launch.run(["debug", "config", "--pure"])
    if shown.code:
        return Reply(error=shown.complaint)
    own = embedded(shown.out)
    # "{env:NAME}" in a prompt would be replaced, but not in a file that the prompt names.
    agent = {"mode": "primary", "prompt": f"{{file:{launch.write('instructions', instructions).as_posix()}}}"}
    settings = {
        "agent": {"hardwon": agent | {"permission": {"*": "deny"}}},
        "mcp": {name: {"enabled": False} for name in mapping(own.get("mcp"))},
        "share": "disabled",
        "snapshot": False,
    }
    if not _chose_free_provider(launch, own):
        settings["disabled_providers"] = [*strings(own.get("disabled_providers")), _FREE]
    given = embedded(launch.environ.get("OPENCODE_CONFIG_CONTENT"))
    merged = {key: mapping(given.get(key)) | mapping(settings[key]) for key in ("agent", "mcp")}
    launch.environ["OPENCODE_CONFIG_CONTENT"] = json.dumps(given | settings | merged)
    done = launch.run(
        ["run", *_FLAGS, *([f"--model={launch.model}"] if launch.model else [])],
        material,
        retrying=_FAILED + '|"type":"tool_use"',
    )
    if failed := re.search(_FAILED, done.err):
        return Reply(error=failed[1])
    counts = [mapping(mapping(event.get("part")).get("tokens")) for event in done.events("step_finish")]
    if done.code == 0 and counts:
        text = "".join(string(mapping(event.get("part")).get("text")) for event in done.events("text"))
        return Reply(text, sum(token_count(count, "total") or 0 for count in counts) or None)
    if "NoProvidersError" in done.out + done.err:
        return Reply(error="it has no provider with a login, and no model was chosen")
    error = mapping((done.events("error") or [{}])[-1].get("error"))
    return Reply(error=string(mapping(error.get("data")).get("message")) or done.complaint)


def _chose_free_provider(launch: Launch, own: Json) -> bool:
    """With nothing set up, OpenCode would send the user's history to a service that they never chose."""
    state = Path(launch.environ.get("XDG_STATE_HOME") or user_home(launch.environ) / ".local/state", "opencode")
    recent = [one for found in layers.found([state / "model.json"], "recent") for one in mappings(found.value)]
    names = [launch.model, string(own.get("model")), *(string(one.get("providerID")) for one in recent)]
    return next(filter(None, names), "").partition("/")[0] == _FREE
