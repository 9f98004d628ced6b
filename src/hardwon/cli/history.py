"""Commands that bring history in and sum it up."""

import sys

import click

from hardwon import render
from hardwon.cli.frame import Run, all_projects_option, command, limit_option, warn
from hardwon.cli.lessons import report_lessons
from hardwon.cli.outputs import report_compaction
from hardwon.cli.tidying import report_governance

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
            imported = run.memory.import_export(sys.stdin.buffer, project=run.project, trust=trust, author=run.speaker)
        else:
            imported = run.memory.import_logs(
                paths, project=run.project, progress=progress, trust=trust, author=run.speaker
            )
    run.memory.learn_in_background()
    if not run.as_json:
        for skipped in imported.skipped[:_SKIPS_SHOWN]:
            warn(f"Skipped in {skipped.path}: {skipped.reason}")
        if len(imported.skipped) > _SKIPS_SHOWN:
            warn(f"… and {len(imported.skipped) - _SKIPS_SHOWN} more, which --json lists.")
    run.emit(imported, lambda: render.imported(imported))


@command()
@click.option("--dry-run", is_flag=True, help="Report what the stored prompts would yield, and write nothing.")
@click.option("--switch-model", is_flag=True, help="Embed a PostgreSQL store anew with this machine's model.")
def learn(run: Run, dry_run: bool, switch_model: bool) -> None:
    """Finish all background work now, and wait for it.

    \b
    hardwon learn
    """
    if dry_run:
        scan = run.memory.scan(project=run.project)
        run.emit(scan, lambda: render.scan(scan))
        return
    with run.progress("Embedding") as progress:
        learned = run.memory.learn(progress, switch_model=switch_model)
    warn(learned.degraded)
    warn(learned.team_problem)
    sessions, passages = render.counted(learned.sessions, "session"), render.counted(learned.embedded, "passage")
    done = f"Learned from {sessions} and embedded {passages}."
    if learned.expired and learned.expired.outputs:
        done += f" {render.counted(learned.expired.outputs, 'output')} expired."
    warn(learned.reflected.paused if learned.reflected else None)
    rest = render.reflected_in_short(learned.reflected) if learned.reflected else "Nothing is pending."
    run.emit(learned, lambda: f"{done} {rest}")


@command()
@click.option("--agent", metavar="NAME")
@limit_option(20)
@all_projects_option
def sessions(run: Run, agent: str | None, limit: int, all_projects: bool) -> None:
    """List sessions, the latest first.

    \b
    hardwon sessions --agent codex
    """
    found = run.memory.sessions(project=run.project, all_projects=all_projects, agent=agent, limit=limit)
    empty = "No sessions here. `hardwon import` reads the agents' logs; --all-projects looks beyond this project."
    run.emit({"sessions": found}, lambda: "\n".join(render.session(one, all_projects) for one in found) or empty)


@command()
@all_projects_option
def stats(run: Run, all_projects: bool) -> None:
    """Count what is stored.

    \b
    hardwon stats --all-projects
    """
    found = run.memory.stats(project=run.project, all_projects=all_projects)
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
    found = run.memory.report_recall(project=run.project, all_projects=all_projects, since=since)
    run.emit(found, lambda: render.recall_report(found))


report.add_command(report_recall)
report.add_command(report_compaction)
report.add_command(report_lessons)
report.add_command(report_governance)


@command()
@click.argument("pattern", required=False)
@click.option("--remove", is_flag=True, help="Include it again.")
def exclude(run: Run, pattern: str | None, remove: bool) -> None:
    """Keep Hardwon out of a project.

    PATTERN is a folder, a glob or a remote. Without one, this lists what is excluded. What was stored before stays
    until you `forget` it.

    \b
    hardwon exclude ~/clients/secret
    """
    patterns = run.memory.exclude(pattern, remove=remove)
    run.emit({"exclude": patterns}, lambda: "\n".join(f"Excluded: {one}" for one in patterns) or "Nothing is excluded.")


COMMANDS = [import_logs, sessions, stats, learn, report, exclude]
