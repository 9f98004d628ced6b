"""A conversation as both of Cursor's stores describe it.

One conversation can be in a transcript and in the database, which share its id and no other. Keys made from content
alone let the two merge.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from hardwon.agents import paths
from hardwon.agents.cursor import tools
from hardwon.agents.keys import EventKeys
from hardwon.core.model import Event, EventKind, SessionRef, ToolCall

_FORM_LENGTH, _FORM_REPEATS = 200, 3


class CursorStep(NamedTuple):
    kind: EventKind
    text: str = ""
    call: ToolCall | None = None
    at: float = 0
    model: str = ""
    is_follow_up: bool = False  # a hook sent this prompt


def events(session: SessionRef, steps: list[CursorStep], subagent: str = "") -> Iterator[Event | SessionRef]:
    keys, at = EventKeys(subagent or session.id), 0.0
    for step in _with_follow_ups(steps):
        kind, call, at = step.kind, step.call, step.at or at
        if subagent and kind == "prompt":
            kind = "request"
        content = [step.text[:40] if kind == "reply" else step.text]  # a reply's row is rewritten as it streams in
        if call:  # one store may have a relative path where the other has an absolute one
            content = [call.action, *([paths.pure(file).name for file in call.files] or [call.subject])]
        if call and call.tool in tools.NOTEBOOK_EDITS:  # stored keys count these among the unknown tools' calls
            content = ["other", ""]
        key = keys.next(kind, *content)
        yield Event(session, "request" if step.is_follow_up else kind, key, at, step.text, call, subagent, step.model)
    yield session


def _with_follow_ups(steps: list[CursorStep]) -> list[CursorStep]:
    prompts = {number: step.text for number, step in enumerate(steps) if step.kind == "prompt"}
    sent = set(follow_ups(list(prompts.values())))
    return [step._replace(is_follow_up=True) if prompts.get(n) in sent else step for n, step in enumerate(steps)]


def follow_ups(prompts: list[str]) -> list[str]:
    """Those of a session's prompts that a stop hook sent, which nothing marks: one long form, filled in time and again.

    A hook cannot open a session, so a form that does is the person's own.
    """
    forms = Counter(text[:_FORM_LENGTH] for text in prompts if len(text) > _FORM_LENGTH and "\n" in text)
    return [
        text
        for text in prompts
        if forms[text[:_FORM_LENGTH]] >= _FORM_REPEATS and text[:_FORM_LENGTH] != prompts[0][:_FORM_LENGTH]
    ]
