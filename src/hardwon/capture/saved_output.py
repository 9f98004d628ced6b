"""Hosts cut a long output short, and some save all of it to a file. That is what gets stored."""

import os
from dataclasses import replace

from hardwon.agents.base import HookCall
from hardwon.text.digests import CUT_FLAG

INLINE = 2**22  # bytes that a hook can afford to read. A larger file is stored apart, when there is time


def with_whole_output(hook: HookCall) -> HookCall:
    """Afterwards, `saved_output` names only a file that is still to be read."""
    if not hook.saved_output or not hook.events or not (call := hook.events[0].call):
        return hook
    shown, path = hook.shown or len(call.output.encode("utf-8", "replace")), hook.saved_output
    try:
        size = os.path.getsize(path) if os.path.isfile(path) else 0
        if 0 < size <= INLINE:
            with open(path, encoding="utf-8", errors="replace", newline="") as file:
                whole = file.read(INLINE)
        else:
            whole = ""
    except (OSError, ValueError):
        size, whole = 0, ""
    call = replace(call, output=whole) if whole else replace(call, input={**call.input, CUT_FLAG: True})
    events = (replace(hook.events[0], call=call), *hook.events[1:])
    # What the host shows of a file that we have not read still names that file, which a digest would not.
    return replace(
        hook,
        events=events,
        shown=shown,
        saved_output=path if size > INLINE else "",
        replaceable=hook.replaceable and bool(whole),
    )
