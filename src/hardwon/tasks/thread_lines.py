"""A thread as a Markdown list."""

from collections.abc import Iterator

from hardwon.tasks.records import Thread


def body(thread: Thread, *, ids: bool) -> Iterator[str]:
    """All but the question. With `ids`, events and outputs are named so that they can be opened."""
    depths: dict[str | None, int] = {None: -1}
    for one in thread.hypotheses:
        depths[one.id] = depths[one.parent] + 1
        indent = "  " * depths[one.id]
        yield f"{indent}- {one.id}, {one.status.replace('_', ' ')}: {one.text}"
        for ground in one.evidence:
            id = f" [{ground.ref}]" if ids and ground.kind in ("event", "output") else ""
            yield f"{indent}  - Evidence: {ground.summary}{id}"
        if one.review:
            yield f"{indent}  - Needs another look: {'; '.join(one.review)}"
    if thread.conclusion:
        yield f"- Conclusion: {thread.conclusion}"
    if thread.next_action and thread.state == "open":
        yield f"- Next: {thread.next_action}"
