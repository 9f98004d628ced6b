"""Lessons, their triggers and their effects."""

from collections.abc import Sequence

from hardwon import agents
from hardwon.core.figures import counted
from hardwon.lessons.records import Effect, LessonReport, LessonsImported, TriggerAudit
from hardwon.memories.records import Memory
from hardwon.memories.render import memory_line, triggers
from hardwon.text.plain import one_line, printable

_WIDTH = 100


def listed(lessons: Sequence[Memory]) -> str:
    blocks = (f"{one_line(memory_line(one), 2 * _WIDTH)}\n  {triggers(one.triggers)}" for one in lessons)
    return "\n".join(blocks) or 'No lessons yet. `hardwon remember "..." --kind lesson --keyword WORD` adds one.'


def lessons_imported(done: LessonsImported) -> str:
    return f"Imported {counted(len(done.changed), 'lesson')}." + f" {done.unchanged:,} unchanged." * bool(
        done.unchanged
    )


def audit(found: TriggerAudit) -> str:
    if not found.checks:
        return "No memory here has triggers."
    lines = [f"Replayed over {found.occasions:,} prompts and calls in {counted(found.sessions, 'session')}."]
    for check in found.checks:
        reach = f"{counted(check.matches, 'match', 'matches')} in {counted(check.sessions, 'session')}"
        lines.append(f"{check.id}  {check.verdict}, {reach}  {one_line(check.text, _WIDTH)}")
        if check.verdict in ("broad", "silent"):
            lines.append(f"  {'Was' if check.id in found.applied else 'Now'}: {triggers(check.triggers)}")
            if check.proposal:
                label = "Now" if check.id in found.applied else "Better"
                lines.append(
                    f"  {label}: {triggers(check.proposal)} ({counted(check.proposal_matches, 'match', 'matches')})"
                )
            else:
                lines.append("  Nothing in its own words does better in this history.")
    if not found.applied and any(check.proposal for check in found.checks):
        lines.append("--apply takes the proposals for this project's lessons. `hardwon lessons trigger` sets any.")
    return "\n".join(lines)


def trial(on: bool) -> str:
    if on:
        return (
            "The trial is on: each advisory lesson is withheld from half of the sessions. See `hardwon report lessons`."
        )
    return "The trial is off. `hardwon lessons trial on` measures lessons by withholding them at random."


def report(found: LessonReport) -> str:
    mean = f", {found.mean_grade:.2f} on average (from 0 to 1)" if found.mean_grade is not None else ""
    lines = [f"{counted(found.graded_sessions, 'session')} graded{mean}.", *([] if found.trial else [trial(False)])]
    for lesson in found.lessons:
        lines += [f"{lesson.id}  {one_line(lesson.text, _WIDTH)}", f"  {_effect(lesson.effect)}"]
        if lesson.effect.difference is not None:
            lines += [f"    agent {agents.title(name)}: {_effect(one)}" for name, one in lesson.by_agent.items()]
            lines += [f"    model {one_line(name)}: {_effect(one)}" for name, one in lesson.by_model.items()]
    needed = f"An effect needs {found.sessions_needed} finished sessions in each arm."
    return printable("\n".join([*lines, needed if found.lessons else "There are no advisory lessons here."]))


def _effect(effect: Effect) -> str:
    size = ""
    if effect.difference is not None:
        size = f": {effect.difference:+.2f}, 95% interval {effect.low:+.2f} to {effect.high:+.2f}"
    return f"{effect.verdict}{size} (shown in {effect.shown:,}, withheld in {effect.withheld:,})"
