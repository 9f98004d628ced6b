"""A thumb, always as the agent's. It can raise a warning, and can neither lift nor weaken a gate."""

from typing import Literal

from pydantic import Field

from hardwon.playbook import feedback, render
from hardwon.runtime.tool import Arguments, Call, Tool


class Thumb(Arguments):
    verdict: Literal["up", "down"]
    note: str = ""
    id: str = Field("", description="Default: your last tool call")


def _feedback(call: Call, given: Thumb) -> str:
    asker = call.asker
    mark = feedback.give_feedback(
        call.runtime, call.actor, given.verdict, given.id or None, note=given.note, project=asker.folder
    )
    return render.given(mark)


TOOL = Tool(
    "Mark a call or memory as helpful or harmful. Agents are then warned off a bad call.", "adds", Thumb, _feedback
)
