"""Finds the sentences of a prompt that forbid something for this session only, and those that allow it again."""

import re
from collections.abc import Iterator, Sequence

from hardwon.gates.gate import CompiledGate, Form
from hardwon.text.plain import one_line

_LONGEST = 300
_FOR_THE_SESSION = r"""(?xi) ,?\s* \b(?:
    (?:just\ |only\ )?(?:for\ )?(?:today|tonight|this\ (?:morning|afternoon))(?!['’])
    | for\ (?:now|the\ (?:moment|time\ being)) | (?:just\ )?yet(?=\W*$|,)
    | (?:in\ |for\ |during\ )?(?:the\ rest\ of\ )?(?:this|the(?=\ session|\ day))\ (?:session|chat|conversation|day)
    )\b ,?"""
_NOT_THEIR_WORDS = r"(?ms)^\s*```.*?(?:^\s*```|\Z)|^\s*>[^\n]*|^<(\w[\w-]*)[^\n>]*>.*?</\1>"
_LEAVE = r"""(?xi) ^(?:(?:ok(?:ay)?|yes|now|then|and|please|great|good|thanks|actually|go\ ahead(?:\ and)?|let's
    |you\ (?:can|may)|feel\ free\ to|it's\ (?:fine|ok)\ to)\b[,:]?\s*)+
    | (?:\s+(?:it|this|that|them|now|again|please|after\ all))+\W*$"""
# People call these folders by their bare names.
_USUAL_FOLDER = r"(?i)\b(?:the |any |our |my )?(migrations|tests|docs|fixtures|snapshots|frontend|backend)(?=\W*$|,)"


def stated(prompt: str) -> Iterator[tuple[str, Form]]:
    """Each rule in the user's words, with its form."""
    for sentence in _sentences(prompt) if re.search(_FOR_THE_SESSION, prompt) else ():
        if form := form_of(sentence):
            yield one_line(sentence), form


def form_of(sentence: str) -> Form | None:
    """None unless it is a rule, and limited to the session."""
    rule, found = re.subn(_FOR_THE_SESSION, " ", sentence)
    return _compiled(rule) if found else None


def withdrawn(prompt: str, gates: Sequence[CompiledGate]) -> list[CompiledGate]:
    """ "Now commit" ends "don't commit yet": put as a ban, it would be the same rule."""
    sentences = (re.sub(_LEAVE, "", one) for one in (_sentences(prompt) if gates else ()))
    forms = [_compiled(f"Never {re.split(',| and ', one)[0]}") for one in sentences]
    allowed = {
        (one.program, one.verbs, one.options, one.path, one.tool) for form in forms if form for one in form.patterns
    }
    return [
        gate
        for gate in gates
        if not (gate.form.needs or gate.form.ask)
        and any((one.program, one.verbs, one.options, one.path, one.tool) in allowed for one in gate.form.patterns)
    ]


def _sentences(prompt: str) -> list[str]:
    pieces = re.split(r"(?<=[.!?;])\s+|\n|,? but (?=don|do not)|, (?=don|do not)", re.sub(_NOT_THEIR_WORDS, "", prompt))
    return [one.strip() for one in pieces[:200] if 0 < len(one.strip()) <= _LONGEST and not one.rstrip().endswith("?")]


def _compiled(rule: str) -> Form | None:
    from hardwon.gates.sentences import compile_rule  # it loads the grammar

    rule = re.sub(r"\s+(?=[.,!;]*$)", "", rule.strip())
    forms = map(compile_rule, dict.fromkeys([rule, re.sub(_USUAL_FOLDER, lambda name: f"{name[1].lower()}/", rule)]))
    return next((form for form in forms if form.patterns), None)
