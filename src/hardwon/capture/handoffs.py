"""`resume-in` gives an agent only the name of its handoff, since other users can read a command line."""

import re
from dataclasses import replace
from pathlib import Path

from hardwon.agents.base import HookCall
from hardwon.core.home import Home
from hardwon.text.plain import HANDOFF_NOTICE


def file_of(home: Path, key: str) -> Path:
    return Home(home).session(key, "handoff").path


def notice(file: Path) -> str:
    return f"{HANDOFF_NOTICE} Unless the handoff comes with this message, read it first: {file}"


def opened(home: Path, call: HookCall) -> HookCall:
    """A prompt that names a handoff stands for its text."""
    named = call.moment == "prompt" and call.events and HANDOFF_NOTICE in call.events[0].text
    if not (named and (key := re.search(r"(\w+)\.handoff", call.events[0].text))):
        return call
    try:
        text = file_of(home, key[1]).read_text("utf-8")
    except OSError:
        return call
    return replace(call, events=(replace(call.events[0], text=text),), handoff=text)
