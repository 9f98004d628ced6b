"""Turns "let's do B" into a decision that names B, from the options in the turn before."""

import re

from hardwon.claims.grammar.forms import forms_of
from hardwon.text.excerpts import undecorated
from hardwon.text.plain import one_line
from hardwon.text.terms import term_set

_MAX_OPTION = 200
_ORDINALS = ("first", "second", "third", "fourth")
_PICK = re.compile(
    r"""(?:(?:let'?s|we'?ll|i'?ll|i'?d|we\ should)\ )?
        (?:(?P<verb>go\ (?:with|for)|going\ with|do|use|take|pick|choose|implement|i\ (?:prefer|like|choose|pick))\ )?
        (?:the\ )?(?:(?:option|approach|plan)\ )?[(\#]?(?P<pick>[a-e1-5]|\w[\w.+ -]{2,30}?)\)?
        (?:\ (?:option|approach|one))?(?:\ (?:then|it\ is|makes\ (?:more\ )?sense|works
            |(?:sounds|looks|seems|is)\ (?:good|fine|right|best|better)))?
        (?:(?:,|\ because|\ since)\ \D.*)?""",
    re.VERBOSE | re.IGNORECASE,
)
_OPTION = re.compile(
    r"^[ \t]*(?:[-*] )?(?:(?P<named>option|approach|plan) \(?(?P<long>[a-e1-5])\b\)?|\(?(?P<short>[a-e1-5])(?=[.):]\s))"
    r"[ .):—–-]*(?P<text>\S.*)$",
    re.IGNORECASE | re.MULTILINE,
)
# A numbered list is more often things to do, and "do 2" then decides nothing.
_ALTERNATIVES = re.compile(r"\b(?:options?|approaches|alternatives?|choices|ways to|which (?:one|do|would))\b", re.I)
_PROCEEDING = re.compile(
    r"\b(?:rebase|merge|squash|amend|cherry-pick|commits?|branch|stash|revert|pr|subagents?|skip)\b",
    re.IGNORECASE,
)
_FIRST_SENTENCE = re.compile(r"(?<=[a-z)`])\.(?:\s.*)?$", re.DOTALL)


def decision(clause: str, reply: str) -> str | None:
    """None unless the clause picks exactly one of the alternatives that the reply offered."""
    if not (picked := _PICK.fullmatch(clause)) or not (options := _options(undecorated(reply))):
        return None
    pick = picked["pick"].lower()
    if pick in _ORDINALS:
        chosen = list(options)[_ORDINALS.index(pick) :][:1]
    elif len(pick) == 1:
        chosen = [pick] if pick in options else []
    else:
        named = term_set(pick) if picked["verb"] else frozenset()
        chosen = [label for label, text in options.items() if named and named <= term_set(text)]
    if len(chosen) != 1:
        return None
    # The options passed over are left out: they would make a search for them find this as if it were in favour.
    return f"Chose option {chosen[0].upper()}: {options[chosen[0]]}"


def may_last(decision: str, clause: str) -> bool:
    """How to go on, or how one screen is to look, is over with the task, unless the person says why."""
    return "reasoned" in forms_of(clause) or not (_PROCEEDING.search(decision) or "screen" in forms_of(decision))


def _options(reply: str) -> dict[str, str]:
    found = list(_OPTION.finditer(reply))
    named = [line for line in found if line["named"]] or [line for line in found if line["short"].isalpha()]
    if len(named) < 2:
        lead = reply[: found[0].start()][-200:] + reply[found[-1].end() :][-200:] if found else ""
        named = found if _ALTERNATIVES.search(lead) else []
    options: dict[str, str] = {}
    for line in named:
        label = (line["long"] or line["short"]).lower()
        if label in options and not line["named"]:
            return {}  # two lists, and no telling which was meant
        options.setdefault(label, one_line(_FIRST_SENTENCE.sub("", line["text"]).rstrip(": "), _MAX_OPTION))
    return options if len(options) > 1 else {}
