"""Exports as text."""

from hardwon.capture.imported import Merged
from hardwon.core.figures import counted
from hardwon.exchange.records import Exported, ExportedPages


def exported(done: Exported) -> str:
    memories = counted(done.memories, "memory", "memories")
    size = f"{done.bytes / 2**20:,.1f} MiB" if done.bytes >= 2**20 else f"{-(-done.bytes // 1024)} KiB"
    return (
        f"Exported {counted(done.projects, 'project')}, {counted(done.sessions, 'session')}, {memories} and "
        f"{counted(done.tasks, 'task')} to {done.path or 'stdout'} ({size})."
    )


def pages(done: ExportedPages) -> str:
    return f"Wrote {counted(len(done.files), 'page')} to {done.folder}." if done.files else "There is nothing to write."


def merged(done: Merged) -> list[str]:
    """No lines if it brought nothing."""
    counts = (
        (done.memories, "memory", "memories"),
        (done.tasks, "task", ""),
        (done.threads, "thread", ""),
        (done.outputs, "output", ""),
        (done.feedback, "mark", ""),
        (done.gates_switched, "gate switch", "gate switches"),
        (done.deleted, "deletion", ""),
    )
    news = ", ".join(counted(*one) for one in counts if one[0])
    lines = [f"Merged {news} from the machine {done.machine}."] if news else []
    if done.spared_teammates:
        lines.append("Its deletions of teammates' work were left out. To delete that for the whole team, add --trust.")
    if not done.trusted:
        held = f" {counted(done.gates_held, 'gate')} stayed off." if done.gates_held else ""
        lines.append(
            f"This export is {done.person}'s, so its changes, deletions and global memories were left out.{held}\n"
            "If it is yours, or you trust it as your own, import it again with --trust."
        )
    return lines
