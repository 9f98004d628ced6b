"""Commands for the notes that users keep."""

import click

from hardwon.notes import actions, render
from hardwon.runtime.command import Run, all_projects_option, command
from hardwon.worker.actions import learn_in_background


@click.group()
def notes() -> None:
    """Search your own Markdown too. CLAUDE.md, AGENTS.md and the like need no adding."""


@command()
@click.argument("path")
@click.option("--global", "is_global", is_flag=True, help="For every project, even if it lies inside this one.")
def add(run: Run, path: str, is_global: bool) -> None:
    """Keep a Markdown folder or file searchable, through its edits.

    One inside the current repository belongs to that project, as does any with --project. Others are global.

    \b
    hardwon notes add ~/wiki
    """
    base = actions.add_notes(run.runtime, run.actor, path, project=run.project, is_global=is_global)
    learn_in_background(run.runtime)
    run.emit(base, lambda: "Following " + render.knowledge_base(base))


@command()
@click.argument("path")
def remove(run: Run, path: str) -> None:
    """Stop following a folder or file. It is not touched.

    \b
    hardwon notes remove ~/wiki
    """
    base = actions.remove_notes(run.runtime, run.actor, path)
    run.emit(base, lambda: "No longer following " + render.knowledge_base(base))


@command("list")
@all_projects_option
def list_notes(run: Run, all_projects: bool) -> None:
    """List the note files that are searched here.

    \b
    hardwon notes list
    """
    files = actions.list_notes(run.runtime, project=run.project, all_projects=all_projects)
    bases = actions.knowledge_bases(run.runtime)
    empty = "No notes here. `hardwon notes add FOLDER` adds a folder of Markdown."
    run.emit({"files": files, "knowledge_bases": bases}, lambda: render.note_files(files, bases) or empty)


for _command in (add, remove, list_notes):
    notes.add_command(_command)
