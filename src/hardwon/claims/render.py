"""Beliefs, their grounds and their history."""

from collections.abc import Sequence

from hardwon.claims.records import Belief, Scan, Why
from hardwon.core.figures import counted
from hardwon.core.times import local_day
from hardwon.memories.records import Evidence
from hardwon.memories.render import said_in
from hardwon.text.plain import one_line, short_id

_QUOTES_SHOWN = 3


def belief(one: Belief, most: int = _QUOTES_SHOWN) -> str:
    facts = [one.reason, *([said_in(one.sessions)] if one.author == "learned" and one.support is not None else [])]
    return "\n".join(
        [
            f"{one.id}  ({one.kind}, {one.status})  {one_line(one.text)}",
            "  " + " · ".join(facts),
            *_quotes("for", one.evidence, most),
            *_quotes("against", one.against, most),
            *(f"  conflicts with {other.id}: {one_line(other.text)}" for other in one.conflicts),
        ]
    )


def waiting(found: Sequence[Belief]) -> str:
    advice = (
        "Agents are already told those that are active, and not the candidates.\n"
        "`hardwon review --accept ID` makes one your own word, and `--reject ID` drops it."
    )
    return "\n\n".join([*map(belief, found), advice]) if found else "Nothing waits for review."


def why(one: Why) -> str:
    history = [
        f"  {local_day(step.at)}  {step.change}"
        + (f"  {step.memory}: {one_line(step.text, 100)}" if step.memory != one.id else "")
        for step in one.history
    ]
    return "\n".join([belief(one, most=len(one.evidence) + len(one.against)), "History:", *history])


def scan(found: Scan) -> str:
    changed = [one for one in found.patterns if one.status != one.was]
    lines = [
        f"{one.was or 'new'} → {one.status}  ({one_line(one.project)}, {one.kind})  {one_line(one.text)}"
        f"\n  {one.reason}"
        for one in changed
    ]
    total = (
        f"Scanned {counted(found.prompts, 'prompt')} in {counted(found.sessions, 'session')}: "
        f"{counted(len(found.patterns), 'pattern')}, {len(changed)} new or changed. Nothing was written."
    )
    return "\n".join([*lines, total])


def _quotes(side: str, evidence: Sequence[Evidence], most: int) -> list[str]:
    lines = []
    for one in evidence[-most:]:
        source = ", ".join(filter(None, [one.event, one.session and f"session {short_id(one.session)}"]))
        lines.append(f'  {side}: "{one_line(one.quote)}"' + (f"  [{source}]" if source else ""))
    return lines + ([f"  {side}: {len(evidence) - most} earlier, which `why` shows"] if len(evidence) > most else [])
