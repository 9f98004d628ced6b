"""Asks the agent to note what should last, takes its notes at the end of a turn, and tells the user with the undo."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hardwon.agents.base import Advice
from hardwon.claims import notes
from hardwon.core.errors import InvalidInput
from hardwon.core.model import CURRENT_STATUSES
from hardwon.runtime import snapshots
from hardwon.runtime.hook_context import HookContext
from hardwon.text.plain import marked, one_line

if TYPE_CHECKING:  # the instruction must not wait for the store's code
    from hardwon.memories.rows import MemoryRow
    from hardwon.store import Store

_INSTRUCTED = "how to note"  # among what a session was told, which compaction clears
_NAMED = 3


def instruct(hook: HookContext) -> Advice:
    """It needs no store, so it is given even when the brief cannot be."""
    call = hook.call
    if hook.config.noting == "off" or not call.takes_context or call.subagent or call.session.parent:
        return Advice()
    if not hook.state.brief_is_due or _INSTRUCTED in hook.told:
        return Advice()
    hook.state.tell([_INSTRUCTED])
    return Advice(marked(notes.INSTRUCTION))


def announce(hook: HookContext) -> Advice:
    call = hook.call
    if call.subagent or call.session.parent:
        return Advice()
    lines = list(_take_notes(hook))
    if call.takes_notice:
        runtime = hook.host.runtime()
        from hardwon.claims.queries import ClaimQueries

        project = snapshots.project_at(hook.config.home, hook.place)
        if not project and (found := runtime.project_at(hook.place)):  # it is newer than the snapshot
            project = found.id
        if news := ClaimQueries(runtime.store).news(project) if project else []:
            hook.state.before_change()  # a hook that is out of time could no longer tell of them
            with runtime.store.transaction():
                ClaimQueries(runtime.store).mark_told([row["id"] for row in news])
            current = [row for row in news if row["status"] in CURRENT_STATUSES]
            lines += [_told(runtime.store, row) for row in current[:_NAMED]]
            lines += [f"`hardwon review` shows {len(current) - _NAMED} more."] if len(current) > _NAMED else []
    return Advice(notice=" ".join(lines))


def _take_notes(hook: HookContext) -> Iterator[str]:
    """At once, so that the user hears of it beside the reply. Yields a sentence for each note that is refused."""
    found = [note for event in hook.call.events if event.kind == "reply" for note in notes.in_reply(event.text)]
    if not found:
        return
    from hardwon.capture.session_queries import SessionQueries
    from hardwon.claims.learn import take_note
    from hardwon.runtime.drain import drain

    runtime, key = hook.host.runtime(), hook.call.session.key
    drain(runtime.store, runtime.config, wait=runtime.wait, logs=False)
    if not (session := SessionQueries(runtime.store).get(key)):
        return
    for note in found:
        try:
            take_note(runtime.store, session, note)
        except InvalidInput as error:
            yield f'Hardwon did not keep the note "{one_line(note.text, 100)}". {error}'
    hook.host.meanwhile(runtime.publish)


def _told(store: "Store", row: "MemoryRow") -> str:
    from hardwon.claims.explaining import reason_of
    from hardwon.memories.standing_queries import StandingQueries

    text, id = one_line(row["text"], 150).removesuffix("."), row["id"]
    if row["status"] == "candidate":
        return f'Hardwon holds back "{text}", since {reason_of(store, row)}. To accept: `hardwon review --accept {id}`.'
    replaced = "".join(
        f', in place of "{one_line(old["text"], 80).removesuffix(".")}"'
        for old in StandingQueries(store).replaced_by([id])
    )
    return f'Hardwon remembers "{text}"{replaced}. Undo: `hardwon review --reject {id}`.'
