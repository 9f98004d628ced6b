"""Records a memory, always as the agent's."""

from typing import Literal

from pydantic import Field

from hardwon.memories.render import memory_line
from hardwon.playbook import actions
from hardwon.runtime.tool import Arguments, Call, Tool
from hardwon.text.plain import one_line


class Remember(Arguments):
    text: str
    kind: Literal["fact", "decision", "lesson", "preference", "rule"] = "fact"
    scope: Literal["project", "global"] = "project"
    files: list[str] = Field([], description="Recall it before these are edited")


def _remember(call: Call, given: Remember) -> str:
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


TOOL = Tool(
    "Record one lasting thing for later sessions, with its reason, in words that stand alone. It is marked as yours.",
    "adds",
    Remember,
    _remember,
)
