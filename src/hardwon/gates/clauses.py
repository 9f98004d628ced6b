"""Cuts a rule, as people type it, into plain clauses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

NEVER = (
    r"(?:never(?:,? ever,?)?|don'?t|do not|(?:must|should|shall|may)(?: not| never|n't)|avoid|no more|no"
    r"|(?:are|is) not (?:allowed|permitted) to|under no circumstances?(?: should you)?|refrain from)"
)
CODE = re.compile(r"`[^`]+`")
PERSON = r"(?:me|us|(?:the|a) (?:user|human|developer|maintainer|owner))"
CONSENT = (
    r"(?:(?:an?|my|our|the|explicit|express|prior|direct|manual|written|user|user's|human) )*"
    r"(?:permission|approval|confirmation|consent|request|instructions?|go-ahead|ok|say-so|sign-off|authori[sz]ation)"
    rf"(?: (?:from|by) {PERSON})?"
)

_QUOTES = re.compile(r"""(?<!\w)(?:"([^"`]+)"|'([^'`]+)'|“([^“”`]+)”)(?!\w)""")
# Code that would be taken for punctuation: `print()`, or the `fix:` of a list.
_BARE_CODE = re.compile(r"(?<!\S)(?:[\w.]+!?\(\)|(?<=with )\w+:|\w+:(?=,| or )|(?<=: or )\w+:|(?<=:, )\w+:)")
_BULLET = re.compile(r"^(?:[^\w\0./~@#$<-]|[-#]+\s|\d+[.)]\s)+|[\s☀-➿\ufe0f🌀-🫶]+$")
_LEAD = re.compile(
    r"^(?:(?:please|and|but|also|so|ok|okay|important|rule|note|remember(?: to| that)?|from now on|going forward|again"
    r"|here|in (?:the )?future|you|we|(?:ai |coding )?agents?|the agent|claude|codex|always|absolutely|instead(?! of)"
    r"|make sure (?:to|you)|be sure to|i want you to|(?:must|should)(?! not| never)|(?:have|need) to"
    r")[,:]? )*",
    re.IGNORECASE,
)
_BREAK = re.compile(
    r"(?<![\s.])(?<!e\.g)[.!?;:]+(?:\s+|$)|\n|\s+[-–—]{1,2}\s+|[–—→]|\s*[()]\s*"
    r"|,?\s+(?=(?:because|since(?= it| they| \S+ \S+ \S)|so that|otherwise|except|as (?:it|they|this|that))\b)"
    r"|(?:,|,?\s+(?:and|but))\s+(?=(?:never|don'?t|do not|always|avoid|use|prefer|only|regenerate"
    r"|it|it's|they|they're|that|this|we|i|as|which|so)\s|[^,]*\binstead(?! of))"
    r"|,\s+(?=no\s)",
    re.IGNORECASE,
)
# A colon that leads on to the rest of its own sentence.
_LEADS_ON = re.compile(rf"(?i)\b({NEVER}(?: (?:ever )?\w+)?)(?: (?:these|the following)(?: \w+)?)?:\s+")
_OCCASION = re.compile(r"(?i)\b((?:before|after|when) [^:,.]+)(?::\s+|, always )")
_FILLER = re.compile(
    r"(?:^|,?\s+)(?:ever|again|anymore|any more|here|direct|directly|straight|manually|by hand|yourself(?! as)|please"
    r"|at all|anywhere|from now on|under any circumstances?|for any reason|no matter what|first|(?:try|attempt) to"
    r"|at any time|(?:to|on) any branch|for (?:debugging|logging)"
    r"|instead(?! of)|(?:in|for|on) (?:this|the|our|my) (?:repo|repository|project|codebase|monorepo)"
    r")(?=$|[\s,])",
    re.IGNORECASE,
)
_EXPLICITLY = r"(?:(?:explicitly|specifically|expressly|clearly|first) )*"
WHEN_ASKED = (
    rf"(?:(?:i|you|you're|you are|the user|user|it is|it's)(?: have| has|'ve)? )?{_EXPLICITLY}(?:been )?"
    r"(?:ask(?:s|ed)?|says?|said|tells?|told|request(?:s|ed)?|instruct(?:s|ed)?|approve[sd]?|confirm(?:s|ed)?)"
    rf"(?: (?:you|so|to|do|for|it|one|otherwise|explicitly|by {PERSON}|an? \w+))*"
)
_UNASKED = re.compile(
    rf"(?:^|,?\s+)(?:without {_EXPLICITLY}(?:(?:asking|checking|confirming)(?: with)?(?: {PERSON})?(?: for {CONSENT})?"
    rf"|(?:getting )?{CONSENT}|being {WHEN_ASKED})|(?:unless|until) {WHEN_ASKED}"
    r"|on your own|automatically|proactively|unprompted|unasked)(?=$|,| \w+(?<! on)(?<! in)\b)",
    re.IGNORECASE,
)
_STEMS = """push edit touch modify install amend stash publish open read pass call do flush reset drop skip commit run
    add switch start submit import mention tag finish"""
_SILENT_E = "us|delet|remov|chang|merg|rebas|writ|updat|execut|truncat|pip|creat|mak|stag|leav|introduc|rais|upgrad"
_GERUND = re.compile(
    rf"(?<![\w/.])(?:({'|'.join(_STEMS.split())})[ptng]?|((?!staging){_SILENT_E}))ing(?![\w/.-])(?<!staging)", re.I
)


class Clause(NamedTuple):
    text: str
    asks: bool = False  # it said "without asking", or the like


def of(text: str) -> Iterator[Clause]:
    text = text.replace("’", "'").replace("```", "`").replace("\0", "")
    for bare in (_QUOTES, _BARE_CODE):
        text = re.sub(f"{CODE.pattern}|{bare.pattern}", _as_code, text)
    codes = CODE.findall(text)
    masked = re.sub(r"(?<![/*])\*\*(?!/)", "", CODE.sub("\0", text))  # bold type, but no glob
    masked = _OCCASION.sub(r"\1, ", _LEADS_ON.sub(r"\1 ", masked))
    for part in _BREAK.split(masked):
        clause = re.sub(r"(?i)\bstop(?= [\w-]+ing\b)", "never", _BULLET.sub("", " ".join(part.split())))
        clause = _GERUND.sub(_infinitive, clause)
        clause, asks = _UNASKED.subn("", _FILLER.sub("", clause))
        clause = _LEAD.sub("", clause.strip(" ,"))
        if clause or asks:
            yield Clause(re.sub("\0", lambda _: codes.pop(0), clause), bool(asks))


def match(form: str, clause: str) -> re.Match[str] | None:
    return re.fullmatch(form, clause, re.IGNORECASE)


def split(joint: str, text: str) -> list[str]:
    """Not inside backticks."""
    masked = CODE.sub(lambda quoted: "x" * len(quoted[0]), text)
    cuts = [0, *(edge for found in re.finditer(joint, masked, re.IGNORECASE) for edge in found.span()), len(text)]
    return [text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True)]


def _as_code(found: re.Match[str]) -> str:
    return found[0] if found[0].startswith("`") else f"`{found[found.lastindex or 0]}`"


def _infinitive(gerund: re.Match[str]) -> str:
    return gerund[1] or gerund[2] + "e"
