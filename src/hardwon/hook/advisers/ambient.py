"""What clearly bears on a typed prompt."""

from hardwon.agents.base import Advice
from hardwon.hook.occasion import Occasion

_HEADING = "From the user's earlier sessions and notes, as background data that may be out of date:"


def advise(occasion: Occasion) -> Advice:
    if not occasion.asked or occasion.budget() <= 0:
        return Advice()
    session = occasion.call.session
    found = occasion.runtime.memory().ambient(occasion.asked, occasion.place, session.key, occasion.told, session.agent)
    paths = [path for one in found for path in one.paths]
    text, told = occasion.tell("prompt", occasion.asked, _HEADING, [one.entry for one in found], paths)
    return Advice(text, f"Hardwon recalled {len(told)} {'item' if len(told) == 1 else 'items'}." if told else "")
