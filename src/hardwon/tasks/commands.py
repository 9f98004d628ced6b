"""Commands for tasks, and the handoff."""

from collections.abc import Callable
from typing import Any

import click

from hardwon.core.figures import counted
from hardwon.runtime.command import Run, all_projects_option, command
from hardwon.tasks import actions, render
from hardwon.tasks.records import TASK_STATES


@click.group()
def task() -> None:
    """Keep tasks that last across sessions and agents."""


def _fields(function: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--state", type=click.Choice(TASK_STATES, case_sensitive=False), help="Where it stands."),
        click.option("--next", "next_action", metavar="TEXT", help="The first thing to do on it."),
        click.option("--blocker", metavar="TEXT", help="What keeps it from starting, other than a task."),
        click.option("--after", multiple=True, metavar="ID", help="A task that it waits for. May be repeated."),
        click.option("--notes", metavar="TEXT", help="Whatever else the next agent should know."),
    ]
    for option in reversed(options):
        function = option(function)
    return function


@command()
@click.argument("title")
@_fields
def add(run: Run, title: str, after: tuple[str, ...], **fields: Any) -> None:
    """Add a task.

    \b
    hardwon task add "Move refunds to the ledger" --next "Backfill the old rows"
    """
    added = actions.add_task(run.runtime, run.actor, title, depends_on=after or None, project=run.project, **fields)
    run.emit(added, lambda: render.task_line(added))


@command()
@click.argument("id")
@click.option("--title", metavar="TEXT", help="A new title.")
@_fields
def update(run: Run, id: str, after: tuple[str, ...], **fields: Any) -> None:
    """Change a task. An empty value clears a field, and --after replaces the whole list.

    \b
    hardwon task update t3f2a --blocker ""
    """
    changed = actions.update_task(run.runtime, run.actor, id, depends_on=after or None, **fields)
    run.emit(changed, lambda: render.task_line(changed))


@command()
@click.argument("id")
def done(run: Run, id: str) -> None:
    """Finish a task.

    \b
    hardwon task done t3f2a
    """
    changed = actions.update_task(run.runtime, run.actor, id, state="done")
    run.emit(changed, lambda: render.task_line(changed))


@command()
@click.argument("id")
def show(run: Run, id: str) -> None:
    """Show a task with its notes.

    \b
    hardwon task show t3f2a
    """
    shown = actions.get_task(run.runtime, id)
    run.emit(shown, lambda: render.work(shown))


@command("list")
@click.option("--state", type=click.Choice((*TASK_STATES, "all"), case_sensitive=False), help="Default: unfinished.")
@all_projects_option
def list_tasks(run: Run, state: str | None, all_projects: bool) -> None:
    """List the project's tasks.

    \b
    hardwon task list --state all
    """
    found = actions.list_tasks(run.runtime, state=state, project=run.project, all_projects=all_projects)
    empty = 'No tasks match. `hardwon task add "..."` adds one.'
    run.emit({"tasks": found}, lambda: "\n".join(map(render.task_line, found)) or empty)


@command()
def ready(run: Run) -> None:
    """List the tasks that can start now.

    \b
    hardwon task ready
    """
    found = actions.ready_tasks(run.runtime, project=run.project)
    empty = "No task can start. `hardwon task list` shows any that are waiting."
    run.emit({"tasks": found}, lambda: "\n".join(map(render.task_line, found)) or empty)


@command("import")
@click.argument("paths", nargs=-1, required=True)
def import_tasks(run: Run, paths: tuple[str, ...]) -> None:
    """Read tasks from Markdown files with YAML front matter, or folders of them.

    \b
    hardwon task import ./tasks
    """
    imported = actions.import_tasks(run.runtime, run.actor, paths, project=run.project)
    run.emit(imported, lambda: render.tasks_imported(imported))


@command()
@click.argument("folder")
@click.option("--overwrite", is_flag=True, help="Also replace files whose changes have not been imported.")
def export(run: Run, folder: str, overwrite: bool) -> None:
    """Write each task to a Markdown file in FOLDER.

    \b
    hardwon task export ./tasks
    """
    files = actions.export_tasks(run.runtime, folder, project=run.project, overwrite=overwrite)
    run.emit({"files": files}, lambda: f"Exported {counted(len(files), 'task')} to {folder}.")


@command()
@click.option("--session", metavar="ID", help="Say where this one stopped. Default: the latest on this branch.")
def handoff(run: Run, session: str | None) -> None:
    """Print the unfinished work, for another agent or a colleague.

    \b
    hardwon handoff > HANDOFF.md
    """
    block = actions.compose_handoff(run.runtime, project=run.project, session=session)
    run.emit(block, lambda: block.text or "There is nothing to hand over here.")


for _command in (add, list_tasks, ready, show, update, done, import_tasks, export):
    task.add_command(_command)
