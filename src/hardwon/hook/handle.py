"""The one `handle(payload)`. The worker calls it, and so does the hook's own process when there is no worker.

It never raises. When it returns, what it saw is in the spool. Around tool calls it touches only local files.
"""

import contextlib
import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from hardwon import agents
from hardwon.agents.base import Advice, HookCall
from hardwon.capture import callers, handoffs, places, saved_output
from hardwon.capture.sanitise import safe_event, safe_session, safe_text
from hardwon.capture.session_state import SessionState
from hardwon.capture.spool import ClosedSpool, Spool
from hardwon.core import diagnostics, pauses
from hardwon.core.config import Config
from hardwon.core.decoding import encoding_of
from hardwon.core.errors import InvalidInput
from hardwon.core.model import Json, Place, SessionRef
from hardwon.hook import faults
from hardwon.hook.advice import advise
from hardwon.runtime.hook_context import UNGUARDED, HookContext, Host
from hardwon.text.plain import marked


def handle(agent: str, payload: bytes, environ: Mapping[str, str], now: float, host: Host, fault: str = "") -> str:
    """Returns the hook's whole stdout. With a `fault` to tell of, it only keeps the gates."""
    config = host.config
    try:
        fields = _decode(payload)
        hooks = agents.hooks(agents.sender(agent, fields))
        if not (call := hooks.parse(fields, environ, now)):
            return ""
    except Exception as error:
        diagnostics.report(config.home, f"{agent} payload", error)
        return ""
    if pauses.since(config.home) is not None:
        if call.moment == "session_start":
            return hooks.render(call, Advice(notice=pauses.NOTICE))
        return hooks.render(call, denial) if (denial := _note_caller(config, call, None)) else ""
    advice, caller, as_sent, found = Advice(), None, call, [fault] * bool(fault)
    try:
        call = callers.as_started(config.home, call, environ)
        session = safe_session(call.session)
        state = SessionState(config.home, session, now)
        session = replace(session, folder=state.folder)
        place = places.of_session(session, live=True)
        caller = None if fault or places.is_excluded(place, call.session.folder, config.exclude) else session
        if not caller and state.claim(call.identity, agent):
            hook = HookContext(host, hooks, _as_stored(replace(call, session=session)), place, state)
            hook.only_guards, hook.spool = True, ClosedSpool(config.home)
            advice = advise(hook)
            found += hook.faults
        elif caller and state.claim(call.identity, agent):
            call = handoffs.opened(config.home, saved_output.with_whole_output(call))
            unmasked = call.events[0].call if call.events else None
            folder = call.cwd or call.session.folder
            events = (safe_event(replace(event, folder=folder), session, config.exclude) for event in call.events)
            call = replace(call, session=session, events=tuple(filter(None, events)))
            hook = HookContext(host, hooks, _as_stored(call), place, state)
            hook.unmasked = unmasked
            hook.spooled = _attempt_capture(config, call, place, now)
            advice = advise(hook)
            found += hook.faults if hook.spooled else [faults.UNRECORDED, *hook.faults]
    except Exception as error:
        found.append(UNGUARDED if call.moment == "before_tool" else faults.FAILING)
        diagnostics.report(config.home, f"{agent} {call.name}", error)
    advice = advice if advice.deny else _note_caller(config, as_sent, caller) or advice
    return hooks.render(call, faults.told(config.home, call, advice, found) if found else advice)


def given_up(agent: str, payload: bytes, environ: Mapping[str, str], now: float, home: Path) -> str:
    """The stdout of a hook that has run out of time."""
    with contextlib.suppress(Exception):  # `handle` has reported it
        hooks = agents.hooks(agents.sender(agent, fields := _decode(payload)))
        if call := hooks.parse(fields, environ, now):
            fault = UNGUARDED if call.moment == "before_tool" else faults.FAILING
            return hooks.render(call, faults.told(home, call, Advice(), [fault]))
    return ""


def _note_caller(config: Config, call: HookCall, session: SessionRef | None) -> Advice | None:
    """Even while paused or excluded: an agent's command must never pass for the user's."""
    try:
        if not callers.follow(config.home, call, session):
            return Advice(deny=marked(f"Not run: Hardwon cannot write in {config.home}. Tell the user."))
    except Exception as error:
        diagnostics.report(config.home, "noting who calls", error)
    return None


def _as_stored(call: HookCall) -> HookCall:
    """The spool gets a message as it was sent, since its ids are made from that. Advisers get the person's part."""
    if call.moment != "prompt":
        return call
    from hardwon.text import authorship  # a tool's hook need not compile its patterns

    judged = ((event, authorship.judged(event.kind, event.text, headless=event.headless)) for event in call.events)
    return replace(call, events=tuple(replace(event, kind=said[0], text=said[1]) for event, said in judged if said))


def _decode(payload: bytes) -> Json:
    fields = json.loads(payload.decode(encoding_of(payload), "replace"), strict=False)
    if not isinstance(fields, dict):
        raise InvalidInput("it is not a JSON object")
    return fields


def _untyped(call: HookCall) -> list[str]:
    if not call.follow_up:
        return []
    from hardwon.capture.rows import message_fingerprint

    return [message_fingerprint(call.session.key, safe_text(call.follow_up))]


def _attempt_capture(config: Config, call: HookCall, place: Place, now: float) -> bool:
    """A full disk loses nothing for good, since the agent's own log has it all, and must not cost the brief."""
    spool = Spool(config.home)
    try:
        if call.events or call.moment in ("session_start", "session_end"):
            ended = call.moment == "session_end"
            spool.put("events", session=call.session, place=place, at=now, ended=ended, events=call.events)
        if call.saved_output and call.events:
            from hardwon.capture.rows import live_id

            spool.put("saved", path=call.saved_output, event=live_id(call.events[0]), place=place)
        if call.log and call.moment in ("turn_end", "session_end"):
            spool.put("log", log=call.log, untyped=_untyped(call))
    except OSError as error:
        diagnostics.report(config.home, "writing to the spool", error)
        return False
    return True
