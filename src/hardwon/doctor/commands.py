"""The command that tests every link."""

import textwrap
from dataclasses import replace

import click

from hardwon.core.findings import Check
from hardwon.doctor import actions
from hardwon.doctor.actions import Diagnosis
from hardwon.repair import render as repair_render
from hardwon.repair.actions import repair_store
from hardwon.runtime.command import Run, command
from hardwon.text.plain import printable_lines

_COLOURS = {"ok": "green", "warning": "yellow", "broken": "red"}


@command(any_settings=True)
@click.option(
    "--repair",
    is_flag=True,
    help="First save what can be saved of a damaged database, and rebuild what is worked out from it.",
)
def doctor(run: Run, repair: bool) -> None:
    """Check the hooks, the database and the settings, and say how to fix what is broken.

    It exits 1 if something is broken. Warnings do not fail it. A repair never deletes a damaged store.

    \b
    hardwon doctor
    hardwon doctor --repair
    """
    repaired = repair_store(run.runtime, run.actor) if repair else None
    found = replace(actions.diagnose(run.runtime), repaired=repaired)
    broken = ", ".join(check.name for check in found.checks if check.status == "broken")
    run.finish(found, lambda: _as_text(found), ("broken", f"Broken: {broken}.") if broken else None)


def _as_text(found: Diagnosis) -> str:
    width = max(len(check.name) for check in found.checks)

    def row(check: Check) -> str:
        status = click.style(f"{check.status:8}", fg=_COLOURS[check.status])
        mend = "\n" + textwrap.indent(printable_lines([check.mend]), " " * (width + 11)) if check.mend else ""
        return f"{status} {check.name:{width}}  {printable_lines([check.detail])}{mend}"

    repair = [repair_render.repaired(found.repaired), ""] if found.repaired else []
    return "\n".join([*repair, *map(row, found.checks)])
