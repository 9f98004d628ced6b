"""Commands for projects."""

import click

from hardwon.core.errors import NotFound
from hardwon.projects import actions, render
from hardwon.runtime.command import Run, command
from hardwon.worker.actions import learn_in_background


@command()
@click.argument("pattern", required=False)
@click.option("--remove", is_flag=True, help="Include it again.")
def exclude(run: Run, pattern: str | None, remove: bool) -> None:
    """Keep Hardwon out of a project.

    PATTERN is a folder, a glob or a remote. Without one, this lists what is excluded. What was stored before stays
    until you `forget` it.

    \b
    hardwon exclude ~/clients/secret
    """
    patterns = actions.exclude(run.runtime, run.actor, pattern, remove=remove)
    run.emit({"exclude": patterns}, lambda: "\n".join(f"Excluded: {one}" for one in patterns) or "Nothing is excluded.")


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
    found = actions.list_projects(run.runtime, look=True)
    run.emit({"projects": found}, lambda: render.projects(found))


@command()
@click.argument("name", required=False, metavar="[PROJECT]")
def show(run: Run, name: str | None) -> None:
    """Show a project's folders, and what was merged into it and why.

    \b
    hardwon projects show shop
    """
    folders = actions.project_folders(run.runtime, name or run.project)
    if not (found := actions.known_project(run.runtime, name or run.project)):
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
    done = actions.merge_projects(run.runtime, run.actor, sources, into)
    learn_in_background(run.runtime)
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
    done = [actions.split_project(run.runtime, run.actor, part) for part in parts]
    learn_in_background(run.runtime)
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
    done = actions.rename_project(
        run.runtime, run.actor, names[-1], project=names[0] if len(names) == 2 else run.project
    )
    run.emit(done, lambda: f"The project {done.id} is now called {done.name}.")


assert isinstance(projects, click.Group)
for one in (list_projects, show, merge, split, rename):
    projects.add_command(one)
