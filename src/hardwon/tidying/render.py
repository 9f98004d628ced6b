"""What `tidy` found or did, and the report on the store's health."""

from collections.abc import Mapping

from hardwon.core.figures import counted, minute
from hardwon.text.digests import sized
from hardwon.text.plain import one_line, printable
from hardwon.tidying.records import Governance, Tidied, Untidy

_HEADINGS = {
    "merge": ("To merge", "Merged"),
    "supersede": ("To supersede", "Superseded"),
    "archive": ("To archive", "Archived"),
    "restore": ("To restore", "Restored"),
    "review": ("For you to decide", "Left for you to decide"),
}


def tidied(done: Tidied) -> str:
    if not done.findings:
        return "Nothing to tidy."
    parts = []
    for action, headings in _HEADINGS.items():
        if found := [one for one in done.findings if one.action == action]:
            parts.append("\n".join([f"{headings[not done.preview]}:", *map(_finding, found)]))
    actions = {one.action for one in done.findings}
    closing = []
    if actions - {"review", "restore"}:
        how = "Nothing has changed. `hardwon tidy --apply` does this, or with ids after it only some of it."
        closing.append(how if done.preview else "`hardwon tidy --undo` puts them back.")
    if done.preview and any(one.action == "archive" and one.memory.status == "candidate" for one in done.findings):
        closing.append("To keep a candidate: `hardwon review --accept ID`.")
    if "review" in actions:
        closing.append("To decide: `hardwon archive ID`, or `hardwon correct ID TEXT`.")
    return printable("\n\n".join([*parts, *(["\n".join(closing)] if closing else [])]))


def _finding(one: Untidy) -> str:
    other = f': "{one_line(one.other.text, 100)}"' if one.other else ""
    why = one.reason if one.action == "restore" else f"{one.problem}: {one.reason}"
    return f"  {one.memory.id}  {one_line(one.memory.text, 100)}\n      {why}{other}"


def governance(report: Governance) -> str:
    period = f"kept for {counted(report.output_days, 'day')}" if report.output_days else "kept for ever"
    cap = f" of at most {sized(report.output_megabytes * 2**20)}" if report.output_megabytes else ""
    logs = f"kept for {counted(report.telemetry_days, 'day')}" if report.telemetry_days else "kept for ever"
    last = f", the last on {minute(report.last_tidy)}" if report.last_tidy else ""
    rows = {
        "Memories": _shares(report.memories),
        "Current, by author": _shares(report.authors),
        "In doubt": f"{report.doubted:,} marked down, {report.outgrown:,} about code that has changed",
        "Gates in force": f"{report.gates:,}",
        "For `tidy`": _shares(report.problems),
        "Tidied": f"{report.tidied:,}{last}",
        "Store": f"{sized(report.store_bytes)} in {report.store}",
        "Outputs": f"{sized(report.output_bytes)}{cap}, {period}",
        "Telemetry": f"{counted(report.telemetry_rows, 'row')}, {logs}",
        "Forgotten ids": f"{report.tombstones:,}",
        "Not yet stored": f"{report.waiting:,}",
        "Copies": ", ".join(report.copies) or "none",
    }
    table = [f"{name:20}{value}" for name, value in rows.items()]
    return printable("\n".join([*table, *([""] if report.advice else []), *report.advice]))


def _shares(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "none"
