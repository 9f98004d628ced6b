"""Has the worker run a command, since it has the code, the model and the index loaded."""

import json
import os
import sys
import time
from contextlib import suppress

from hardwon.hook import client


def relay() -> None:
    """Exits if the worker has answered. Whatever fails there is run again here, so errors have one source."""
    printed = None
    with suppress(OSError, ValueError):
        request = {"arguments": sys.argv[1:], "folder": os.getcwd(), "zone": time.localtime().tm_gmtoff}
        printed = json.loads(client.ask_worker(_home(), client.COMMAND, json.dumps(request).encode(), 0) or b"")
    if printed is None:
        return
    try:
        for is_warning, text in printed:
            if is_warning:
                from hardwon.runtime.command import warn

                warn(text)
            else:
                print(text, flush=True)
    except BrokenPipeError:  # as click ends
        os._exit(1)
    os._exit(0)  # the interpreter's own shutdown takes as long as the search


def _home() -> str:
    if named := os.environ.get("HARDWON_HOME"):
        return os.path.abspath(os.path.expanduser(named))
    from platformdirs import user_data_dir

    return user_data_dir("hardwon", appauthor=False)
