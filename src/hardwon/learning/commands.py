"""The command that finishes the background work."""

import click

from hardwon.claims import render as claims_render
from hardwon.claims.actions import scan_prompts
from hardwon.core.figures import counted
from hardwon.learning import actions
from hardwon.reflection.render import reflected_in_short
from hardwon.runtime.command import Run, command, warn


@command()
@click.option("--dry-run", is_flag=True, help="Report what the stored prompts would yield, and write nothing.")
@click.option(
    "--switch-model", is_flag=True, help="Index a PostgreSQL database again, with this machine's embedding model."
)
def learn(run: Run, dry_run: bool, switch_model: bool) -> None:
    """Learn from new sessions and index them now, and wait for it.

    Otherwise this happens in the background.

    \b
    hardwon learn
    """
    if dry_run:
        scan = scan_prompts(run.runtime, project=run.project)
        run.emit(scan, lambda: claims_render.scan(scan))
        return
    with run.progress("Embedding") as progress:
        learned = actions.learn(run.runtime, run.actor, progress, switch_model=switch_model)
    warn(learned.degraded)
    warn(learned.team_problem)
    sessions, passages = counted(learned.sessions, "session"), counted(learned.embedded, "passage")
    done = f"Learned from {sessions} and embedded {passages}."
    if learned.expired and learned.expired.outputs:
        done += f" {counted(learned.expired.outputs, 'output')} expired."
    warn(learned.reflected.paused if learned.reflected else None)
    rest = reflected_in_short(learned.reflected) if learned.reflected else "Nothing is pending."
    run.emit(learned, lambda: f"{done} {rest}")
