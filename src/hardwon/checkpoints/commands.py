"""The command that makes and lists checkpoints."""

import click

from hardwon.checkpoints import actions, render
from hardwon.runtime.command import Run, all_projects_option, command, limit_option


@command()
@click.argument("action", required=False, type=click.Choice(["make", "list"]))
@click.option("--list", "as_list", is_flag=True, hidden=True)
@click.option("--note", metavar="TEXT", help="Keep these words with it.")
@click.option("--session", metavar="ID", help="Default: the project's latest; for list, all of them.")
@limit_option(10)
@all_projects_option
def checkpoint(
    run: Run, action: str | None, as_list: bool, note: str | None, session: str | None, limit: int, all_projects: bool
) -> None:
    """Save where a session stands, or list what was saved.

    A checkpoint holds its goal, its changed files and its open errors. An agent gets one after compacting its context.

    \b
    hardwon checkpoint --note "before the schema change"
    hardwon checkpoint list
    """
    if as_list or action == "list":
        found = actions.list_checkpoints(
            run.runtime, session=session, project=run.project, all_projects=all_projects, limit=limit
        )
        empty = "There are no checkpoints yet."
        run.emit({"checkpoints": found}, lambda: "\n".join(map(render.checkpoint_line, found)) or empty)
    else:
        made = actions.add_checkpoint(run.runtime, run.actor, session=session, note=note, project=run.project)
        run.emit(made, lambda: render.whole_checkpoint(made))
