"""What a statement is for and against, so that two can be compared whatever their wording."""

import re
import zlib
from dataclasses import dataclass
from functools import lru_cache

from hardwon.claims.lexicon import RIVALS, TOOLS, is_code, words, words_of
from hardwon.text.terms import STOP_WORDS, term_set

Terms = frozenset[int]

_FRAMING = re.compile(
    r" ?\b(?:from now on|from here on|going forward|in (?:the )?future|next time|as a rule|at all|make sure|any ?more"
    r"|(?:in|for) (?:this|our) (?:project|repo|repository|codebase)|^chose option \w\b|^often asks:|once more|as well"
    r"|last (?:week|month|year)|^keep in mind|^note that|changed? (?:of plan|my mind)|go(?:ing)? with)\b"
)
_REASON = re.compile(r"\b(?:because|since|otherwise|so that|so)\b.*|, (?:it|they|that|(?:we|i) (?:want|need|got))\b.*")
_REFUSAL = re.compile(
    r"\b(?:never|not|no longer|no more|no|dont|doesnt|shouldnt|mustnt|cant|cannot|wont|isnt|arent|stop|quit|avoid|hate"
    r"|dislike|dropped|forbidden)\b"
)
_SET_ASIDE = re.compile(r"\b(?:instead of|rather than|better than)\b|(?<=\w),? (?:and |but )?(?:not|never)\b")
_AUXILIARY = re.compile(r"\b(?:do|does|should|must|shall|may|can|will|is|are|we|i|you|to|lets|were|please)$")
_MOVE = re.compile(r"\bfrom (?P<old>\S+) to (?P<new>\S+)")
_CHANGE = re.compile(
    r"\b(?:now|instead|actually|any ?more|no longer|switch\w*|mov(?:ed|ing)|renamed?|migrat\w+|correction"
    r"|changed? (?:of plan|my mind)|scratch that|on second thoughts?|after all)\b"
)
_CIRCUMSTANCE = re.compile(r"\b(?:for|in|on|when|under|inside) ")
_SILENT = STOP_WORDS | words(
    """always ever must shall may use uses using used prefer prefers preferred like want lets let ill id im weve were
    youre u now instead actually here also still only really need needs fine ok okay allowed remember decided agreed
    chose stick switch switched switching move moved moving migrated renamed rename called stays lives live runs all
    every each again everywhere anything do dont never not no stop quit avoid hate dislike doesnt shouldnt mustnt cant
    cannot wont isnt arent longer more dropped forbidden rather make sure directly own yourself project"""
)
_SAME_THING = """postgres postgresql, delete remove, edit modify touch alter, folder directory dir, repo repository,
    database db, dependency dependencies dep deps, docs documentation, config configuration, typescript ts,
    javascript js, short brief concise, before prior, production prod, lint linter linting, run execute"""
_SYNONYMS = {other: group.split()[0] for group in _SAME_THING.split(",") for other in group.split()[1:]}
# "We renamed the package to x", "the package was moved to x", "the package is now called x".
_RENAMING = re.compile(
    r"(?:\b(?:renamed?|moved) (?P<object>(?:\w+ ){1,4}?) *|^(?P<subject>(?:\w+ ){1,4}?)(?:has been |was |got |is )?"
    r"(?:now )?(?:renamed|moved) )(?:from \S+ )?to (?P<name>\S+)"
    r"|^(?P<holder>(?:\w+ ){1,4}?)is (?:(?:now |still )?(?:called|named)|now:?(?= \S*[/_.-])) (?P<title>\S+)"
)
# Ordinary words that exclude one another where the rest is the same: "single quotes" and "double quotes".
_OPPOSITES = """single double, british american, absolute relative, named default, uppercase lowercase, sync async,
    short detailed, imperative past"""
_BRANCHES = words("main master develop staging production dev before after")


@dataclass(frozen=True, slots=True)
class Stance:
    wanted: Terms
    unwanted: Terms
    circumstance: Terms  # where or when it applies: "for the frontend"
    names: Terms  # of tools, files and numbers, for which no other word will do
    numbers: Terms
    order: tuple[Terms, ...]  # the words that matter, as they came
    marks_change: bool
    is_exclusive: bool  # it leaves no room for a second way
    naming: tuple[Terms, str] | None  # a thing, and the name or place that it has been given

    @property
    def terms(self) -> Terms:
        return self.wanted | self.unwanted


@lru_cache(maxsize=20_000)
def stance_of(text: str) -> Stance:
    plain = _plain(text)
    core = _REASON.sub("", _FRAMING.sub("", plain)).strip() or plain
    wanted, unwanted = _sides(core)
    tokens = _tokens(core)
    place = _CIRCUMSTANCE.search(core)
    circumstance = _terms(re.split(r"[,.] ", core[place.end() :])[0]) if place else frozenset()
    return Stance(
        wanted=_terms(wanted),
        unwanted=_terms(unwanted) - _terms(wanted),
        circumstance=circumstance,
        names=_union([word for word in tokens if word in TOOLS | _BRANCHES or is_code(word) or word[0].isdigit()]),
        numbers=_union([word for word in tokens if re.match(r"v?\d", word)]),
        order=tuple(filter(None, map(_word_terms, tokens))),
        marks_change=bool(_CHANGE.search(plain)),
        is_exclusive=bool(re.search(r"\b(?:always|only|from now on|going forward)\b", plain)),
        naming=_naming(core),
    )


def content_of(text: str) -> Terms:
    """All the words that matter, those of its reason included."""
    return _terms(_FRAMING.sub("", _plain(text)))


def _plain(text: str) -> str:
    plain = re.sub(r"['’`\"“”]", "", text).lower().replace("pull request", "pr")
    return re.sub(r"\bpush(?:ing)? (?:--force|-f)\b", "force push", plain)


def _naming(core: str) -> tuple[Terms, str] | None:
    if not (found := _RENAMING.search(core)):
        return None
    thing = _terms(found["object"] or found["subject"] or found["holder"])
    return (thing, (found["name"] or found["title"]).strip(".,/")) if thing else None


def _sides(core: str) -> tuple[str, str]:
    if (move := _MOVE.search(core)) and _CHANGE.search(core):
        return core[: move.start()] + move["new"] + core[move.end() :], move["old"]
    if taste := re.search(r"\bprefer\w* (.{1,300}?) (?:over|to) (.+)", core):
        return taste[1], taste[2]
    for cut in _SET_ASIDE.finditer(core):
        before = core[: cut.start()]
        if not _AUXILIARY.search(before) and not _REFUSAL.search(before):
            return before, core[cut.end() :]
    if not _REFUSAL.search(core):
        return core, ""
    better = re.search(r"[,.;] (?:just |always )?(use\b.*|(?<=always ).*|[^,.;]*\binstead)$", core, re.DOTALL)
    return (better[1], core[: better.start()]) if better else ("", core)


def _tokens(text: str) -> list[str]:
    return [_SYNONYMS.get(word, word) for word in words_of(text) if word not in _SILENT]


def _word_terms(word: str) -> Terms:
    # A path or a version is one name: its parts would make src/a.py look like src/b.py.
    whole = is_code(word) or word[0].isdigit()
    return frozenset({zlib.crc32(word.strip("/@").encode(errors="replace"))}) if whole else term_set(word)


def _union(tokens: list[str]) -> Terms:
    return frozenset().union(*map(_word_terms, tokens))


def _terms(text: str) -> Terms:
    return _union(_tokens(text))


RIVAL_TERMS = tuple(map(_terms, [*map(" ".join, RIVALS), *_OPPOSITES.split(",")]))
