"""The command that writes an export."""

import sys

import click

from hardwon.exchange import actions, render
from hardwon.exchange.markdown import export_markdown
from hardwon.runtime.command import Run, command


@command()
@click.argument("path", metavar="FILE")
@click.option("--markdown", is_flag=True, help="Write the playbook, journal and tasks into the folder FILE, to read.")
def export(run: Run, path: str, markdown: bool) -> None:
    """Write everything to a file that `hardwon import` merges back.

    That is a backup, a move to another database, or one half of a sync. FILE may be `-` for stdout. With --project,
    only that project is written.

    \b
    hardwon export ~/Sync/laptop.jsonl
    hardwon export --markdown ~/hardwon-pages
    """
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
