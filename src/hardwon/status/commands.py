"""The command that says how things stand."""

from collections.abc import Sequence

from hardwon import agents
from hardwon.core.figures import counted, minute
from hardwon.offers.records import Offer
from hardwon.offers.render import history
from hardwon.runtime.command import Run, command
from hardwon.status import actions
from hardwon.status.records import Holdings, Status
from hardwon.syncing.health import described
from hardwon.text.plain import one_line, printable


@command()
def status(run: Run) -> None:
    """Say how things stand, and what to do next. `hardwon` alone does the same.

    \b
    hardwon status
    """
    found = actions.get_status(run.runtime, project=run.project)
    run.emit(found, lambda: _as_text(found))


def _as_text(found: Status) -> str:
    connected = ", ".join(map(agents.title, found.agents)) or "none connected"
    others = f" (not set up: {', '.join(map(agents.title, found.unconnected))})" if found.unconnected else ""
    pending = ["learning from new sessions"] if found.learning else []
    pending += [f"preparing {counted(found.unembedded, 'passage')} for search by meaning"] if found.unembedded else []
    when = "" if found.worker_running else ". It goes on with your next session, or `hardwon learn`"
    since = found.paused_since
    rows = {
        "Paused": since and f"since {minute(since)}: nothing is recorded, recalled or blocked",
        "Problem": found.problem,
        "Agents": connected + others,
        "Project": f"{found.project}: {_holdings(found.here)}" if found.project else "nothing recorded in this folder",
        "Unfinished": found.cut_off and f"{found.cut_off.heading}\n{'':12}{one_line(found.cut_off.text, 100)}",
        "Rules": found.offers and _enforceable(found.offers),
        "In all": found.everywhere != found.here and _holdings(found.everywhere),
        "Sync": found.sync and described(found.sync),
        "Background": pending and ", ".join(pending) + when,
    }
    table = [f"{name:<12}{value}" for name, value in rows.items() if value]
    step = f"Next: `{found.next.command}` {found.next.reason}."
    return printable("\n".join([*table, "", step, "`hardwon --help` lists the main commands."]))


def _enforceable(offers: Sequence[Offer]) -> str:
    first = offers[0]
    record = f", {history(first)}" if first.broken and not first.asks else ""
    opening = f"{counted(len(offers), 'written rule')} could be enforced{', such as' * (len(offers) > 1)}:"
    return f'{opening}\n{"":12}"{one_line(first.rule, 100)}" ({first.source}{record})'


def _holdings(held: Holdings) -> str:
    parts = [counted(held.sessions, "session"), counted(held.memories, "memory", "memories")]
    parts += [counted(held.gates, "gate")] * bool(held.gates) + [f"{held.to_review:,} to review"] * bool(held.to_review)
    return ", ".join(parts)
