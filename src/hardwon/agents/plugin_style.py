"""The answer that our own plugins understand: a JSON object with the fields of `Advice` that are set.

OpenCode's also keeps a `reference`, to stand in for the result once that is old.
"""

import json

from hardwon.agents.base import Advice, HookCall
from hardwon.core.model import Json
from hardwon.text.plain import OPEN_MARK, marked

CONTEXT_LIMIT = 40_000  # these hosts set none


def render(call: HookCall, advice: Advice) -> str:
    answer: Json = {name: text for name, text in (("context", advice.context), ("notice", advice.notice)) if text}
    if advice.deny and call.moment == "before_tool":
        # In these hosts' logs, only the mark tells our refusal from a call that failed.
        answer["deny"] = advice.deny if advice.deny.startswith(OPEN_MARK) else marked(advice.deny)
    elif advice.ask and call.asks:
        answer["ask"] = advice.ask
    if advice.send_back and call.finishes:
        answer["send_back"] = advice.send_back
    if advice.output is not None and call.moment == "after_tool":
        answer["output"] = advice.output
    if advice.reference:
        answer["reference"] = advice.reference
    return json.dumps(answer) if answer else ""
