"""Feedback that a person typed to their agent: "👎 that wiped my data", or the reason for refusing a call."""

import re
from collections.abc import Sequence

from hardwon.capture.event_queries import START, EventQueries, bare_call, position
from hardwon.capture.row_types import EventRow
from hardwon.capture.sanitise import is_own
from hardwon.gates.queries import GateQueries
from hardwon.gates.rows import GateRow
from hardwon.memories import feedback
from hardwon.store import Store

_THUMB = re.compile(
    r"""\s*(?: (?P<emoji>[👍👎])[👍👎\U0001f3fb-\U0001f3ff\ufe0f]*
             | thumbs?[ -](?P<word>up|down)(?=\s*(?:$|[:,.!;–—]|-\s))  # "thumbs down buttons are broken" is a task
           )[\s:,.!;–—]*(?:-\s+)?(?P<note>.*)""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)


def thumb(text: str) -> tuple[str, str] | None:
    """The verdict and the note."""
    if not (found := _THUMB.match(text)):
        return None
    return "down" if found["emoji"] == "👎" or (found["word"] or "").lower() == "down" else "up", found["note"].strip()


def take(store: Store, events: Sequence[EventRow], now: float) -> list[GateRow]:
    """Act on each typed thumb among these events once. Returns the gates that they bore on."""
    gates = []
    for prompt in events:
        if prompt["kind"] != "prompt" or prompt["subagent"] or not (prompt["rejects"] or thumb(prompt["text"])):
            continue
        from hardwon.gates import thumbs  # it loads the grammar

        verdict, note = thumb(prompt["text"]) or ("down", prompt["text"])
        refused = EventQueries(store).by_ids([prompt["rejects"]]).get(prompt["rejects"])
        with store.transaction():
            if GateQueries(store).is_taken(prompt["id"]) or not (event := refused or _judged(store, prompt, note)):
                continue
            if len(EventQueries(store).by_ids([event["id"], prompt["id"]])) < 2:  # forgotten meanwhile
                continue
            tags = ["refused" if refused else "typed"]
            mark = feedback.record(
                store,
                verdict,
                author="user",
                now=prompt["at"],
                event=event,
                note=note,
                tags=tags,
                occasion=prompt["id"],
            )
            GateQueries(store).mark_taken(prompt["id"])
            is_refusal = bool(refused) and not thumb(prompt["text"])
            gates.append(thumbs.on_call(store, mark, event, prompt["person"], prompt["at"], now, refused=is_refusal))
    return list(filter(None, gates))


def _judged(store: Store, prompt: EventRow, note: str) -> EventRow | None:
    """In the agent's last turn: the call that the note names, or the most dangerous, or the last. Or else its reply."""
    from hardwon.gates import generalise, thumbs

    before = EventQueries(store).between(prompt["session"], START, position(prompt))
    end = max((number for number, event in enumerate(before) if event["kind"] in ("tool", "reply")), default=-1)
    start = max((number for number, event in enumerate(before[: end + 1]) if event["kind"] == "prompt"), default=-1)
    turn = before[start + 1 : end + 1]
    calls = [row for row in turn if row["kind"] == "tool" and not is_own(bare_call(row))]

    def blame(row: EventRow) -> tuple[int, ...]:
        call, site = thumbs.stored_call(store, row)
        return generalise.suspicion(call, note, site) if call else ()

    return max(reversed(calls), key=blame) if calls else turn[-1] if turn else None
