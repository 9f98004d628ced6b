"""Whether a command that its host reports as done was only put in the background, or cut off."""

from hardwon.core.model import ToolCall
from hardwon.core.redact.looks import compiled

_FLAGS = ("run_in_background", "is_background", "interrupted")
_CUT_OFF = r"""(?xim) ^\W*(?: command\ (?:timed\ out|was\ (?:automatically\ )?cancelled|was\ interrupted|aborted
    |(?:is\ |was\ )?(?:running\ in|moved\ to|still\ running\ in)\ (?:the\ )?background|was\ manually\ backgrounded
    |did\ not\ complete\ within)
    | \w+\ tool\ terminated\ command | user\ aborted\ the\ command | process\ running\ with\ session )"""


def is_unfinished(call: ToolCall) -> bool:
    ends = f"{call.output[:300]}\n{call.output[-500:]}"
    return any(map(call.input.get, _FLAGS)) or bool(compiled(_CUT_OFF).search(ends))
