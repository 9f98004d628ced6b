"""Serves the dashboard on loopback, and keeps the store caught up while it does."""

import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import uvicorn

from hardwon import wiring
from hardwon.core.errors import HardwonError
from hardwon.core.loading import load
from hardwon.dashboard import templating
from hardwon.dashboard.access import Access
from hardwon.dashboard.address import listening
from hardwon.dashboard.app import application
from hardwon.runtime.page import Dashboard
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.worker.control import running_pid

_LOOK_EVERY = 2.0  # seconds
_LAST_REQUESTS = 3  # seconds that they get when it is stopped


def serve(
    runtime: Runtime,
    announce: Callable[[str], None],
    *,
    project: Folder = None,
    port: int = 0,
    browser: bool = False,
    read_only: bool = False,
) -> None:
    """Until it is interrupted. `announce` is given the address as soon as that answers."""
    with serving(runtime, project=project, port=port, read_only=read_only) as access:
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        announce(access.url)
        if browser:
            _open_browser(access.ticket_url)
        while not stop.wait(1):  # Windows does not interrupt a wait without a limit
            pass


@contextmanager
def serving(runtime: Runtime, *, project: Folder = None, port: int = 0, read_only: bool = False) -> Iterator[Access]:
    """In threads of this process. Pages read through a second, read-only runtime, so a GET cannot change anything."""
    with (
        listening(runtime.config.home, port, read_only=read_only) as address,
        Runtime(runtime.config, read_only=True) as reader,
    ):
        _refresh(runtime)
        start = runtime.project(project)
        access = Access(address)
        site = Dashboard(reader, None if read_only else runtime, access.token, start.id if start else None)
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
        answering = threading.Thread(target=server.run, args=([address.listener],), daemon=True)
        keeping = threading.Thread(target=_keep_fresh, args=(runtime, site, stop), daemon=True)
        answering.start()
        keeping.start()
        try:
            yield access
        finally:
            server.should_exit = True
            stop.set()
            answering.join(_LAST_REQUESTS + 1)
            keeping.join(_LAST_REQUESTS)


def _keep_fresh(runtime: Runtime, site: Dashboard, stop: threading.Event) -> None:
    """What hooks spool is taken in here when no worker does it. The overview's health shows any backlog."""
    for name in wiring.BEFORE_PAGES:
        with suppress(HardwonError, OSError):
            load(name)(site.reader)
    templating.compile_all()
    while not stop.wait(_LOOK_EVERY):
        with suppress(HardwonError, OSError), site.writing:
            if (runtime.spool.waiting() or runtime.has_unlearned()) and not running_pid(runtime.config.home):
                _refresh(runtime)


def _refresh(runtime: Runtime) -> None:
    """What an action has done before it reads, which the pages' read-only runtime cannot do."""
    runtime.catch_up_learning()
    runtime.refresh_snapshots(wiring.BLOCKING_SNAPSHOTS)


def _open_browser(url: str) -> None:
    """In another process, since a browser may print to stdout, or take over the terminal."""
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-I", "-m", "webbrowser", "-t", url]
    with suppress(OSError):  # the address has been printed
        subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
