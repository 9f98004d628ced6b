"""Watches files for the work ledger. It has nothing to say."""

import time
from collections.abc import Callable
from contextlib import suppress

from hardwon.agents.base import Advice
from hardwon.continuity.ledger.journal import Journal
from hardwon.hook.occasion import Occasion

_GIT_SECONDS = 1.0
_POLL_SECONDS = 0.005
_BRIEF_SECONDS = 0.02  # what a look at the files may add to a session's start


def advise(occasion: Occasion) -> Advice:
    call = occasion.call
    journal = Journal(occasion.config.home, call.session, occasion.place, occasion.config.exclude)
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
            occasion.runtime.memory().check_code(occasion.place, _BRIEF_SECONDS)
        elif not call.subagent:
            _at_turn_boundary(occasion, journal)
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


def _at_turn_boundary(occasion: Occasion, journal: Journal) -> None:
    runtime, moment = occasion.runtime, occasion.call.moment
    if moment == "prompt":
        runtime.meanwhile(_comparison(journal, late=True, begins=True))
    else:
        _comparison(journal, late=moment == "session_end", begins=False)()  # before the person has the files back
    if moment != "session_end":  # hosts allow too little time there
        runtime.meanwhile(lambda: runtime.memory().check_code(occasion.place, _GIT_SECONDS))


def _comparison(journal: Journal, *, late: bool, begins: bool) -> Callable[[], None]:
    """Closes the open turn at once. What is returned asks git about it, and about the turn that `begins`."""
    starts, calls, in_git = journal.take("start"), journal.take("calls"), journal.place.repository
    if begins:
        journal.put("start", {})  # so that a git too slow to answer is asked only once a turn
    if begins and in_git:
        journal.put("asking", True)

    def compare() -> None:
        from hardwon.continuity.ledger import turns
        from hardwon.continuity.ledger.git import Unanswered

        with suppress(Unanswered):  # shell changes are recorded where git shows them in time
            if starts:
                journal.report(turns.compare(journal.place.root, starts[0], calls, _GIT_SECONDS, late=late))
            if begins:
                turns.begin(journal, _GIT_SECONDS)
        journal.take("asking")

    return compare if in_git and (starts or begins) else lambda: None
