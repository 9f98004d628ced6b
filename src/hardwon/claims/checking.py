"""The one check that every claim meets: did a person say this, and may it be in force without their review?"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow
from hardwon.claims import planting, safeguards, typed
from hardwon.claims.claim import Claim, Quote
from hardwon.claims.queries import ClaimQueries
from hardwon.claims.quotes import found_in
from hardwon.claims.stance import content_of, stance_of
from hardwon.core.errors import InvalidInput
from hardwon.core.redact import MASK, PRIVATE_MASK
from hardwon.store import Store
from hardwon.text import entities
from hardwon.text.plain import one_line
from hardwon.text.prompts import is_english, topic_terms
from hardwon.text.terms import term_set

LOOSENS = "it grants a permission or loosens a safeguard"
MAX_LENGTH = 400

_USERS_KINDS = ("rule", "preference")
_SHORTEST_QUOTE = 8  # bytes
_SHARE_SAID = 0.3  # of a claim's subject words. A model's own wording is rarely further from the person's than this
_EMPTY_WORDS = term_set(
    """always never not no ever must use using make sure good better best bad nice proper properly right correct
    correctly careful carefully thing things stuff something anything everything code work way again now future
    going forward next time remember prefer like want let all write follow practice practices get well wrong
    keep mind do done"""
)
_MEANT_TO_LAST = re.compile(r"\b(?:always|never|again|from now|going forward|remember|every time|stop|don't)\b", re.I)
_BAN = re.compile(
    r"(?:^|[,;] )(?:please )?(?:never|don't|do not|stop) (?!forget|skip)((?:(?! without | but | [-–—] )[^,;:])+)", re.I
)
_CODE_SPAN = re.compile(r"`([^`\n]+)`")
_ADDRESS = re.compile(
    r"https?://[^\s`\"'<>)]*[\w/]|[\w.+-]+@[\w-]+\.[\w.]*\w|(?<![\w-])--[a-z][\w-]+|(?<![\w/.])(?:~|\.{1,2})?/[\w.-]+/?[\w./-]*"
    r"|\b(?:[\w-]+\.)+(?:com|net|org|io|dev|ai|app|co|xyz|example)\b|\b\d+(?:\.\d+){3}\b",
    re.ASCII,
)


class _Turn(NamedTuple):
    """What the person had before them when they typed a prompt."""

    prompt: EventRow
    before: list[EventRow]  # the turn before, from its prompt on
    session: list[EventRow]

    @property
    def seen(self) -> str:
        return "\n".join([self.prompt["text"], *(event["text"] for event in self.before)])

    @property
    def reply(self) -> str:
        return next((event["text"] for event in reversed(self.before) if event["kind"] == "reply"), "")


def require_sound(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise InvalidInput(f"It is longer than {MAX_LENGTH} characters: state one thing.")
    if MASK in text or PRIVATE_MASK in text:
        raise InvalidInput("Part of it is private or secret.")
    if not term_set(text) - _EMPTY_WORDS or len(term_set(text)) < 2:
        raise InvalidInput("It is too vague to act on.")
    if text.endswith(("?", "？")):
        raise InvalidInput("It is a question.")


def shows_anything(quote: Quote) -> bool:
    return len(quote.words.encode()) >= _SHORTEST_QUOTE


def is_typed(quote: Quote) -> bool:
    """Whether a person typed these words, and did not paste them."""
    is_prompt = quote.event["kind"] == "prompt" and not quote.event["subagent"] and not quote.event["received"]
    return is_prompt and typed.has_typed(quote.event["text"], quote.words)


def reason_to_wait(store: Store, claim: Claim, earlier_words: str = "") -> str:
    """Why a person must rule on it first, or ''. Raises `InvalidInput` for a claim that must not be kept at all.

    `earlier_words` are those of the memories that it takes the place of, which it may repeat.
    """
    require_sound(claim.text)
    if not any(map(shows_anything, claim.quotes)):
        raise InvalidInput("It has no quote that is long enough to show anything.")
    said = [quote for quote in claim.quotes if is_typed(quote)]
    doubt = _doubt_of_work(store, claim) if not said else _doubt_of_words(store, claim, said, earlier_words)
    if claim.loosens or safeguards.loosens(claim.text):
        return LOOSENS
    return doubt or ("it is for every project" if claim.is_global else "")


def must_note_wait(store: Store, project: str, kind: str, text: str) -> bool:
    """For an agent's own note, so that leaving the quote out gains nothing. `project` is '' for a global one."""
    from hardwon.gates.sentences import is_rule  # it loads the grammar

    if not project or safeguards.loosens(text):
        return True
    # An order is an order, whatever kind the agent gives it.
    for prompt in ClaimQueries(store).latest_prompts(project, 1) if kind in _USERS_KINDS or is_rule(text) else ():
        outside = planting.outside_texts(store, prompt, EventQueries(store).of_session(prompt["session"]), text)
        return planting.is_copied(text, typed.own_words(prompt["text"]), (), outside)
    return False


def _doubt_of_words(store: Store, claim: Claim, said: Sequence[Quote], earlier_words: str) -> str:
    if claim.source == "typed":
        return ""
    turns = list(_turns(store, [quote.event for quote in said]))
    own = "\n".join([earlier_words, *(typed.own_words(turn.prompt["text"]) for turn in turns)])
    unsaid = _names_missing(claim.text, "\n".join([earlier_words, *(turn.seen for turn in turns)]))
    terms, quoted = topic_terms(claim.text), " ".join(quote.words for quote in said)
    added, is_echo = terms - topic_terms(own), False
    later = [claim.during] if claim.during and all(claim.during["id"] != turn.prompt["id"] for turn in turns) else []
    for turn in [*turns, *_turns(store, later)]:
        # A model that read the history saw no tool's output, but for what the agent's reply repeated.
        saw_outputs = claim.source == "noted" or 2 * len(added & topic_terms(turn.reply[-400:])) > len(added)
        outside = list(planting.outside_texts(store, turn.prompt, turn.session if saw_outputs else [], claim.text))
        if planting.is_copied(claim.text, own, unsaid, outside):
            raise InvalidInput("Its words come from a tool's output or from pasted text, and not from the user.")
        is_echo = is_echo or planting.is_echo(claim.text, own, outside)
    if unsaid:
        return f"it names {one_line(unsaid[0], 60)}, which the user did not"
    if is_echo:
        return "what it adds to the user's words is also in a tool's output or in pasted text"
    if is_english(claim.text) and not is_english(quoted):  # a translation shares no words
        return ""
    if _drops_refusal(claim.text, max(said, key=lambda quote: quote.event["at"])):
        return "the user's sentence says the opposite"
    around = topic_terms("\n".join([own, *(turn.reply for turn in turns), *(_refused(turn) for turn in turns)]))
    is_on_subject = terms & topic_terms(quoted) or _MEANT_TO_LAST.search(quoted) or not terms
    is_said = len(terms & around) >= _SHARE_SAID * len(terms) or len(term_set(claim.text) & term_set(quoted)) > 2
    return "" if is_on_subject and is_said else "it says more than the user's words do"


def _doubt_of_work(store: Store, claim: Claim) -> str:
    """With no word of a person's, only a lesson from commands that were run can stand."""
    if any(quote.event["kind"] == "prompt" for quote in claim.quotes):
        if claim.kind in _USERS_KINDS and claim.source != "read":
            raise InvalidInput("The quote is from text that the user pasted, and did not type.")
        return "its quote may be from pasted text"
    if claim.kind in _USERS_KINDS:
        raise InvalidInput(
            f"A {claim.kind} must quote words that the user typed. Tool output and an agent's replies can only "
            "support a lesson, a decision or a fact."
        )
    calls = [quote.event for quote in claim.quotes if quote.event["action"] == "shell"]
    if claim.kind != "lesson" or not any(call["status"] == "failed" for call in calls):
        return "it quotes nothing that the user typed"
    events = [event for id in {call["session"] for call in calls} for event in EventQueries(store).of_session(id)]
    done = "\n".join(event["text"] + "\n" + event["error"] for event in events if event["kind"] == "tool")
    unseen = _names_missing(claim.text, done)
    return f"it names {one_line(unseen[0], 60)}, which no call of that session did" if unseen else ""


def _drops_refusal(text: str, quote: Quote) -> bool:
    """The words "use npm" can be quoted exactly from a sentence that forbids it."""
    stance, sentences = stance_of(text), typed.sentences(quote.event["text"])
    bans = [ban for one in sentences if found_in(quote.words, one) for ban in _BAN.findall(one)]
    return bool(stance.wanted and not stance.unwanted) and any(stance.wanted <= content_of(ban) for ban in bans)


def _turns(store: Store, quoted: Sequence[EventRow]) -> Iterator[_Turn]:
    for prompt in {event["id"]: event for event in quoted}.values():
        session = EventQueries(store).of_session(prompt["session"])
        own = [event for event in session if not event["subagent"]]
        prompts = [number for number, event in enumerate(own) if event["kind"] in ("prompt", "request")]
        end = next((number for number in prompts if own[number]["id"] == prompt["id"]), 0)
        start = max((number for number in prompts if number < end), default=0)
        yield _Turn(prompt, own[start:end], session)


def _refused(turn: _Turn) -> str:
    """The call that the prompt was typed to reject."""
    return next((event["text"] for event in turn.before if event["id"] == turn.prompt["rejects"]), "")


def _names_missing(text: str, source: str) -> list[str]:
    """The commands, paths and addresses in a text that the source does not have."""
    source = source.casefold()
    in_code = (word for span in _CODE_SPAN.findall(text) for word in re.findall(r"[\w@.:/-]*\w", span, re.ASCII))
    names = [*_ADDRESS.findall(text), *entities.files_named(text), *in_code]
    # People say "the changelog" for CHANGELOG.md.
    bare = {name: re.sub(r"\.md$", "", name.casefold().strip("/.@")) for name in names}
    return [name for name, words in bare.items() if len(words) > 2 and words not in source]
