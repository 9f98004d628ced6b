"""Passes gptme's events to Hardwon. It runs in gptme's Python, where Hardwon is not installed."""

import json
import logging
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

LAUNCHER = "@launcher@"
TIMEOUT_SECONDS = 10
_UNGUARDED = "Hardwon did not answer, so calls run without your gates until it does. `hardwon doctor` says why."
_BEFORE_APPROVAL = 300  # gptme's own hooks, of which the first to answer decides, have priorities up to 200


@dataclass
class _Conversation:
    view: str | None  # changes with each compaction
    reported: int  # how many messages Hardwon has had
    notes: list[str] = field(default_factory=list)  # waiting for the next step
    send_back: str = ""


_conversations: dict[str, _Conversation] = {}
_unanswered: set[str] = set()  # the hooks whose last call failed


def register() -> None:
    from gptme.hooks import HookType, register_hook

    register_hook("hardwon.prompt", HookType.TURN_PRE, _before_turn)
    register_hook("hardwon.step", HookType.STEP_PRE, _before_step)
    register_hook("hardwon.confirm", HookType.TOOL_CONFIRM, _before_tool, _BEFORE_APPROVAL)
    register_hook("hardwon.turn", HookType.TURN_POST, _after_turn, _BEFORE_APPROVAL)  # and before a compaction
    register_hook("hardwon.continue", HookType.LOOP_CONTINUE, _between_turns)
    register_hook("hardwon.end", HookType.SESSION_END, _at_end)


def _ask(manager: Any, hook: str, **fields: Any) -> dict[str, str]:
    """Hardwon's answer: any of context, notice, deny and send_back. The first call in a row to get none is reported."""
    try:
        payload = {"hook": hook, "logdir": manager.logdir, "log": manager.logfile, "workspace": manager.workspace}
        done = subprocess.run(
            [LAUNCHER, "gptme"],
            input=json.dumps(payload | fields, default=str).encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=TIMEOUT_SECONDS,
            check=True,
        )
        answer = {name: value for name, value in json.loads(done.stdout or "{}").items() if isinstance(value, str)}
        _unanswered.discard(hook)
    except Exception:
        is_news = hook == "tool.confirm" and hook not in _unanswered
        answer = (
            {"notice": _UNGUARDED, "context": f"[hardwon]\nTell the user: {_UNGUARDED}\n[/hardwon]"} if is_news else {}
        )
        _unanswered.add(hook)
    if answer.get("notice"):
        logging.getLogger("gptme.hardwon").info("%s", answer["notice"])
    return answer


def _told(text: str | None, what: str) -> Iterator[Any]:
    from gptme.message import Message

    if text:
        yield Message("system", text, hide=True, metadata={"hardwon": what})


def _brief(manager: Any) -> Iterator[Any]:
    """Once in each process, and after each compaction."""
    known, view = _conversations.get(str(manager.logdir)), getattr(manager, "current_view", None)
    if not known or known.view != view:
        _conversations[str(manager.logdir)] = _Conversation(view, len(manager.log))
        briefed = any((message.metadata or {}).get("hardwon") == "brief" for message in manager.log)
        yield from _told(_ask(manager, "session.start", briefed=briefed).get("context"), "brief")


def _news(manager: Any) -> list[dict[str, Any]]:
    """The messages since the last report. After a compaction, Hardwon finds them in the log."""
    known = _conversations.get(str(manager.logdir))
    if not known or known.view != getattr(manager, "current_view", None):
        return []
    messages, known.reported = manager.log.messages[known.reported :], len(manager.log)
    return [message.to_dict() for message in messages]


def _before_turn(manager: Any) -> Iterator[Any]:
    prompt = [message.to_dict() for message in manager.log.messages if message.role == "user"][-1:]
    yield from _brief(manager)
    _conversations[str(manager.logdir)].reported = len(manager.log)
    yield from _told(_ask(manager, "turn.pre", messages=prompt).get("context"), "recall")


def _before_step(manager: Any) -> Iterator[Any]:
    """Results are taken from the conversation, because no tool hook hears of a call that raised."""
    yield from _brief(manager)
    messages, notes = _news(manager), _conversations[str(manager.logdir)].notes
    if any(message["role"] != "system" for message in messages):
        notes.append(_ask(manager, "step.pre", messages=messages).get("context", ""))
    while notes:
        yield from _told(notes.pop(0), "note")


def _before_tool(tool_use: Any, preview: Any = None, workspace: Any = None) -> Any:
    """None leaves the decision to gptme and its user. An exception would refuse the call."""
    try:
        from gptme.hooks.confirm import ConfirmationResult
        from gptme.logmanager import LogManager

        manager = LogManager.get_current_log()
        use = {name: getattr(tool_use, name) for name in ("tool", "args", "content", "kwargs")}
        answer = _ask(manager, "tool.confirm", tool_use=use)
        if known := _conversations.get(str(manager.logdir)):
            known.notes.append(answer.get("context", ""))
        return ConfirmationResult.skip(answer["deny"]) if answer.get("deny") else None
    except Exception:
        return None


def _after_turn(manager: Any) -> None:
    answer = _ask(manager, "turn.post", messages=_news(manager), finishes=True)
    if known := _conversations.get(str(manager.logdir)):
        known.send_back = answer.get("send_back", "")


def _between_turns(manager: Any, **_: Any) -> Iterator[Any]:
    from gptme.message import Message

    if (known := _conversations.get(str(manager.logdir))) and known.send_back:
        text, known.send_back = known.send_back, ""
        yield Message("user", text, hide=True, metadata={"hardwon": "send back"})


def _at_end(manager: Any) -> None:
    if str(manager.logdir) in _conversations:
        _ask(manager, "session.end", messages=_news(manager))
        del _conversations[str(manager.logdir)]
