"""An export into the repository, as text."""

from hardwon.core.figures import counted
from hardwon.publishing.records import Published
from hardwon.text.plain import printable_lines


def published(done: Published) -> str:
    lines = [f"{counted(done.memories, 'memory', 'memories')} in:" if done.files else "There is nothing to share."]
    lines += [f"  {path}" for path in done.files]
    lines += [f"Removed the earlier export: {path}" for path in done.removed]
    lines += [f"Left alone, since someone has edited it: {path}" for path in done.edited]
    lines += [f"Left out {one.id}: {one.reason}." for one in done.held_back]
    return printable_lines(lines)
