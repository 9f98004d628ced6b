"""The team's rules as text."""

from hardwon.core.figures import counted
from hardwon.teams.records import RuleChange, TeamRules
from hardwon.text.plain import one_line

_SIGNS = {"added": "+", "changed": "~", "removed": "-"}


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
