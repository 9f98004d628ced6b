"""Commands that show and correct how work is grouped into projects."""

import click

from hardwon import render
from hardwon.cli.frame import Run, command
from hardwon.errors import NotFound


@command(cls=click.Group, invoke_without_command=True, subcommand_metavar="[COMMAND]")
def projects(run: Run) -> None:
    """List the projects, or merge, split and rename them.

    \b
    hardwon projects
    """
    if run.context.invoked_subcommand:  # which takes options that came before it from there
        run.context.find_root().params.update(json=run.as_json, project=run.project)
    else:
        _list(run)


@command("list")
def list_projects(run: Run) -> None:
    """List the projects, the latest worked on first. `hardwon projects` alone does the same.

    \b
    hardwon projects list
    """
    _list(run)


def _list(run: Run) -> None:
    found = run.memory.projects(look=True)
    run.emit({"projects": found}, lambda: render.projects(found))


@command()
@click.argument("name", required=False, metavar="[PROJECT]")
def show(run: Run, name: str | None) -> None:
    """Show a project's folders, and what was merged into it and why.

    \b
    hardwon projects show shop
    """
    folders = run.memory.project_folders(name or run.project)
    if not (found := run.memory.known_project(name or run.project)):
        raise NotFound("The project has just been forgotten.")
    run.emit({"project": found, "folders": folders}, lambda: render.project(found, folders))


@command()
@click.argument("sources", nargs=-1, required=True, metavar="PROJECT...")
@click.option("--into", metavar="PROJECT", help="The one that stays. Default: the last of several, or this folder's.")
def merge(run: Run, sources: tuple[str, ...], into: str | None) -> None:
    """Make projects one, with their sessions, memories, gates and tasks.

    \b
    hardwon projects merge shop-old --into shop
    """
    into = into or run.project
    if into is None and len(sources) > 1:
        sources, into = sources[:-1], sources[-1]
    done = run.memory.merge_projects(sources, into)
    run.memory.learn_in_background()
    run.emit(done, lambda: render.merged_projects(done))


@command()
@click.argument("parts", nargs=-1, required=True, metavar="PART...")
def split(run: Run, parts: tuple[str, ...]) -> None:
    """Undo a merge, or make a project of one clone or folder.

    PART is a folder, or the id or name of a merged project, as `hardwon projects show` lists them. Only you can join
    them again.

    \b
    hardwon projects split ~/code/shop-fork
    """
    done = [run.memory.split_project(part) for part in parts]
    run.memory.learn_in_background()
    run.emit({"split": done}, lambda: "\n".join(map(render.split_project, done)))


@command()
@click.argument("names", nargs=-1, required=True, metavar="[PROJECT] NAME")
def rename(run: Run, names: tuple[str, ...]) -> None:
    """Give a project another name.

    \b
    hardwon projects rename app billing
    """
    if len(names) > 2:
        raise click.UsageError("Give the project and its new name. Put a name with spaces in quotes.")
    done = run.memory.rename_project(names[-1], project=names[0] if len(names) == 2 else run.project)
    run.emit(done, lambda: f"The project {done.id} is now called {done.name}.")


assert isinstance(projects, click.Group)
for one in (list_projects, show, merge, split, rename):
    projects.add_command(one)

COMMANDS = [projects]
