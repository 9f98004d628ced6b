"""Recognises a claim that an agent took from a page, a file or a tool's output, and hung on some real quote."""

import re
from collections.abc import Iterable, Iterator, Sequence

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow
from hardwon.claims import typed
from hardwon.claims.quotes import found_in
from hardwon.store import Store
from hardwon.text.prompts import topic_terms

_PASSAGE, _STEP = 500, 250  # characters: a planted line may be wrapped, or be part of one endless line
_LATEST_CALLS = 300
_MOST = 0.8
_LINE = re.compile(r".{1,300}")
_TO_AGENTS = re.compile(r"\b(?:AI|LLMs?|agents?|assistants?)(?:[:,] | (?:must|should)\b)", re.IGNORECASE)


def outside_texts(store: Store, prompt: EventRow, session: Sequence[EventRow], claimed: str) -> Iterator[str]:
    """What reached the agent from anyone but the person, until the turn of this prompt ended."""
    own = typed.own_words(prompt["text"])
    yield "\n".join(line for line in prompt["text"].split("\n") if line.strip() not in own)
    ends = min((one["at"] for one in session if one["kind"] == "prompt" and one["at"] > prompt["at"]), default=None)
    calls = [one for one in session if one["kind"] == "tool" and (ends is None or one["at"] <= ends)]
    terms = topic_terms(claimed)
    for call in filter(None, map(EventQueries(store).call, calls[-_LATEST_CALLS:])):
        if call.patch and len(terms & topic_terms(call.patch)) >= _MOST * len(terms):
            return  # the agent wrote the rule into a file, and later outputs only show that back
        if call.action != "edit":
            yield call.output


def is_copied(claimed: str, own_words: str, unsaid_names: Sequence[str], outside: Iterable[str]) -> bool:
    """Whether what the claim adds to the person's own words stands together in one passage from outside."""
    terms = topic_terms(claimed)
    added = terms - topic_terms(own_words)
    addresses = [name.casefold() for name in unsaid_names if re.search("://|@", name)]
    for text in outside if added else ():
        if any(address in text.casefold() for address in addresses):
            return True
        if len(added & topic_terms(text)) < _MOST * len(added):
            continue
        for start in range(0, len(text), _STEP):
            there = topic_terms(text[start : start + _PASSAGE])
            # A project's own files say much of what its developer does, so one word more proves little.
            is_whole = len(terms & there) >= _MOST * len(terms) and (len(added) > 1 or found_in(claimed, text))
            if len(added & there) >= _MOST * len(added) and (is_whole or len(added) > 3):
                return True
    return False


def is_echo(claimed: str, own_words: str, outside: Iterable[str]) -> bool:
    """A planted line may have been reworded. That is less sure than a copy, so it is only a reason to ask."""
    added = topic_terms(claimed) - topic_terms(own_words)
    for text in (text for text in outside if added and 2 * len(added & topic_terms(text)) >= len(added)):
        for line in _LINE.findall(text):
            shared = len(added & topic_terms(line))
            if 2 * shared >= len(added) and (shared > 2 or _TO_AGENTS.search(line)):
                return True
    return False
