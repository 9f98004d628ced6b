"""The command that shows the journal."""

import click

from hardwon.journal import actions, render
from hardwon.runtime.command import Run, all_projects_option, command, limit_option


@command()
@click.option("--session", metavar="ID", help="Only this session's entries.")
@limit_option(10)
@all_projects_option
def journal(run: Run, session: str | None, limit: int, all_projects: bool) -> None:
    """Read the diary: what each session set out to do, did and left open.

    \b
    hardwon journal -n 3
    """
    entries = actions.read_journal(
        run.runtime, project=run.project, all_projects=all_projects, session=session, limit=limit
    )
    run.emit({"entries": entries}, lambda: render.journal(entries))
