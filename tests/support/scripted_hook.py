"""Stands in for the launcher, to answer with a refusal and a replacement on cue.

All else is the product's own: its `parse`, its capture and its `render`.
"""

import os
import shlex
import sys
import time
from dataclasses import replace

from hardwon.core import config
from hardwon.hook import handle
from hardwon.hook.advice import advise
from hardwon.hook.fallback import InProcess

REASON = "That is against a rule."
REPLACEMENT = "A shorter version."


def install():
    home = config.find_home()
    command = shlex.join([sys.executable, __file__])
    (home / "bin/hardwon-hook").write_text(f'#!/bin/sh\nHARDWON_HOME={shlex.quote(str(home))} exec {command} "$@"\n')


def scripted(occasion):
    """Refuses calls that mention `forbidden`, and replaces the output of searches and of `seq`."""
    call, advice = occasion.call, advise(occasion)
    if call.moment == "before_tool" and "forbidden" in call.pending.subject:
        return replace(advice, deny=REASON)
    for done in (event.call for event in call.events if event.call):
        if done.tool.endswith("search") or done.subject.startswith("seq"):
            lines = sum(map(str.isdigit, done.output.splitlines()))
            return replace(advice, output=f"{REPLACEMENT} Saved lines: {lines}.")
    return advice


if __name__ == "__main__":
    handle.advise = scripted
    print(handle.handle(sys.argv[1], sys.stdin.buffer.read(), os.environ, time.time(), InProcess(config.load())))
