"""Counts as told whatever the agent has loaded from an exported block, so that no adviser says it again."""

from hardwon.agents.base import Advice
from hardwon.runtime.hook_context import HookContext


def advise(hook: HookContext) -> Advice:
    if not hook.state.brief_is_due or hook.call.subagent or not hook.place.root:
        return Advice()
    runtime = hook.host.runtime()  # first: without the store, the ready brief must not wait for these imports
    from hardwon.memories.queries import MemoryQueries
    from hardwon.notes.relevance import NoteFilter
    from hardwon.publishing import block

    loaded = NoteFilter(hook.call.session.agent, hook.place).loaded_texts()
    given = {line for text in loaded for body in block.bodies(text) for line in body.splitlines()}
    if given and (project := runtime.project_at(hook.place)):
        from hardwon.publishing.choosing import bullet

        rows = MemoryQueries(runtime.store).listed(project.id, ["active"])
        # One whose code has changed is still told, with that caveat.
        hook.state.tell(row["id"] for row in rows if not row["outgrown"] and bullet(row).partition("\n")[0] in given)
    return Advice()
