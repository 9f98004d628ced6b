"""Records a memory: as the user's word if it quotes them, and otherwise as the agent's."""

from typing import Literal

from pydantic import Field

from hardwon.claims.actions import remember_quoted
from hardwon.memories.render import memory_line
from hardwon.playbook import actions
from hardwon.runtime.tool import Arguments, Call, Tool
from hardwon.text.plain import one_line


class Remember(Arguments):
    text: str
    quote: str = Field("", description="If the user said it: their exact words")
    kind: Literal["fact", "decision", "lesson", "preference", "rule"] = "fact"
    scope: Literal["project", "global"] = "project"
    files: list[str] = Field([], description="Recall it before these are edited")


def _remember(call: Call, given: Remember) -> str:
    if given.quote.strip():
        return _as_said(call, given)
    memory = actions.remember(
        call.runtime,
        call.actor,
        given.text,
        kind=given.kind,
        project=call.asker.folder,
        is_global=given.scope == "global",
        files=given.files,
    )
    if memory.status == "candidate":
        return f"It will reach other sessions once the user accepts it: `hardwon review --accept {memory.id}`."
    return f"{'Remembered' if memory.author == 'agent' else 'Already known'}: {one_line(memory_line(memory), 300)}"


def _as_said(call: Call, given: Remember) -> str:
    one = remember_quoted(
        call.runtime,
        call.actor,
        given.text,
        given.quote,
        kind=given.kind,
        project=call.asker.folder,
        is_global=given.scope == "global",
        files=given.files,
    )
    line = f"{one.id}  {one_line(one.text, 300)}"
    if one.status == "active":
        return f"Remembered: {line}\nTell the user. Their undo is `hardwon review --reject {one.id}`."
    return f"Not in force, since {one.reason}: {line}\nTell the user. They can run `hardwon review --accept {one.id}`."


TOOL = Tool(
    "Record one lasting thing for later sessions, with its reason, in words that stand alone.",
    "adds",
    Remember,
    _remember,
)
