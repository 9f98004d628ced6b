"""Serves the dashboard on loopback, and keeps the store caught up while it does."""

import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import uvicorn

from hardwon.core.errors import HardwonError, InvalidInput
from hardwon.dashboard import templating
from hardwon.dashboard.access import Access
from hardwon.dashboard.app import application
from hardwon.projects.actions import known_project
from hardwon.reports.actions import is_behind, keep_up
from hardwon.runtime.page import Dashboard
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.search.actions import search_memory
from hardwon.worker.actions import worker_status

_HOST = "127.0.0.1"
_LOOK_EVERY = 2.0  # seconds
_LAST_REQUESTS = 3  # seconds that they get when it is stopped


def serve(
    memory: Runtime,
    announce: Callable[[str], None],
    *,
    project: Folder = None,
    port: int = 0,
    browser: bool = False,
    read_only: bool = False,
) -> None:
    """Until it is interrupted. `announce` is given the address as soon as that answers."""
    with serving(memory, project=project, port=port, read_only=read_only) as access:
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        announce(access.url)
        if browser:
            _open_browser(access.ticket_url)
        while not stop.wait(1):  # Windows does not interrupt a wait without a limit
            pass


@contextmanager
def serving(memory: Runtime, *, project: Folder = None, port: int = 0, read_only: bool = False) -> Iterator[Access]:
    """In threads of this process. Pages read through a second, read-only memory, so a GET cannot change anything."""
    with _listen(port) as listener, Runtime(memory.config, read_only=True) as reader:
        keep_up(memory)
        start = known_project(memory, project)
        access = Access(listener.getsockname()[1])
        site = Dashboard(reader, None if read_only else memory, access.token, start.id if start else None)
        settings = uvicorn.Config(
            access.around(application(site)),
            lifespan="off",
            ws="none",
            log_config=None,
            log_level="error",
            access_log=False,  # it would print the token
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=_LAST_REQUESTS,
        )
        server, stop = uvicorn.Server(settings), threading.Event()
        answering = threading.Thread(target=server.run, args=([listener],), daemon=True)
        keeping = threading.Thread(target=_keep_up, args=(memory, reader, stop), daemon=True)
        answering.start()
        keeping.start()
        try:
            yield access
        finally:
            server.should_exit = True
            stop.set()
            answering.join(_LAST_REQUESTS + 1)
            keeping.join(_LAST_REQUESTS)


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InvalidInput(f"Cannot listen on port {port}: {cause}. Name another, or leave --port out.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms for an ACK
    return listener


def _keep_up(memory: Runtime, reader: Runtime, stop: threading.Event) -> None:
    """What hooks spool is taken in here when no worker does it. The overview's health shows any backlog."""
    with suppress(HardwonError, OSError):  # loads the index, the model and the templates before anyone waits for them
        search_memory(reader, "warm", all_projects=True, limit=1)
    templating.compile_all()
    while not stop.wait(_LOOK_EVERY):
        with suppress(HardwonError, OSError):
            if is_behind(memory) and not worker_status(memory).running:
                keep_up(memory)


def _open_browser(url: str) -> None:
    """In another process, since a browser may print to stdout, or take over the terminal."""
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-I", "-m", "webbrowser", "-t", url]
    with suppress(OSError):  # the address has been printed
        subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
