"""The command that tests every link."""

from dataclasses import replace

import click

from hardwon.doctor import actions, render
from hardwon.repair.actions import repair_store
from hardwon.runtime.command import Run, command


@command(any_settings=True)
@click.option("--repair", is_flag=True, help="First salvage a damaged store, and rebuild all that is derived.")
def doctor(run: Run, repair: bool) -> None:
    """Test every link from the agents to the store.

    It exits 1 if something is broken. Warnings do not fail it. A repair never deletes a damaged store.

    \b
    hardwon doctor
    hardwon doctor --repair
    """
    repaired = repair_store(run.runtime, run.actor) if repair else None
    found = replace(actions.diagnose(run.runtime), repaired=repaired)
    broken = ", ".join(check.name for check in found.checks if check.status == "broken")
    run.finish(found, lambda: render.diagnosis(found), ("broken", f"Broken: {broken}.") if broken else None)
