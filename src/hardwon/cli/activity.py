"""Commands that show what was learned from tool activity."""

import sys

import click

from hardwon import render
from hardwon.cli.frame import Run, all_projects_option, command, limit_option
from hardwon.cli.piped import piped_text


@command()
@click.option("--session", metavar="ID", help="Only this session's entries.")
@limit_option(10)
@all_projects_option
def journal(run: Run, session: str | None, limit: int, all_projects: bool) -> None:
    """Read the diary: what each session set out to do, did and left open.

    \b
    hardwon journal -n 3
    """
    entries = run.memory.journal(project=run.project, all_projects=all_projects, session=session, limit=limit)
    run.emit({"entries": entries}, lambda: render.journal(entries))


@command()
@click.argument("error", nargs=-1)
@all_projects_option
def fix(run: Run, error: tuple[str, ...], all_projects: bool) -> None:
    """Say what cured an error before.

    Without ERROR, or with `-`, it reads stdin.

    \b
    hardwon fix "command not found: go"
    npm test 2>&1 | hardwon fix
    """
    piped = error == ("-",) or not (error or sys.stdin.isatty())
    text = piped_text() if piped else " ".join(error)
    found = run.memory.fix(text, project=run.project, all_projects=all_projects)
    run.emit(found, lambda: render.fixes(found))


COMMANDS = [journal, fix]
