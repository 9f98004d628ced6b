"""Acts at once on a typed thumb, and tells the user of each new gate with its undo."""

from hardwon.agents.base import Advice
from hardwon.gates import typed
from hardwon.gates.snapshot import SNAPSHOT
from hardwon.runtime import snapshots
from hardwon.runtime.hook_context import HookContext
from hardwon.text.plain import one_line

_NAMED = 3
_STATES = {"warn": "warns about", "ask": "asks before", "block": "blocks"}


def advise(hook: HookContext) -> Advice:
    home, session, gates = hook.config.home, hook.call.session, []
    if typed.thumb(hook.typed) and not session.parent:
        from hardwon.gates import actions  # few hooks need it

        gates += [gate for gate in actions.take_typed_feedback(hook.host.runtime(), session) if gate.undo]
    if hook.call.takes_notice and SNAPSHOT.read(home).has_news:
        from hardwon.gates import actions

        runtime = hook.host.runtime()
        hook.state.before_change()  # a hook that is out of time could no longer tell of them
        gates += actions.announce_gates(runtime, snapshots.project_at(home, hook.place))
    gates = list({gate.id: gate for gate in gates}.values())
    lines = [
        f"Hardwon now {_STATES[gate.state]} {one_line(gate.understood or '', 150)}. Undo: `{gate.undo}`."
        for gate in gates[:_NAMED]
    ]
    if len(gates) > _NAMED:
        lines.append(f"`hardwon gate list` shows {len(gates) - _NAMED} more new gates.")
    return Advice(notice=" ".join(lines))
