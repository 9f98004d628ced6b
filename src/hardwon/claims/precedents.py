"""Checks a proposed rule against the past calls to which it would have applied."""

import re
from typing import NamedTuple

from hardwon.capture.row_types import JudgedCallRow
from hardwon.claims.grammar.lexicon import TOOLS, WORD, is_code
from hardwon.claims.queries import ClaimQueries
from hardwon.claims.stance import stance_of
from hardwon.store import Store
from hardwon.text.terms import STOP_WORDS

_CALLS_READ = 2000  # for each word, the latest
_ANCHORS = 6


class Precedent(NamedTuple):
    call: JudgedCallRow
    supports: bool


def precedents(store: Store, project: str, rule: str) -> list[Precedent]:
    """One for each session in which a call did what the rule asks for, or what it forbids.

    What it asks for should have worked. What it forbids should have failed or been refused.
    """
    stance = stance_of(rule)
    commands = re.findall(r"`([^`]+)`", rule)
    # The thing itself, without "before committing": a call shows what was done, and not when or why.
    sides = [
        (terms & stance.names if terms & stance.names and not commands and len(terms) > 3 else terms, is_wanted)
        for terms, is_wanted in ((stance.wanted, True), (stance.unwanted, False))
    ]
    occasion = stance_of(" ".join(re.findall(r"\b(?:before|after|when|whenever|unless)\b[^,]*|\brun\b", rule, re.I)))
    quoted = stance_of(" ".join(commands)).terms
    found: dict[str, Precedent] = {}
    for call in _calls(store, project, rule):
        done = stance_of(re.sub(r"(?<![\w-])-++(?=\w)", "", _plain_flags(call["text"][:300]))).terms
        for terms, is_wanted in sides:
            subject = terms & quoted or terms - occasion.terms
            if subject and (subject <= done or (call["action"] == "edit" and _edits_named(rule, call, is_wanted))):
                worked = call["status"] == "ok" and not call["hidden_failure"]
                precedent = Precedent(call, supports=worked == is_wanted)
                if call["session"] not in found or precedent.supports > found[call["session"]].supports:
                    found[call["session"]] = precedent
    return list(found.values())


def _plain_flags(command: str) -> str:
    return re.sub(r"\bpush\b(.{0,300}) (?:-f|--force)\b", r"force push\1", command)


def _edits_named(rule: str, call: JudgedCallRow, is_wanted: bool) -> bool:
    paths = [word for word in WORD.findall(rule) if is_code(word)]
    return bool(stance_of(rule).wanted) == is_wanted and any(path.lstrip("@") in call["files"] for path in paths)


def _calls(store: Store, project: str, rule: str) -> list[JudgedCallRow]:
    words = {word for word in re.findall(r"[a-z0-9_]{2,}", rule.lower()) if word not in STOP_WORDS}
    anchors = sorted(words, key=lambda word: (word not in TOOLS, -len(word), word))[:_ANCHORS]
    calls = {
        call["id"]: call
        for word in anchors
        for call in ClaimQueries(store).calls_mentioning(project, word[:4] if len(word) > 4 else word, _CALLS_READ)
    }
    return sorted(calls.values(), key=lambda call: (call["at"], call["id"]))
