"""The command that shows the journal."""

from collections.abc import Sequence
from textwrap import indent

import click

from hardwon.core.times import local_day
from hardwon.journal import actions
from hardwon.journal.records import DiaryEntry
from hardwon.runtime.command import Run, all_projects_option, command, limit_option
from hardwon.text.plain import printable, short_id


@command()
@click.option("--session", metavar="ID", help="Only this session's entries.")
@limit_option(10)
@all_projects_option
def journal(run: Run, session: str | None, limit: int, all_projects: bool) -> None:
    """Read what each session set out to do, did and left open.

    \b
    hardwon journal -n 3
    """
    entries = actions.read_journal(
        run.runtime, project=run.project, all_projects=all_projects, session=session, limit=limit
    )
    run.emit({"entries": entries}, lambda: _as_text(entries))


def _as_text(entries: Sequence[DiaryEntry]) -> str:
    return (
        "\n\n".join(map(_entry, entries)) or "The journal is empty here. `hardwon import` reads your agents' history."
    )


def _entry(entry: DiaryEntry) -> str:
    heading = "  ".join(
        filter(None, [local_day(entry.at), entry.agent, entry.branch, f"session {short_id(entry.session)}"])
    )
    return printable(f"{heading}  [{entry.id}]\n{indent(entry.text, '  ')}")
