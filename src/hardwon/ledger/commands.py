"""Commands that show what became of agents' work."""

import click

from hardwon.ledger import actions, render
from hardwon.runtime.command import Run, command, limit_option, warn


@command()
@click.argument("path", required=False)
@click.option("--session", metavar="ID", help="Only this session's changes.")
@click.option("--state", metavar="STATE", help="Only active, partly_superseded, superseded or reverted ones.")
@click.option("--hashes", is_flag=True, help="With --json, add the hashes of the lines added and removed.")
@limit_option(None)
def ledger(run: Run, path: str | None, session: str | None, state: str | None, hashes: bool, limit: int | None) -> None:
    """See which of agents' changes have survived.

    PATH is a file or a folder.

    \b
    hardwon ledger src/cart.py
    hardwon ledger --state reverted -n 20
    """
    found = actions.list_changes(
        run.runtime, path, project=run.project, session=session, state=state, limit=limit, hashes=hashes
    )
    warn(found.degraded)
    run.emit(found, lambda: render.changes(found))


@command()
@click.argument("path", metavar="PATH[:LINE]")
def blame(run: Run, path: str) -> None:
    """Find the session and the request behind a line.

    \b
    hardwon blame src/cart.py:42
    """
    found = actions.blame(run.runtime, path, project=run.project)
    warn(found.degraded)
    run.emit(found, lambda: render.blame(found))
