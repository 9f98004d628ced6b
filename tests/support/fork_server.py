"""Imports Hardwon, then forks for each request that `forks` sends to the socket, until stdin closes.

usage: python fork_server.py SOCKET
"""

import contextlib
import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import sys
import time
import traceback
from pathlib import Path

# Few commands need these, and some of their libraries read the environment when imported.
NOT_PRELOADED = ("__main__", "agents.gptme.plugin", "dashboard", "providers.hub", "providers.local")


def preload():
    package = Path(importlib.import_module("hardwon").__file__).parent
    for file in sorted(package.rglob("*.py")):
        name = ".".join(file.relative_to(package).with_suffix("").parts).removesuffix(".__init__")
        if not name.startswith(("__init__", *NOT_PRELOADED)):
            with contextlib.suppress(Exception):  # it fails again, in sight, in the command that needs it
                importlib.import_module("hardwon." + name)
    importlib.import_module("numpy.ma")  # which numpy loads late, in the first search
    runpy.run_path(str(Path(__file__).with_name("query_log.py")))["start"]()
    gc.freeze()  # or each fork would copy every page that a collection walks


def serve(address):
    listener, lines = socket.create_server(address, family=socket.AF_UNIX), {}
    # A handler can interrupt itself, so the signal only wakes the loop, which does the waiting.
    woken, waker = socket.socketpair()
    waker.setblocking(False)
    signal.set_wakeup_fd(waker.fileno(), warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    print("ready", flush=True)
    while sys.stdin not in (ready := select.select([listener, woken, sys.stdin], [], [])[0]):
        if woken in ready:
            woken.recv(4096)
            report_exits(lines)
        if listener in ready:
            start(listener.accept()[0], lines, [listener, woken, waker])


def report_exits(lines):
    while lines and (ended := os.waitpid(-1, os.WNOHANG))[0]:
        with contextlib.suppress(OSError), lines.pop(ended[0]) as line:
            line.sendall(b"%d\n" % os.waitstatus_to_exitcode(ended[1]))


def start(line, lines, private):
    streams = []
    with contextlib.suppress(OSError, ValueError):  # the caller has been killed
        streams = socket.recv_fds(line, 1, 3)[1]
        with line.makefile() as reader:
            request = json.loads(reader.readline())
        if not (pid := os.fork()):
            signal.set_wakeup_fd(-1)
            for inherited in (*private, line, *lines.values()):
                inherited.close()
            become(streams, **request)
        lines[pid] = line
        line.sendall(b"%d\n" % pid)
    for descriptor in streams:
        os.close(descriptor)


def become(streams, argv, cwd, environ):
    code = 1
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        for number, descriptor in enumerate(streams):
            os.dup2(descriptor, number)
            os.close(descriptor)
        sys.stdin, sys.stdout = open(0, errors="surrogateescape"), open(1, "w", errors="surrogateescape")  # noqa: SIM115
        sys.stderr = open(2, "w", buffering=1, errors="backslashreplace")  # noqa: SIM115
        os.environ.clear()
        os.environ.update(environ)
        time.tzset()
        os.chdir(cwd)
        sys.argv = argv
        runpy.run_path(argv[0], run_name="__main__")
        code = 0
    except SystemExit as end:
        if isinstance(end.code, str):
            print(end.code, file=sys.stderr)
        else:
            code = end.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(OSError, ValueError):  # closed, at either end
                stream.flush()
        os._exit(code)  # the interpreter's own shutdown would take longer than most commands


if __name__ == "__main__":
    gc.disable()
    preload()
    gc.enable()
    serve(sys.argv[1])
