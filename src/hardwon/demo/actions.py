"""The demo, on request."""

from collections.abc import Callable
from contextlib import closing

from hardwon.demo.records import DemoLine
from hardwon.demo.story import play
from hardwon.runtime.action import Fresh, reads
from hardwon.runtime.runtime import Runtime


@reads(Fresh.AS_IS)
def play_demo(runtime: Runtime, watch: Callable[[DemoLine], None] | None = None) -> list[DemoLine]:
    """Play a short story through the real hook, in a scratch home. `watch` is given each line as it comes."""
    lines = []
    with closing(play()) as story:
        for line in story:
            lines.append(line)
            if watch:
                watch(line)
    return lines
