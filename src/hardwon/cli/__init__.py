"""The `hardwon` command. Each command parses, calls an action and renders."""

import gc
import os
import sys

from hardwon import wiring


def main() -> None:
    if os.path.basename(sys.argv[0]).lower().removesuffix(".exe") == "hardwon-mcp":  # the launcher, on Windows
        from hardwon.hook.client import adopt_home

        adopt_home(sys.argv[0])
        sys.argv.insert(1, "mcp")
    if "run" not in sys.argv[1:5]:  # whose command must get the caller's environment
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its thread pool only slows numpy's import
    gc.set_threshold(50_000)  # an import makes millions of short-lived objects, and next to no cycles
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            # On Windows, a pipe would get the legacy code page, which agents read as UTF-8.
            stream.reconfigure(errors="replace", encoding="utf-8" if sys.platform == "win32" else None)
    if next((word for word in sys.argv[1:3] if word != "--json"), "") in wiring.IN_WORKER:
        from hardwon.cli.relay import relay

        relay()
    from hardwon.cli.exits import run
    from hardwon.cli.root import cli

    run(cli)
