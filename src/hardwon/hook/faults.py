"""Tells the user, once in a session, of each way in which Hardwon cannot do its job."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from hardwon.agents.base import Advice, HookCall
from hardwon.core.home import Home
from hardwon.core.model import digest
from hardwon.core.redact import redact
from hardwon.text.plain import marked, one_line

UNRECORDED = "Hardwon cannot write in its home folder, so it is not recording this session. `hardwon doctor` says why."
AWAY = "Hardwon cannot reach its database. Your gates hold and this session is recorded, but nothing is recalled."
SLOW = "This machine is too busy for Hardwon to recall anything in time. Your gates hold, and the session is recorded."
FAILING = "Hardwon ran into a fault, so its memory may be missing from this session. `hardwon doctor` says why."


def of_settings(error: Exception) -> str:
    cause = one_line(redact(str(error)).partition(" The settings are:")[0], 300)
    return f"Until its settings are mended, Hardwon keeps your gates but records and recalls nothing. {cause}"


def told(home: Path, call: HookCall, advice: Advice, faults: Iterable[str]) -> Advice:
    """Where the host shows no notices, the agent passes it on."""
    if call.moment in ("session_end", "aging") or not (call.takes_notice or call.takes_context):
        return advice
    if not (text := " ".join(fault for fault in dict.fromkeys(faults) if _is_news(home, call, fault))):
        return advice
    if call.takes_notice:
        return replace(advice, notice=f"{advice.notice} {text}".strip())
    return replace(advice, context=f"{advice.context}\n{marked(f'Tell the user: {text}')}".strip())


def _is_news(home: Path, call: HookCall, fault: str) -> bool:
    file, key = Home(home).session(call.session.key, "faults"), digest(fault).encode()
    try:
        return file.append(key, look_back=4096).count(key) == 1 if key not in file.lines() else False
    except OSError:  # with no way to remember, not at every call
        return call.moment in ("session_start", "prompt")
