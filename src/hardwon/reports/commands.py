"""Commands that sum up what is stored, and how well Hardwon is doing."""

import click

from hardwon.lessons.commands import report_lessons
from hardwon.outputs.commands import report_compaction
from hardwon.recall.render import recall_report
from hardwon.reports import render
from hardwon.reports import stats as reports_stats
from hardwon.runtime.command import Run, all_projects_option, command
from hardwon.search import actions as search_actions
from hardwon.tidying.commands import report_governance


@command()
@all_projects_option
def stats(run: Run, all_projects: bool) -> None:
    """Count what is stored.

    \b
    hardwon stats --all-projects
    """
    found = reports_stats.stats(run.runtime, project=run.project, all_projects=all_projects)
    run.emit(found, lambda: render.stats(found, all_projects))


@click.group()
def report() -> None:
    """Report on how well Hardwon is doing."""


@command("recall")
@click.option("--since", metavar="WHEN")
@all_projects_option
def report_recall(run: Run, since: str | None, all_projects: bool) -> None:
    """How often recall found something, and how often that was used.

    \b
    hardwon report recall --since 7d
    """
    found = search_actions.report_recall(run.runtime, project=run.project, all_projects=all_projects, since=since)
    run.emit(found, lambda: recall_report(found))


report.add_command(report_recall)
report.add_command(report_compaction)
report.add_command(report_lessons)
report.add_command(report_governance)
