"""The worker's side of a command that `cli/relay.py` passes on."""

import json
import os
import time
from contextlib import suppress

from hardwon import wiring
from hardwon.core.loading import load
from hardwon.hook.hook_runtime import HookRuntime


def run_command(runtime: HookRuntime, payload: bytes) -> str:
    """What it printed, as JSON. Nothing, unless it has succeeded just as it would in a process of its own."""
    from hardwon.runtime.command import Relayed

    request = json.loads(payload)
    arguments, relayed = request["arguments"], Relayed(runtime, request["folder"], [])
    name = arguments.pop(arguments[0] == "--json")
    if request["zone"] != time.localtime().tm_gmtoff or not runtime.has_model:
        return ""
    with suppress(Exception):
        command = load(wiring.IN_WORKER[name])
        with command.make_context(name, arguments, obj=relayed) as context:
            if os.path.isabs(context.params["project"] or relayed.folder):  # or it may be a folder of the caller's
                command.invoke(context)
                return json.dumps(relayed.printed)
    return ""
