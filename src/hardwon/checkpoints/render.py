"""Checkpoints and recaps as text."""

from hardwon import agents
from hardwon.capture.render import event_line
from hardwon.checkpoints.records import Checkpoint, Recap
from hardwon.core.figures import counted, minute
from hardwon.text.plain import one_line, printable, short_id


def checkpoint_line(one: Checkpoint) -> str:
    facts = [
        minute(one.at),
        agents.title(one.agent),
        f"session {short_id(one.session)}",
        one.cause,
        one_line(one.note or "", 80),
    ]
    return printable(f"{one.id}  {' · '.join(filter(None, facts))}")


def whole_checkpoint(one: Checkpoint) -> str:
    return printable(f"{one.id}  checkpoint · {minute(one.at)} · session {short_id(one.session)}\n{one.text}")


def recap(found: Recap) -> str:
    lines = [
        f"{agents.title(found.agent)} session {short_id(found.session)}, {counted(found.total, found.unit)} so far."
    ]
    if found.unit == "step":
        lines.append("It has too few prompts to go back that far, so each tool call counts as a step.")
    for turn in found.turns:
        ago = found.total - turn.number
        lines.append(f"{found.unit.title()} {turn.number} ({f'{ago} ago' if ago else 'the latest'}):")
        lines += ["  " + event_line(event, 400 if len(found.turns) < 5 else 120) for event in turn.events]
        lines += [f"  and {counted(turn.left_out, 'other event')}"] if turn.left_out else []
    return printable("\n".join([*lines, *filter(None, [found.detail if found.turns else "Nothing in it matches."])]))
