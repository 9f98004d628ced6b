"""The command that writes an export."""

import sys

import click

from hardwon.exchange import actions, render
from hardwon.exchange.markdown import export_markdown
from hardwon.publishing.actions import export_agents_md, export_skills
from hardwon.publishing.render import published
from hardwon.runtime.command import Run, command


@command()
@click.argument("path", metavar="[FILE]", required=False)
@click.option("--markdown", is_flag=True, help="Write the memories, journal and tasks into the folder FILE, to read.")
@click.option("--agents-md", is_flag=True, help="Write this project's rules as a block in AGENTS.md, or in FILE.")
@click.option("--skills", metavar="DIR", help="Write this project's commands and lessons as Agent Skills.")
def export(run: Run, path: str | None, markdown: bool, agents_md: bool, skills: str | None) -> None:
    """Write everything to a file that `hardwon import` merges back.

    That is a backup, or a move to another database. FILE may be `-` for stdout. With --project,
    only that project is written.

    \b
    hardwon export ~/backup.jsonl
    hardwon export --markdown ~/hardwon-pages
    hardwon export --agents-md
    hardwon export --skills .agents/skills
    """
    if markdown + agents_md + (skills is not None) > 1 or (skills is not None and path) or (agents_md and path == "-"):
        raise click.UsageError("Choose one of: FILE, --markdown FILE, --agents-md [FILE] and --skills DIR.")
    if agents_md or skills:
        shared = (
            export_skills(run.runtime, skills, project=run.project)
            if skills
            else export_agents_md(run.runtime, path, project=run.project)
        )
        run.emit(shared, lambda: published(shared))
        return
    if path is None:
        raise click.UsageError("Missing argument 'FILE'.")
    if path == "-" and (markdown or run.as_json):
        raise click.UsageError("`-` sends the export itself to stdout, so it goes with neither --markdown nor --json.")
    if markdown:
        pages = export_markdown(run.runtime, path, project=run.project)
        run.emit(pages, lambda: render.pages(pages))
    elif path == "-":
        click.echo(render.exported(actions.write_export(run.runtime, sys.stdout.buffer, project=run.project)), err=True)
    else:
        done = actions.write_export(run.runtime, path, project=run.project)
        run.emit(done, lambda: render.exported(done))
