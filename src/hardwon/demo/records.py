"""What the demo returns."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class DemoLine:
    voice: Literal["scene", "you", "terminal", "agent", "to agent", "to you"]  # the last two are Hardwon's
    text: str
    agent: str = ""
