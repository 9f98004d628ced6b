"""One thing in full, or what lies around it."""

import sys
from typing import Literal

from pydantic import Field

from hardwon.capture.records import Transcript
from hardwon.capture.render import event_line, session, timeline
from hardwon.ledger import actions as ledger_actions
from hardwon.ledger.render import blame
from hardwon.outputs.actions import read_output
from hardwon.recall.render import file_history, hits
from hardwon.runtime import answers
from hardwon.runtime.tool import Arguments, Call, Tool
from hardwon.search import actions, render, showing


class Show(Arguments):
    id: str = Field(description="For history or blame, a file's path")
    view: Literal["full", "timeline", "related", "history", "blame"] = "full"
    lines: str = Field("", description="A-B")
    grep: str = ""
    ask: str = ""
    page: int = 1


def _show(call: Call, given: Show) -> str:
    return answers.page(_text(call, given), given.page)


def _text(call: Call, given: Show) -> str:
    runtime, id = call.runtime, given.id
    if part := {name: value for name in ("lines", "grep", "ask") if (value := getattr(given, name))}:
        excerpt = read_output(runtime, id, **part)
        return excerpt.text + "\n[The host cut this output before it was stored.]" * excerpt.cut
    if given.view == "timeline":
        return timeline(actions.timeline(runtime, id), id)
    if given.view == "related":
        related = actions.related(runtime, id, limit=6, project=call.asker.folder)
        return hits(related) or "Nothing shares a file, symbol, command or error with it."
    if given.view == "history":
        return file_history(actions.file_history(runtime, id, project=call.asker.folder))
    if given.view == "blame":
        return blame(ledger_actions.blame(runtime, id, project=call.asker.folder), with_text=False)
    # Pages are cut here, by size.
    shown = showing.show(runtime, id, page_size=sys.maxsize, most_seen=answers.PAGE_BYTES)
    if isinstance(shown, Transcript):
        lines = [event_line(event, 400) for event in shown.events]
        return "\n".join([session(shown.session, name_project=True), *lines])
    return render.item(shown)


TOOL = Tool(
    "Open an id, or part of an output; a session's id gives its transcript. timeline: the events around it. "
    "related: what shares its files or errors. history: what agents did to a file, and why. "
    "blame: who wrote PATH:LINE.",
    "reads",
    Show,
    _show,
)
