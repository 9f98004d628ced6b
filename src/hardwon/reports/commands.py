"""Commands that sum up what is stored, and how well Hardwon is doing."""

import click

from hardwon.reports import render
from hardwon.reports.stats import stats as count_stored
from hardwon.runtime.command import Run, all_projects_option, command


@command()
@all_projects_option
def stats(run: Run, all_projects: bool) -> None:
    """Count what is stored.

    \b
    hardwon stats --all-projects
    """
    found = count_stored(run.runtime, project=run.project, all_projects=all_projects)
    run.emit(found, lambda: render.stats(found, all_projects))


@click.group()
def report() -> None:
    """Report on how well Hardwon is doing."""
