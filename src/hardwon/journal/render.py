"""The journal as text."""

from collections.abc import Sequence
from textwrap import indent

from hardwon.core.times import local_day
from hardwon.journal.records import DiaryEntry
from hardwon.text.plain import printable, short_id


def journal(entries: Sequence[DiaryEntry]) -> str:
    return "\n\n".join(map(_entry, entries)) or "The diary is empty here. `hardwon import` reads your agents' history."


def _entry(entry: DiaryEntry) -> str:
    heading = "  ".join(
        filter(None, [local_day(entry.at), entry.agent, entry.branch, f"session {short_id(entry.session)}"])
    )
    return printable(f"{heading}  [{entry.id}]\n{indent(entry.text, '  ')}")
