"""Statistics as text."""

from hardwon import agents
from hardwon.reports.records import Stats
from hardwon.text.plain import printable


def stats(found: Stats, all_projects: bool) -> str:
    by_agent = ", ".join(f"{agents.title(agent)} {count:,}" for agent, count in found.agents.items())
    vectors = found.embeddings
    rows = {
        "Project": f"all {found.projects}" if all_projects else found.project or "none here yet (try --all-projects)",
        "Sessions": f"{found.sessions:,}" + (f" ({by_agent})" if by_agent else ""),
        "Prompts": f"{found.prompts:,}",
        "Tool calls": f"{found.tool_calls:,} ({found.failed_tool_calls:,} failed)",
        "Memories": f"{found.memories:,}",
        "Embedded": vectors.degraded or f"{vectors.embedded:,} of {vectors.total:,} passages, by {vectors.model}",
        "Store": found.store,
    }
    return printable("\n".join(f"{name:<12}{value}" for name, value in rows.items()))
