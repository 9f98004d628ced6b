"""Runs Hardwon's installed scripts in forks of `fork_server`, which has already imported the package.

Imports are most of what a command costs. Each run is still a process of its own, with the caller's streams,
environment and folder. A test of start-up itself, of signals or of a terminal uses `subprocess`.
"""

import atexit
import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

_starting = threading.Lock()
_address = None


def run(command, stdin=b"", *, cwd=None, timeout):
    """Like `subprocess.run` with captured bytes. `command[0]` is a Python script."""
    if sys.platform == "win32":  # which has no forks
        return subprocess.run(command, input=stdin, cwd=cwd, timeout=timeout, capture_output=True)
    argv, address = list(map(str, command)), _server()
    (their_in, our_in), (our_out, their_out), (our_err, their_err) = os.pipe(), os.pipe(), os.pipe()
    with ThreadPoolExecutor(3) as pool:
        pool.submit(_write, our_in, stdin)
        stdout, stderr = pool.submit(_read, our_out), pool.submit(_read, our_err)
        code = _call(address, argv, [their_in, their_out, their_err], cwd, timeout)
    return subprocess.CompletedProcess(argv, code, stdout.result(), stderr.result())


def relayed(*command):
    """A command line that does the same, for a shell or a client to start."""
    if sys.platform == "win32":
        return list(map(str, command))
    return [sys.executable, "-I", "-S", __file__, _server(), *map(str, command)]


def _call(address, argv, streams, cwd=None, timeout=None):
    """Hands the streams over, and returns the exit code."""
    request = {"argv": argv, "cwd": os.path.abspath(cwd or "."), "environ": dict(os.environ)}
    with socket.socket(socket.AF_UNIX) as line, line.makefile() as answers:
        try:
            line.connect(address)
            socket.send_fds(line, [b"."], streams)
        finally:
            for descriptor in streams:
                os.close(descriptor)
        line.settimeout(timeout)
        line.sendall(json.dumps(request).encode() + b"\n")
        pid = int(answers.readline())
        try:
            return int(answers.readline())
        except (TimeoutError, KeyboardInterrupt):
            os.kill(pid, signal.SIGKILL)
            raise


def _write(descriptor, data):
    with contextlib.suppress(BrokenPipeError), open(descriptor, "wb") as pipe:
        pipe.write(data)


def _read(descriptor):
    with open(descriptor, "rb") as pipe:
        return pipe.read()


def _server():
    """Starts it once. It ends when this process does."""
    global _address
    with _starting:
        if not _address:
            folder = tempfile.mkdtemp(prefix="hardwon-forks.", dir="/tmp")  # a socket's path has to be short
            atexit.register(shutil.rmtree, folder)
            command = [sys.executable, "-P", os.path.join(os.path.dirname(__file__), "fork_server.py"), folder + "/s"]
            environ = {"LANG": "C.UTF-8", "HOME": folder, "OPENBLAS_NUM_THREADS": "1"}
            server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd="/", env=environ)
            atexit.register(server.communicate)
            assert server.stdout.readline(), "the fork server did not start"
            _address = command[-1]
    return _address


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(_call(sys.argv[1], sys.argv[2:], [0, 1, 2]))
