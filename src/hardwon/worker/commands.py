"""Commands for the resident worker."""

import click

from hardwon.runtime.command import Run, command
from hardwon.worker import actions
from hardwon.worker.actions import WorkerStatus


@click.group()
def worker() -> None:
    """Control the background process that keeps hooks fast."""


def _report(run: Run, status: WorkerStatus) -> None:
    run.emit(
        status, lambda: f"The worker is running (pid {status.pid})." if status.running else "No worker is running."
    )


@command()
def status(run: Run) -> None:
    """Say whether it is running.

    \b
    hardwon worker status
    """
    _report(run, actions.worker_status(run.runtime))


@command()
def start(run: Run) -> None:
    """Start it now. Otherwise the next hook does.

    \b
    hardwon worker start
    """
    _report(run, actions.start_worker(run.runtime))


@command()
def stop(run: Run) -> None:
    """Stop it. The next hook starts it again, unless HARDWON_WORKER=off.

    \b
    hardwon worker stop
    """
    _report(run, actions.stop_worker(run.runtime))


for _command in (status, start, stop):
    worker.add_command(_command)
