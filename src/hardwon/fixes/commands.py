"""The command that says what cured an error."""

import sys

import click

from hardwon.core.times import local_day
from hardwon.fixes import actions
from hardwon.fixes.actions import Fixes
from hardwon.runtime.command import Run, all_projects_option, command, piped_text
from hardwon.text.plain import one_line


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
    run.emit(found, lambda: _as_text(found))


def _as_text(found: Fixes) -> str:
    if not found.fixes:
        return (
            f'No fix is known for "{found.error}". `hardwon search WORDS --kind failure` shows where it has occurred.'
        )
    return "\n".join(f"{fix.id}  {local_day(fix.updated_at)}  {one_line(fix.text)}" for fix in found.fixes)
