"""The command that says what cured an error."""

import sys

import click

from hardwon.fixes import actions, render
from hardwon.runtime.command import Run, all_projects_option, command
from hardwon.runtime.piped import piped_text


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
    found = actions.find_fixes(run.runtime, text, project=run.project, all_projects=all_projects)
    run.emit(found, lambda: render.fixes(found))
