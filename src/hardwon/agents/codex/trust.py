"""Reads which hooks the user has trusted. Codex skips any other hook without a word."""

import json
import os
import re
import tomllib
from hashlib import sha256
from pathlib import Path

from hardwon.agents.fields import mapping
from hardwon.agents.settings.file import read
from hardwon.agents.settings.hook_table import Handler
from hardwon.core.errors import NOT_TOML, ConfigError
from hardwon.core.findings import Check
from hardwon.core.model import Json

_REVIEW = "Start Codex, type /hooks and trust Hardwon's hooks. Until then Codex skips them."


def check(hooks_file: Path, handlers: list[Handler]) -> Check:
    config_file = hooks_file.with_name("config.toml")
    try:
        config = tomllib.loads(read(config_file).text)
    except (*NOT_TOML, ConfigError) as error:
        return Check("trust", "broken", f"Codex's own settings cannot be read: {error}", f"Correct {config_file}.")
    states = mapping(mapping(config.get("hooks")).get("state"))
    waiting = [handler.event for handler in handlers if not _runs(handler, hooks_file, states)]
    if waiting:
        # A warning: this is how every correct set-up ends, and the logs are still imported.
        which = "" if len(waiting) == len(handlers) else " for " + ", ".join(waiting)
        return Check("trust", "warning", f"The hooks{which} are not trusted, or are switched off.", _REVIEW)
    return Check("trust", "ok", "The hooks are trusted.")


def _runs(handler: Handler, hooks_file: Path, states: Json) -> bool:
    event = re.sub(r"(?<!^)(?=[A-Z])", "_", handler.event).lower()
    for folder in (hooks_file.parent, Path(os.path.realpath(hooks_file.parent))):
        if state := mapping(states.get(f"{folder / hooks_file.name}:{event}:{handler.group}:{handler.index}")):
            return state.get("enabled") is not False and state.get("trusted_hash") == _fingerprint(event, handler)
    return False


def _fingerprint(event: str, handler: Handler) -> str:
    """Codex's hash of a definition. It is not documented, so a test holds it to the real client's."""
    identity: Json = {"event_name": event, "hooks": [{"async": False, **handler.definition}]}
    if handler.matcher is not None:
        identity["matcher"] = handler.matcher
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + sha256(canonical.encode("utf-8", "replace")).hexdigest()
