"""A diagnosis as text."""

import textwrap

import click

from hardwon.core.findings import Check
from hardwon.doctor.records import Diagnosis
from hardwon.repair import render as repair_render
from hardwon.text.plain import printable_lines

_COLOURS = {"ok": "green", "warning": "yellow", "broken": "red"}


def diagnosis(found: Diagnosis) -> str:
    width = max(len(check.name) for check in found.checks)

    def row(check: Check) -> str:
        status = click.style(f"{check.status:8}", fg=_COLOURS[check.status])
        mend = "\n" + textwrap.indent(printable_lines([check.mend]), " " * (width + 11)) if check.mend else ""
        return f"{status} {check.name:{width}}  {printable_lines([check.detail])}{mend}"

    repair = [repair_render.repaired(found.repaired), ""] if found.repaired else []
    return "\n".join([*repair, *map(row, found.checks)])
