"""Makes and ends a session's gates as the user types, and tells of them again when the agent's context is new."""

from hardwon.agents.base import Advice
from hardwon.capture.sanitise import safe_text
from hardwon.gates import session_gates, session_rules
from hardwon.gates.watch import Watch
from hardwon.text.plain import marked, one_line


def advise(watch: Watch) -> Advice:
    hook, call, key = watch.hook, watch.call, watch.session.key
    is_main_agent = not (call.subagent or call.session.parent)
    if call.moment == "session_end":
        if is_main_agent:
            session_gates.end(watch.home, key)
        return Advice()
    session_gates.resume(watch.home, key)
    notice = " ".join(_heard(watch, hook.typed)) if hook.typed and is_main_agent else ""
    untold = [gate for gate in session_gates.read(watch.home, key).gates if gate.id not in hook.told]
    if not (untold and call.takes_context):
        return Advice(notice=notice)
    hook.state.tell([gate.id for gate in untold], call.subagent)
    lines = (f"- {gate.rule} ({gate.origin}) [{gate.id}]" for gate in untold)
    return Advice(marked("\n".join(["These rules still hold:", *lines])), notice)


def _heard(watch: Watch, prompt: str) -> list[str]:
    home, key, notices = watch.home, watch.session.key, []
    for gate in session_rules.withdrawn(prompt, session_gates.read(home, key).gates):
        session_gates.remove(home, key, gate.id)
        notices.append(f"Hardwon has ended this session's gate on {one_line(str(gate.form), 150)}.")
    for rule, form in session_rules.stated(safe_text(prompt)):
        if watch.hook.only_guards:  # the gate holds there, but no words are kept
            rule = f"Not in this session: {form}"
        gate = session_gates.add(home, key, "", form, rule, by_user=True)
        watch.hook.state.tell([gate.id])
        does = "asks before" if form.ask else "blocks"
        notices.append(
            f"In this session, Hardwon {does} {one_line(str(form), 150)}. Undo: `hardwon gate off {gate.id}`."
        )
    return notices
