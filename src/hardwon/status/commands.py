"""The command that says how things stand."""

from hardwon.runtime.command import Run, command
from hardwon.status import actions, render


@command()
def status(run: Run) -> None:
    """Say how things stand, and what to do next. `hardwon` alone does the same.

    \b
    hardwon status
    """
    found = actions.get_status(run.runtime, project=run.project)
    run.emit(found, lambda: render.glance(found))
