"""The work ledger."""

from collections import Counter

from hardwon import agents
from hardwon.core.figures import counted, minute
from hardwon.ledger.records import Blame, BlamedLines, Change, Ledger
from hardwon.text.plain import one_line, printable, short_id


def changes(found: Ledger) -> str:
    if not found.changes:
        return "No such change by an agent is recorded. `hardwon import` reads your agents' history."
    states = Counter(change.state.replace("_", " ") for change in found.changes)
    total = f"{counted(len(found.changes), 'change')}: {', '.join(f'{n:,} {state}' for state, n in states.items())}."
    return printable("\n".join([*map(_change, found.changes), total]))


def blame(found: Blame, *, with_text: bool = True) -> str:
    blocks = []
    for run in found.lines:
        span = f"{run.line}-{run.last_line}" if run.last_line > run.line else str(run.line)
        blocks.append(f"{found.path}:{span}  {_origin(run)}")
        blocks += [f"  Asked: {one_line(run.request, 300)}"] if run.request else []
        blocks += [f"  | {line}" for line in run.text.split("\n") if with_text]
    return printable("\n".join(blocks) or f"{found.path} is empty.")


def _change(change: Change) -> str:
    left = f", {change.lines_surviving} left" if change.lines_added and change.lines_surviving is not None else ""
    facts = [
        minute(change.at),
        agents.title(change.agent),
        f"session {short_id(change.session)}",
        one_line(change.path),
        f"+{change.lines_added} -{change.lines_removed}{left}",
        "through the shell" if change.source == "shell" else "",
        "deleted" if change.kind == "delete" else "",
        change.renamed_from and f"renamed from {change.renamed_from}",
        change.now_in and f"now in {', '.join(change.now_in)}",
        change.kept_in and f"kept in {change.kept_in}",
    ]
    return f"{change.call}  {change.state.replace('_', ' '):17}  {' · '.join(str(fact) for fact in facts if fact)}"


def _origin(run: BlamedLines) -> str:
    if not run.at:
        return "no agent is known to have written this"
    facts = [minute(run.at), agents.title(run.agent or ""), run.model, f"session {short_id(run.session)}"]
    return f"{' · '.join(filter(None, facts))} [{run.call}]"
