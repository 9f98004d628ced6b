"""Weighs the classifier's opinion against the clause's form: what sort of statement it is, and how firm."""

from collections.abc import Mapping
from enum import IntEnum

from hardwon.claims.grammar.forms import EXPLICIT, UNMISTAKABLE

_POSSIBLE, _FAINT, _FAIR, _LIKELY, _SURE, _CERTAIN, _NEVER = 0.4, 0.6, 0.68, 0.8, 0.9, 0.95, 2.0
# A limit outlives the task far more often than a wish does.
_RESTRICTING = frozenset({"constraint", "veto", "reminder"})
# These make a statement general without saying that it is to last, so it is plain only from this score.
_GENERAL: dict[str, dict[str, float]] = {
    "directive": {
        "recurring": _FAIR,
        "ban": _LIKELY,
        "swap": _SURE,
        "class": _SURE,
        "warning": _SURE,
        "contrast": _NEVER,
        "obligation": _SURE,
        "custom": _SURE,
    },
    "decision": {"changed": _SURE, "contrast": _NEVER, "recurring": _NEVER, "class": _NEVER},
    "fact": {"changed": _LIKELY, "located": _SURE, "custom": _SURE},
}
_TO_THE_AGENT = frozenset({"addressed", "henceforth", "memo", "wish", "here", "recurring", "resolve", "class"})
_SHAPES = {"directive": {"wish", "resolve", "prohibition"}, "decision": {"wish", "resolve"}, "fact": {"consequence"}}


class Strength(IntEnum):
    FAINT = 0  # counts only if it recurs
    LIKELY = 1  # a candidate
    PLAIN = 2  # stated as lasting, and so in force at once


def label_of(chances: Mapping[str, float], forms: frozenset[str]) -> str:
    label = max(("directive", "decision", "fact", "habit"), key=chances.__getitem__)
    if forms & {"absolute", "taste", "permission", "veto", "reminder"}:
        return "directive"
    if label == "habit" and forms & (EXPLICIT | _RESTRICTING | {"prohibition", "recurring"}):
        return "directive"
    if label == "fact" and "imperative" in forms and "memo" not in forms:
        return "directive"
    if label == "directive" and not forms & _TO_THE_AGENT:
        return "decision"  # "the parser should ..." says what the product is to be, and not how to work
    return label


def strength_of(label: str, forms: frozenset[str], score: float) -> Strength | None:
    if forms & UNMISTAKABLE and "hedged" not in forms:
        return Strength.PLAIN if score >= _FAINT else Strength.LIKELY
    if "permission" in forms:  # it matters only as the end of a ban, which is found out later
        return Strength.LIKELY
    if label == "habit":
        return Strength.FAINT if score >= _FAINT else None
    least = _least_for_candidate(label, forms)
    if least is None or score < min(least, _FAINT):
        return None
    if score < least or (not forms & EXPLICIT and _is_of_the_moment(label, forms)):
        return Strength.FAINT
    if "wish" in forms and "recurring" in forms and "universal" not in forms:  # "I want a prompt before deleting"
        return Strength.LIKELY if score >= _SURE else Strength.FAINT
    if forms & {"hedged", "screen"} and not forms & {"taste", "here", "practice"}:
        return Strength.LIKELY if forms & (EXPLICIT | _RESTRICTING) or score >= _SURE else Strength.FAINT
    return Strength.PLAIN if score >= _least_for_plain(label, forms) else Strength.LIKELY


def _least_for_candidate(label: str, forms: frozenset[str]) -> float | None:
    """None if it has not the shape of its sort of statement, however much its words resemble one."""
    if forms & (EXPLICIT | _RESTRICTING):
        return _POSSIBLE
    if forms & _GENERAL[label].keys() or (label != "directive" and _is_about_us(forms)):
        return _FAIR
    if forms & _SHAPES[label]:
        return _FAIR if "prohibition" in forms and "pointing" not in forms else _LIKELY
    # Most like "the list should be sorted" ask for a change, and most like "the list is long" are remarks.
    if not forms & {"should", "obligation", "stative", "reasoned"}:
        return None
    if forms & {"pointing", "screen", "hedged"}:
        return _NEVER
    return _CERTAIN if "should" in forms or not forms & {"reasoned", "contrast"} else _SURE


def _is_about_us(forms: frozenset[str]) -> bool:
    return {"ours", "stative"} <= forms and "should" not in forms


def _least_for_plain(label: str, forms: frozenset[str]) -> float:
    general = [] if "pointing" in forms else [least for form, least in _GENERAL[label].items() if form in forms]
    return min([_LIKELY if forms & EXPLICIT else _NEVER, *general])


def kind_of(label: str, forms: frozenset[str]) -> str:
    if label == "habit" or "taste" in forms or (label == "directive" and "wish" in forms):
        return "preference"
    if "settled" in forms and "absolute" not in forms:
        return "decision"
    if label == "fact":
        return "lesson" if "consequence" in forms else "fact"
    return "rule" if (label == "directive" and "permission" not in forms) or "policy" in forms else "decision"


def _is_of_the_moment(label: str, forms: frozenset[str]) -> bool:
    """A step held back, a task, a story of what happened, or a bug report."""
    if "held" in forms:
        return True
    if "task" in forms:
        return "recurring" not in forms
    if "past" in forms:
        return "changed" not in forms
    return label == "fact" and "trouble" in forms and "consequence" not in forms
