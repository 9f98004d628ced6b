"""Runs Hardwon's installed scripts in forks of a process that has already imported the package.

Imports are most of what a command costs. Each run is still a process of its own, with pipes and with the caller's
environment and folder. A test of start-up itself, of signals or of a terminal uses `subprocess`.
"""

import atexit
import contextlib
import gc
import importlib
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Few commands need these, and their libraries are large, or read the environment when imported.
_NOT_PRELOADED = (
    "__main__",
    "agents.gptme.plugin",
    "dashboard",
    "mcp",
    "providers.hub",
    "providers.local",
    "upkeep.mcp_probe",
)

_starting = threading.Lock()
_requests = None


def run(command, stdin=b"", *, cwd=None, timeout):
    """Like `subprocess.run` with captured bytes. `command[0]` is a Python script."""
    argv = list(map(str, command))
    request = {"argv": argv, "cwd": os.path.abspath(cwd or "."), "environ": dict(os.environ)}
    (their_in, our_in), (our_out, their_out), (our_err, their_err) = os.pipe(), os.pipe(), os.pipe()
    line, their_line = socket.socketpair()
    theirs = [their_line.detach(), their_in, their_out, their_err]
    socket.send_fds(_server(), [b"."], theirs)
    for descriptor in theirs:
        os.close(descriptor)
    with ThreadPoolExecutor(3) as pool, line, line.makefile() as answers:
        pool.submit(_write, our_in, stdin)
        stdout, stderr = pool.submit(_read, our_out), pool.submit(_read, our_err)
        line.settimeout(timeout)
        line.sendall(json.dumps(request).encode() + b"\n")
        pid = int(answers.readline())
        try:
            code = int(answers.readline())
        except BaseException:
            os.kill(pid, signal.SIGKILL)
            raise
    return subprocess.CompletedProcess(argv, code, stdout.result(), stderr.result())


def _write(descriptor, data):
    with contextlib.suppress(BrokenPipeError), open(descriptor, "wb") as pipe:
        pipe.write(data)


def _read(descriptor):
    with open(descriptor, "rb") as pipe:
        return pipe.read()


def _server():
    """Starts it once. It ends when this process does."""
    global _requests
    with _starting:
        if not _requests:
            ours, theirs = socket.socketpair()
            environ = {"LANG": "C.UTF-8", "HOME": os.devnull, "OPENBLAS_NUM_THREADS": "1"}
            with theirs:
                command = [sys.executable, "-P", __file__]
                server = subprocess.Popen(command, stdin=theirs, stdout=subprocess.DEVNULL, cwd="/", env=environ)
            atexit.register(lambda: (ours.close(), server.wait()))
            assert ours.recv(1), "the fork server did not start"
            _requests = ours
    return _requests


def _preload():
    package = Path(importlib.import_module("hardwon").__file__).parent
    for file in sorted(package.rglob("*.py")):
        name = ".".join(file.relative_to(package).with_suffix("").parts).removesuffix(".__init__")
        if not name.startswith(("__init__", *_NOT_PRELOADED)):
            with contextlib.suppress(Exception):  # it fails again, in sight, in the command that needs it
                importlib.import_module("hardwon." + name)
    gc.freeze()  # or each fork would copy every page that a collection walks


def _serve():
    requests, lines = socket.socket(fileno=os.dup(0)), {}

    def report_exits(*_):
        while lines and (ended := os.waitpid(-1, os.WNOHANG))[0]:
            with contextlib.suppress(OSError), lines.pop(ended[0]) as line:
                line.sendall(b"%d\n" % os.waitstatus_to_exitcode(ended[1]))

    signal.signal(signal.SIGCHLD, report_exits)
    requests.sendall(b".")
    while descriptors := socket.recv_fds(requests, 1, 4)[1]:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])  # until the child is in `lines`
        line, streams = socket.socket(fileno=descriptors[0]), descriptors[1:]
        with line.makefile() as reader:
            request = json.loads(reader.readline())
        if not (pid := os.fork()):
            for inherited in (requests, line, *lines.values()):
                inherited.close()
            _become(streams, **request)
        lines[pid] = line
        line.sendall(b"%d\n" % pid)
        for descriptor in streams:
            os.close(descriptor)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])


def _become(streams, argv, cwd, environ):
    code = 1
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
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
        code = end.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)  # the interpreter's own shutdown would take longer than most commands


if __name__ == "__main__":
    _preload()
    _serve()
