"""Exports, and the team's rules file."""

from hardwon.render.figures import counted
from hardwon.results import Exported, ExportedPages, Merged, RuleChange, TeamRules
from hardwon.text.plain import one_line

_SIGNS = {"added": "+", "changed": "~", "removed": "-"}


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


def team_rules(found: TeamRules) -> str:
    lead = f"Trusting {found.path}" if found.exists else f"{found.path} is gone. Trusting that"
    parts = {
        f"{lead} would change these rules:": [one for one in found.changes if not one.person],
        "Trusting teammates' rules would change these gates:": [one for one in found.changes if one.person],
    }
    if found.changes:
        return "\n".join(line for heading, some in parts.items() if some for line in [heading, *map(_change, some)])
    if found.exists:
        return f"{found.path} is trusted, with {counted(found.trusted, 'rule')}."
    return f"There is no {found.path}. `hardwon team share` writes your rules to it."


def shared(done: TeamRules) -> str:
    if not done.changes:
        return f"{done.path} has these rules already."
    return "\n".join([*map(_change, done.changes), f"Wrote {done.path}. Review it, and commit it."])


def _change(change: RuleChange) -> str:
    """Nothing is cut short: the user answers for all of it."""
    lines = [f"{_SIGNS[change.change]} {one_line(change.text)}"]
    lines += [f"From {change.person}."] if change.person else []
    if change.change != "removed":
        lines.append(f"Blocks {change.blocks}." if change.blocks else "Advice only.")
    lines += [f"Instead: {change.instead}"] if change.instead else []
    if change.blocked and change.blocked != change.blocks:
        lines.append(f"No longer blocks {change.blocked}." if not change.blocks else f"Before: {change.blocked}.")
    return "\n    ".join(map(one_line, lines))
