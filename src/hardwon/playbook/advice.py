"""The plugin's `remember` command. It is carried out here, where the words are known to be the person's own."""

from hardwon.agents.base import Advice
from hardwon.core.errors import InvalidInput
from hardwon.runtime.hook_context import HookContext
from hardwon.text.plain import REMEMBER_COMMAND, marked, one_line, printable


def advise(hook: HookContext) -> Advice:
    if not (command := REMEMBER_COMMAND.match(hook.typed)) or hook.call.subagent or hook.call.session.parent:
        return Advice()
    from hardwon.capture.event_queries import EventQueries  # few prompts need these
    from hardwon.core.actor import USER
    from hardwon.gates.render import understood
    from hardwon.playbook.actions import remember
    from hardwon.runtime.drain import drain

    # Only once it is stored does it show whether an agent scheduled this prompt, or sent it to another.
    runtime = hook.host.runtime()
    drain(runtime.store, runtime.config, wait=runtime.wait, logs=False)
    stored = [row for row in EventQueries(runtime.store).of_session(hook.call.session.key) if row["text"] == hook.typed]
    if not stored or stored[-1]["kind"] != "prompt":
        return Advice()
    try:
        memory = remember(runtime, USER, hook.typed[command.end() :], project=hook.place.root)
    except InvalidInput as error:
        said = f"Hardwon stored nothing. {error}"
    else:
        hook.state.tell([memory.id])
        said = f'Hardwon remembers "{one_line(memory.text, 150)}" as the {memory.kind} {memory.id}.'
        said += understood(memory.gate)
    return Advice(
        marked(f"{printable(said)}\nThe user's command is done: do not note or store it again."), one_line(said)
    )
