"""A thread as a Markdown list."""

from collections.abc import Callable, Iterator

from hardwon.tasks.records import Thread


def body(thread: Thread, *, ids: bool, escape: Callable[[str], str] = str) -> Iterator[str]:
    """All but the question. With `ids`, events and outputs are named so that they can be opened."""
    return (f"{'  ' * depth}- {escape(words)}" for depth, words in _items(thread, ids))


def _items(thread: Thread, ids: bool) -> Iterator[tuple[int, str]]:
    depths: dict[str | None, int] = {None: -1}
    for one in thread.hypotheses:
        depth = depths[one.id] = depths[one.parent] + 1
        yield depth, f"{one.id}, {one.status.replace('_', ' ')}: {one.text}"
        for ground in one.evidence:
            id = f" [{ground.ref}]" if ids and ground.kind in ("event", "output") else ""
            yield depth + 1, f"Evidence: {ground.summary}{id}"
        if one.review:
            yield depth + 1, f"Needs another look: {'; '.join(one.review)}"
    if thread.conclusion:
        yield 0, f"Conclusion: {thread.conclusion}"
    if thread.next_action and thread.state == "open":
        yield 0, f"Next: {thread.next_action}"
