"""Commands that sum up what is stored, and how well Hardwon is doing."""

import click

from hardwon import agents
from hardwon.reports.records import Stats
from hardwon.reports.stats import stats as count_stored
from hardwon.runtime.command import Run, all_projects_option, command
from hardwon.text.plain import printable


@command()
@all_projects_option
def stats(run: Run, all_projects: bool) -> None:
    """Count what is stored.

    \b
    hardwon stats --all-projects
    """
    found = count_stored(run.runtime, project=run.project, all_projects=all_projects)
    run.emit(found, lambda: _as_text(found, all_projects))


@click.group()
def report() -> None:
    """Report on how well Hardwon is doing."""


def _as_text(found: Stats, all_projects: bool) -> str:
    by_agent = ", ".join(f"{agents.title(agent)} {count:,}" for agent, count in found.agents.items())
    vectors = found.embeddings
    rows = {
        "Project": f"all {found.projects}" if all_projects else found.project or "none here yet (try --all-projects)",
        "Sessions": f"{found.sessions:,}" + (f" ({by_agent})" if by_agent else ""),
        "Prompts": f"{found.prompts:,}",
        "Tool calls": f"{found.tool_calls:,} ({found.failed_tool_calls:,} failed)",
        "Memories": f"{found.memories:,}",
        "Embedded": vectors.degraded or f"{vectors.embedded:,} of {vectors.total:,} passages, by {vectors.model}",
        "Store": found.store,
    }
    return printable("\n".join(f"{name:<12}{value}" for name, value in rows.items()))
