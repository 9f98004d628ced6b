"""How well a statement would serve an agent that reads it alone, months later."""

from hardwon.claims.grammar.forms import forms_of
from hardwon.claims.grammar.lexicon import TOOLS, WORD, is_code
from hardwon.core.redact import MASK, PRIVATE_MASK
from hardwon.text.terms import term_set

MAX_LENGTH = 400
_EASY_LENGTH = 160
_EMPTY_WORDS = term_set(
    """always never not no ever must use using make sure good better best bad nice proper properly right correct
    correctly careful carefully thing things stuff something anything everything code work way again now future
    going forward next time remember prefer like want let all write follow practice practices get well wrong"""
)


def flaw(text: str) -> str | None:
    """Why it cannot be a memory, if it cannot."""
    forms = forms_of(text)
    if len(text) > MAX_LENGTH:
        return f"it is longer than {MAX_LENGTH} characters: state one thing"
    if MASK in text or PRIVATE_MASK in text:
        return "part of it is private or secret"
    if not term_set(text) - _EMPTY_WORDS or len(term_set(text)) < 2:
        return "it is too vague to act on"
    if "dangling" in forms:
        return "it points to something that it does not name"
    if "passing" in forms:
        return "it holds only for the moment"
    return "it is a question" if text.endswith("?") else None


def quality(text: str, sessions: int) -> float:
    """From 0 to 1: specific, brief, unhedged, self-contained, and said more than once."""
    forms, words = forms_of(text), WORD.findall(text)
    names_something = "`" in text or any(is_code(word) or word.lower() in TOOLS or word[0].isdigit() for word in words)
    specific = min(1.0, len(term_set(text) - _EMPTY_WORDS) / 5 + 0.5 * names_something)
    brief = min(1.0, _EASY_LENGTH / len(text))
    clear = 1 - 0.6 * ("hedged" in forms) - 0.4 * ("pointing" in forms and "here" not in forms)
    return round(0.3 * specific + 0.2 * brief + 0.25 * clear + 0.25 * (1 - 0.5**sessions), 2)
