"""The command that brings history in."""

import sys

import click

from hardwon.exchange.actions import import_export
from hardwon.importing import actions, render
from hardwon.runtime.command import Run, command, warn
from hardwon.worker.actions import learn_in_background

_SKIPS_SHOWN = 20


@command("import")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--trust", is_flag=True, help="Take another person's export as your own: its gates and deletions too.")
def import_logs(run: Run, paths: tuple[str, ...], trust: bool) -> None:
    """Read agents' logs, from their own folders or any that you name, and merge exports.

    Only what is new is added. --project files all of it under that project. Markdown with no log
    beside it is followed as notes, unless its front matter has `match`: that is a lesson.
    `-` reads an export from stdin.

    \b
    hardwon import ~/old-laptop/.claude/projects
    """
    with run.progress("Importing", in_bytes=True) as progress:
        if paths == ("-",):
            imported = import_export(run.runtime, run.actor, sys.stdin.buffer, project=run.project, trust=trust)
        else:
            imported = actions.import_logs(
                run.runtime, run.actor, paths, project=run.project, progress=progress, trust=trust
            )
    learn_in_background(run.runtime)
    if not run.as_json:
        for skipped in imported.skipped[:_SKIPS_SHOWN]:
            warn(f"Skipped in {skipped.path}: {skipped.reason}")
        if len(imported.skipped) > _SKIPS_SHOWN:
            warn(f"… and {len(imported.skipped) - _SKIPS_SHOWN} more, which --json lists.")
    run.emit(imported, lambda: render.imported(imported))
