"""Finds what a person typed, and when, among the context that Cursor wraps around it."""

import re
from datetime import UTC, datetime, timedelta

from hardwon.agents import wrappers
from hardwon.core.model import EventKind

_CONTEXT_TAGS = (
    "timestamp user_info rules agent_skills agent_transcripts attached_files additional_data cursor_commands git_status"
    " project_layout open_and_recently_viewed_files system_reminder system_notification manually_attached_skills"
    " image_files external_links hooks_context available_subagent_types mcp_file_system"
)
_MACHINE_TEXT = ("[Previous conversation summary]", "Briefly inform the user about the task result")
_PLAN = "Implement the plan as specified, it is attached for your reference."
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
# Saturday, May 23, 2026, 10:15 AM (UTC+2). Older versions give only the day, with the workspace.
_TIME = re.compile(
    r"(?:<timestamp>|^Today's date: )\w+,? ([A-Z][a-z]{2})\w* (\d\d?), (\d{4})"
    r"(?:,? (?:at )?(\d\d?):(\d\d)(?::\d\d)?(?:\s([AP])M)? \((?:UTC|GMT)(?:([+-])(\d\d?)(?::(\d\d))?)?\))?",
    re.MULTILINE,
)
_WORKSPACE = re.compile(r"^Workspace Path: (.+)", re.MULTILINE)


def classify(text: str) -> tuple[EventKind, str] | None:
    """The kind and the text to keep, or None for the client's own chatter."""
    before, tag, query = text.partition("<user_query>")
    if tag and "<" in before:  # attached files may quote the tag
        _, tag, query = wrappers.without(text, *_CONTEXT_TAGS.split()).partition("<user_query>")
    text = (query.rsplit("</user_query>", 1)[0] if tag else wrappers.without(text, *_CONTEXT_TAGS.split())).strip()
    if text.startswith(_MACHINE_TEXT):
        return None
    return ("request", text) if _PLAN in text else wrappers.typed(text)


def workspace(text: str) -> str:
    found = _WORKSPACE.search(text.partition("<user_query>")[0].partition("<user_info>")[2])
    return found[1].strip() if found else ""


def sent_at(text: str) -> float:
    """The only time in a transcript, or 0."""
    context = text.partition("<user_query>")[0]
    found = max(_TIME.finditer(context), key=lambda one: bool(one[4]), default=None)
    if not found or found[1] not in _MONTHS:
        return 0
    month, day, year, hour, minute, half, sign, zone_hours, zone_minutes = found.groups("0")
    offset = timedelta(hours=int(zone_hours), minutes=int(zone_minutes)) * (-1 if sign == "-" else 1)
    hours = int(hour) % 12 + 12 * (half == "P") if half in "AP" else int(hour)
    clock = hours if found[4] else 12, int(minute)  # noon in UTC is on that day nearly everywhere
    try:
        return max(
            0, (datetime(int(year), _MONTHS.index(month) // 3 + 1, int(day), *clock, tzinfo=UTC) - offset).timestamp()
        )
    except (ValueError, OverflowError):
        return 0
