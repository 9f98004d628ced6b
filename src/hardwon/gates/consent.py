"""Where a host cannot put a gate's question to the user, the agent does, and the user's next words are the answer."""

import re
from collections.abc import Sequence

from hardwon.capture.session_state import SessionState
from hardwon.core.model import ToolCall
from hardwon.gates.verdicts import Ruling
from hardwon.gates.watch import Watch

# In the session's state.
_SOUGHT = "gates.sought"  # the attempts that wait for an answer
_GIVEN = "gates.given"  # those that the user's latest words allow

_YES = r"""(?xi) \W* (?:
    (?: yes | yeah | yep | yup | go\ ahead | go\ for\ it | do\ it | please\ do | approved? | confirmed | proceed
      | oui | sí | sì | sim | да | evet )\b
  | (?: y | ja | si | tak | ok | okay | sure | fine | alright | go | lgtm )(?=\s*(?:$|[,.!]))
  | はい | お願いします | 是的 | 好的 | 可以 | 네 )| \s* [👍✅]"""
_RESERVATION = r"""(?xi) \b(?: no | not | never | nope | wait | but | later | first | after | once | unless | if | stop
    | instead | hold | nicht | aber | pas | mais | pero | não | не | нет | но )\b | n['’]t\b | \bdont\b
    | [?？不别] | ないで | 待"""


def is_yes(text: str) -> bool:
    """Only a plain one. Anything else leaves the question open, which costs no more than asking again."""
    return bool(re.match(_YES, text)) and not re.search(_RESERVATION, text[:300].partition("\n")[0])


def seek(state: SessionState, rulings: Sequence[Ruling]) -> None:
    attempts = {one.attempt for one in rulings if one.decision == "ask"}
    state.mark(**{_SOUGHT: sorted({*attempts, *state.marks.get(_SOUGHT, ())})})


def is_sought(state: SessionState) -> bool:
    return bool(state.marks.get(_SOUGHT))


def is_given(state: SessionState, ruling: Ruling) -> bool:
    return ruling.decision == "ask" and ruling.attempt in state.marks.get(_GIVEN, ())


def hear(state: SessionState, answer: str) -> None:
    if is_sought(state) or state.marks.get(_GIVEN):
        state.mark(**{_GIVEN: state.marks[_SOUGHT] if is_yes(answer) else [], _SOUGHT: []})


def follow(watch: Watch, done: ToolCall) -> None:
    """A command uses up its yes by succeeding, since a sandbox may refuse its first run. A file's lasts the turn."""
    state = watch.state
    if done.tool == "AskUserQuestion" and is_sought(state):
        answers = (watch.call.original or {}).get("answers")
        if isinstance(answers, dict) and len(answers) == 1:
            hear(state, str(*answers.values()))
    elif (is_sought(state) or state.marks.get(_GIVEN)) and done.status in ("ok", "unknown"):
        met = {one.attempt for one in watch.rulings(done)}
        for mark in (_SOUGHT,) if done.action in ("edit", "read") else (_SOUGHT, _GIVEN):
            if met.intersection(before := state.marks.get(mark, ())):
                state.mark(**{mark: sorted({*before} - met)})
