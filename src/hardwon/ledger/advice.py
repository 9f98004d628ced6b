"""Watches files for the work ledger. It has nothing to say."""

import time
from collections.abc import Callable
from contextlib import suppress

from hardwon.agents.base import Advice
from hardwon.ledger.journal import Journal
from hardwon.runtime.hook_context import HookContext

_GIT_SECONDS = 1.0
_POLL_SECONDS = 0.005
_BRIEF_SECONDS = 0.2  # what a look at the files may add to a session's start


def advise(hook: HookContext) -> Advice:
    call = hook.call
    journal = Journal(hook.config.home, call.session, hook.place, hook.config.exclude)
    with suppress(OSError):  # a full disk is reported by the spool, and the ledger can do without hashes
        if call.moment == "before_tool":
            if call.pending and call.pending.action == "edit":
                journal.before_edit(call.pending, call.pending_key)
            elif call.pending and call.pending.action == "shell":
                _before_command(journal)
        elif call.moment == "after_tool":
            for event in call.events:
                if event.call and event.call.action == "edit":
                    journal.after_edit(event, event.call)
                elif event.call and event.call.action == "shell":
                    journal.after_shell(event)
        elif call.moment == "session_start":
            _check_code(hook, _BRIEF_SECONDS)
        elif not call.subagent:
            _at_turn_boundary(hook, journal)
    return Advice()


def _before_command(journal: Journal) -> None:
    """The turn's starting point must be known before a command can change anything."""
    if not journal.has("start"):  # no prompt opened this turn
        _comparison(journal, late=True, begins=True)()
    elif journal.has("asking"):
        deadline = time.monotonic() + _GIT_SECONDS
        while journal.has("asking") and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        journal.take("asking")


def _at_turn_boundary(hook: HookContext, journal: Journal) -> None:
    host, moment = hook.host, hook.call.moment
    if moment == "prompt":
        host.meanwhile(_comparison(journal, late=True, begins=True))
    else:
        _comparison(journal, late=moment == "session_end", begins=False)()  # before the person has the files back
    if moment != "session_end":  # hosts allow too little time there
        host.meanwhile(lambda: _check_code(hook, _GIT_SECONDS))


def _check_code(hook: HookContext, seconds: float) -> None:
    from hardwon.ledger.checking import check_code  # it loads the store, which tool hooks must not

    check_code(hook.host.runtime(), hook.place, seconds)


def _comparison(journal: Journal, *, late: bool, begins: bool) -> Callable[[], None]:
    """Closes the open turn at once. What is returned asks git about it, and about the turn that `begins`."""
    starts, calls, in_git = journal.take("start"), journal.take("calls"), journal.place.repository
    if begins:
        journal.put("start", {})  # so that a git too slow to answer is asked only once a turn
    if begins and in_git:
        journal.put("asking", True)

    def compare() -> None:
        from hardwon.capture.git import Unanswered
        from hardwon.ledger import turns

        with suppress(Unanswered):  # shell changes are recorded where git shows them in time
            if starts:
                journal.report(turns.compare(journal.place.root, starts[0], calls, _GIT_SECONDS, late=late))
            if begins:
                turns.begin(journal, _GIT_SECONDS)
        journal.take("asking")

    return compare if in_git and (starts or begins) else lambda: None
