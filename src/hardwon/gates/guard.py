"""Knows which of Hardwon's own commands would lift or weaken a gate, or speak in the user's name."""

from collections.abc import Sequence

from hardwon.gates.snapshot import Armed
from hardwon.shell.invocation import UNKNOWN, Invocation
from hardwon.text.plain import REMEMBER_COMMAND

_REMOVALS = {"uninstall", "remove", "rm"}
_SHORTEST_ID = 4
# What reaches a session through these may look typed, and the plugin would store it as the user's word.
_PROMPTING = {"claude", "codex", "copilot", "tmux", "screen"}


def forbidden(line: Sequence[Invocation], armed: Armed) -> Invocation | None:
    """The first command that is only for the user to run."""
    for number, call in enumerate(line):
        if call.elsewhere or "--help" in call.options:
            continue
        if call.program == "hardwon":
            is_fed = number > 0 and any(one.feeds == "hardwon" for one in line[:number])
            is_always = _confirms(call) or _removes_much(call) or call.words[:1] == ("pause",)
            if is_always or (armed and _weakens(call, armed, is_fed)):
                return call
        elif call.program in _PROMPTING:
            sent = [call, *(one for one in line[:number] if one.feeds == call.program)]
            if any(REMEMBER_COMMAND.search(one.text) for one in sent):
                return call
        elif armed and call.program in ("pip", "pipx", "uv") and _REMOVALS & {*call.words} and "hardwon" in call.words:
            return call
    return None


def _confirms(call: Invocation) -> bool:
    accepts = call.words[:1] == ("review",) and bool(call.options.keys() & {"--accept", "--edit"})
    # Its address is the key to every gate, and whoever starts it is given the address.
    opens = call.words[:1] == ("dashboard",) and "--read-only" not in call.options
    trusts = call.words[:1] == ("import",) and "--trust" in call.options
    for_the_team = call.words[:1] == ("team",) and call.words[1:2] not in ((), ("status",))
    # These take rules and gates from one project to another, or change which one a name stands for.
    regroups = call.words[:1] == ("projects",) and call.words[1:2] not in ((), ("list",), ("show",))
    rules_on_gates = call.words[:2] in (("gate", "confirm"), ("gate", "accept"), ("gate", "decline"))
    return accepts or opens or trusts or regroups or for_the_team or rules_on_gates


def _removes_much(call: Invocation) -> bool:
    """A preview is open to agents."""
    command, options = call.words[:1], call.options.keys()
    if command == ("forget",):
        is_project = "--project" in options and options & {"--yes", "-y"}
        wide = is_project or options & {"--session", "--pattern", "--everyone"}
        return bool(wide) and "--dry-run" not in options
    return command == ("tidy",) and bool(options & {"--apply", "--undo"})


def _weakens(call: Invocation, armed: Armed, is_fed: bool) -> bool:
    command, *operands = call.words or ("",)
    if UNKNOWN in command or command == "uninstall":
        return True
    if command == "gate":
        return bool(operands) and (operands[0] in ("off", "on", "lift") or UNKNOWN in operands[0])
    if command == "exclude":
        return bool(operands) and "--remove" not in call.options
    if command in ("forget", "archive", "correct"):
        return _bears_on_gate(operands[:1] or [UNKNOWN] * ("xargs" in call.via), armed)
    if command == "feedback":  # down on a gate's rule overrides it, and so does up on a call that it meets
        ids = [id for id in operands[1:2] if id[:1].lower() in ("m", UNKNOWN)]
        return (not ids and armed.has_learned) if operands[:1] == ["up"] else _bears_on_gate(ids, armed)
    if command == "review":
        return is_fed or ("--reject" in call.options and _bears_on_gate([*operands, *call.options["--reject"]], armed))
    return False


def _bears_on_gate(ids: Sequence[str], armed: Armed) -> bool:
    starts = [id.strip().strip("[]").lower() for id in ids]
    if any(UNKNOWN in start or start == "{}" for start in starts):
        return True
    known = [id.lower() for id in (*armed.ids, *armed.grounds)]
    return any(id == start or (len(start) >= _SHORTEST_ID and id.startswith(start)) for start in starts for id in known)
