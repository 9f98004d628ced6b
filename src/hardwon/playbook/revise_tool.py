"""Corrects or retires a memory. Of the user's own, it can only suggest that."""

from pydantic import Field

from hardwon.memories.render import memory_line
from hardwon.playbook import actions
from hardwon.runtime.tool import Arguments, Call, Tool
from hardwon.text.plain import one_line


class Revise(Arguments):
    id: str
    text: str = Field("", description="The new wording, or why to retire it")
    retire: bool = False


def _revise(call: Call, given: Revise) -> str:
    old, new = actions.revise(call.runtime, call.actor, given.id, given.text, retire=given.retire)
    if new and new.status == "candidate":
        command = f"hardwon archive {old.id}" if given.retire else f"hardwon correct {old.id} TEXT"
        return (
            f"Not changed: {old.id} is the user's to change, and still holds. Your suggestion is kept as {new.id}. "
            f"Tell the user; if they agree, they can run `{command}` themselves."
        )
    return f"{'Now' if new else 'Retired'}: {one_line(memory_line(new or old), 300)}"


TOOL = Tool(
    "Correct or retire a memory; the old one is kept. For the user's own, this only files a suggestion.",
    "changes",
    Revise,
    _revise,
)
