"""Marks in the feedback log."""

from hardwon.core.model import CURRENT_STATUSES
from hardwon.core.times import local_day
from hardwon.gates.render import understood
from hardwon.memories.records import Feedback, Memory
from hardwon.text.plain import one_line


def given(feedback: Feedback) -> str:
    return (
        f"Thumbs {feedback.verdict} on {feedback.memory or feedback.event}: {one_line(feedback.context, 200)}"
        + _effect(feedback.judged)
        + understood(feedback.gate)
    )


def mark(feedback: Feedback) -> str:
    facts = [feedback.verdict, local_day(feedback.at), feedback.author, *("#" + tag for tag in feedback.tags)]
    note = f'\n  "{one_line(feedback.note, 300)}"' if feedback.note else ""
    return one_line(f"{feedback.memory or feedback.event} ({', '.join(facts)}) {feedback.context}") + note


def _effect(memory: Memory | None) -> str:
    if not memory:
        return ""
    if memory.status in CURRENT_STATUSES:
        return f"\nIts confidence is now {memory.confidence:.0%} ({memory.maturity})."
    fate = f"superseded by {memory.superseded_by}" if memory.superseded_by else memory.status
    return f"\nIt is now {fate}. Remembering the same words again brings it back."
