"""A pause as text."""

from hardwon.core import pauses
from hardwon.pausing.records import Paused


def pause(state: Paused) -> str:
    if not state.paused:
        return "Hardwon is on. Work that was done during a pause is not imported."
    return f"{pauses.NOTICE}\nWork done until then will not be imported later."
