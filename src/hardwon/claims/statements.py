"""Finds the statements in a prompt that need no model: unmistakably meant to last, and whole in one sentence."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hardwon.claims import typed
from hardwon.text.prompts import topic_terms

_LONGEST = 240
_LONG_PROMPT = 1000  # beyond this it is a specification, and its "always" is about the piece in hand
_MAX_COMMAND = 100

_LEAD = (
    r"(?:(?:and|also|but|so|oh|ok|okay|no|please|btw|by the way|one more thing|important|note|again|actually|correction"
    r"|(?:new )?rule|hey|claude|codex)\b[,:!]?\s+)*"
)
_ONWARD = r"(?:from now on|from here on(?: out)?|going forward|in future|as a rule)"
_EVERYWHERE = r"(?:in|for|across) (?:all|every|any)(?: of)?(?: my| our)? (?:projects?|repos?|repositor(?:y|ies))"
# After "always" or "never", these begin a remark and not an order: "always fails", "never seen it", "never mind".
_NO_ORDER = (
    r"\w+[^sua\W]s|(?!embed)\w{2,}[^e\W]ed|\w{3,}ing|(?!apply|rely|reply|supply)\w+ly"
    r"|the|an?|this|that|my|our|your|is|was|has|had|did|been|seen|saw|heard"
    r"|got|thought|knew|said|meant|made|took|came|went|ran|done|gone|mind|again|on|off|in|at|to|for|with|when|after|before"
    r"|and|or|so|too|up|true|false|null|zero|empty|red|green|good|nice|happy|slow|wrong|same|there|here|\d+"
    r"|\w*able(?<!enable)(?<!disable)|better|best|great|gonna|broken|stuck|blank|understood|felt|found"
    r"|gets? (?:an?|the|\d+)|see|have to|receive|crash|timeout|hang|freeze"
)
_VERB = rf"(?!(?:{_NO_ORDER})\b)[a-z]{{2}}[\w-]*"
_ORDER = rf"(?:please )?(?:(?:you (?:must|should) )?(?:always|never|never,? ever)|(?:do not|don't|dont) ever) {_VERB}"
_TO_REMEMBER = r"(?:(?:remember|keep in mind|bear in mind|don't forget) that|remember:|for future reference[,:]?)"
_HAS_VERB = r"we\b|.*\b(?:are|were|have|must|should|can|cannot|\w+s|\w+ed)\b"  # unlike "remember that bug we saw"
# Each form with its kind, and whether it is explicit enough for a specification. What is kept is the group `text`.
_FORMS = [
    (re.compile(rf"{_LEAD}{pattern}", re.IGNORECASE), kind, is_explicit)
    for pattern, kind, is_explicit in (
        (rf"(?:{_TO_REMEMBER}|remember,?(?: to)?) (?P<text>(?:we )?{_ORDER}.*)", "rule", True),
        (
            rf"(?!remember that (?!{_HAS_VERB})){_TO_REMEMBER} (?P<text>(?!(?:I|my|you \w+(?:ed|oke|ote))\b).+)",
            "fact",
            True,
        ),
        (rf"{_ONWARD}(?:[,:]| [-–—])? (?P<text>.+)", "rule", True),
        (r"(?P<text>.+?),? from now on", "rule", True),
        (rf"(?P<text>(?:(?:{_EVERYWHERE}|in this (?:project|repo\w*|codebase)), )?{_ORDER}.*)", "rule", False),
        (r"(?P<text>I (?:always |generally )?prefer .+ over .+)", "preference", False),
        (r"(?P<text>we(?: have|'ve)? decided (?:to|on) .+ (?:for|in|on|with|over|instead of) .+)", "decision", False),
    )
]
# Where a sentence turns from the task to a rule, or back.
_TURN = re.compile(
    rf"(?:,? (?:and|but)|[,;]| [-–—]) (?=from now on\b|remember that\b)|(?:, (?:and|but)|;) (?={_ORDER})"
    r"|[,;] (?:and |so )?(?=please\b|now\b|can you\b|could you\b)",
    re.IGNORECASE,
)
_ONLY_LEAD = re.compile(_LEAD + _ONWARD, re.IGNORECASE)
_FOR_THE_MOMENT = re.compile(
    r"\b(?:today|tonight|tomorrow|yet|still|currently|(?:for|right) now|at the moment|this (?:time|once|session|task|pr"
    r"|branch|week|chat|conversation|demo|refactor|ticket|run|fix)|yesterday|until (?:I|we|the release)|in an hour"
    r"|option \w|the (?:first|second|third|\w+ one)(?= over|$)"
    r"|(?:i|we|you) just|i'm|i am|i have|i've|i was|i will|i'll|maybe|might|perhaps|i think|(?:above|below)(?! \d)"
    r"|mind|earlier|like (?:this|that))\b|:$|^we (?:can|could)\b",
    re.IGNORECASE,
)
_PASSING_STATE = re.compile(r"\b(?:is|are) (?:already|down|broken|failing|running$)\b", re.IGNORECASE)
_ANSWER = re.compile(r"always \w+", re.IGNORECASE)  # to a question, with no sign that the word is a verb
# After one of these, "always" is about the task in hand.
_FRAME = re.compile(
    r"\b(?:(?:for|in|during) this (?:session|chat|task|pr|one|ticket)|for now|to reproduce|good advice)\b"
    r"|^write an? (?:function|method|prompt)\b",
    re.IGNORECASE,
)
_LIST = re.compile(
    rf"^[ \t]*({_ONWARD}|remember):\s*\n((?:[ \t]*(?:[-–*•]|\d+[.)]) .+\n?)+)", re.IGNORECASE | re.MULTILINE
)
_POINTER = re.compile(
    r"\b(?:it|its|them|they|these|those|here|there|he|she|that(?! (?:is|are|we|you|has|have)\b)"
    r"|this(?! (?:project|repo\w*|codebase|machine)\b))\b",
    re.IGNORECASE,
)
_OPENING = re.compile(r"^(?:(?:please|we|you|must|should|always|never|ever|do not|don't|dont) )*\S+", re.IGNORECASE)
_THAT_CALL = re.compile(r"\b(?:do|run|use) (?:that|this|it)(?: command)?(?: again)?(?=$|[,.!])", re.IGNORECASE)
_THUMB = re.compile(r"\s*(?:👍|👎|thumbs[ -](?:up|down)\b)", re.IGNORECASE)


class Statement(NamedTuple):
    kind: str
    text: str
    quote: str


def is_for_every_project(text: str) -> bool:
    return bool(re.search(_EVERYWHERE, text, re.IGNORECASE))


def in_prompt(prompt: str, refused: str = "") -> Iterator[Statement]:
    """`refused` is the command that the prompt was typed to reject."""
    if _THUMB.match(prompt):  # feedback has its own way to a lesson
        return
    sentences = typed.sentences(prompt)
    is_for_task = sum(map(len, sentences)) > _LONG_PROMPT
    lists = _LIST.finditer("\n".join(prompt.splitlines()))
    headings = {item: f"{found[1]}: " for found in lists for item in typed.sentences(found[2])}
    for sentence in sentences:
        for clause in _clauses(sentence):
            for form, kind, is_explicit in _FORMS:
                if found := form.fullmatch(headings.get(sentence, "") + " ".join(clause.split())):
                    text = _naming(found["text"], refused)
                    if (is_explicit or not is_for_task) and _stands_alone(text, kind):
                        yield Statement(kind, _capitalised(text, kind), clause)
                    break
        is_for_task = is_for_task or bool(_FRAME.search(sentence))


def _clauses(sentence: str) -> Iterator[str]:
    start = 0
    for turn in _TURN.finditer(typed.masked(sentence)):
        if not _ONLY_LEAD.fullmatch(clause := sentence[start : turn.start()]):
            yield clause
            start = turn.end()
    yield sentence[start:].rstrip(".! ")


def _naming(text: str, refused: str) -> str:
    """Typed over a command, "never do that" is about that command."""
    if not refused or len(refused) > _MAX_COMMAND or "\n" in refused or "`" in refused:
        return text
    return _THAT_CALL.sub(lambda _: f"run `{refused}`", text, count=1)


def _stands_alone(text: str, kind: str) -> bool:
    plain = typed.masked(text)
    if (kind == "fact" and _PASSING_STATE.search(plain)) or _ANSWER.fullmatch(plain):
        return False
    pointer = _POINTER.search(plain)
    # "Never edit dist/, because it is generated" has named its subject by then.
    is_dangling = pointer and not topic_terms(_OPENING.sub("", text[: pointer.start()]))
    return len(text) <= _LONGEST and not (is_dangling or "?" in plain or _FOR_THE_MOMENT.search(plain))


def _capitalised(text: str, kind: str) -> str:
    """A fact may start with a name, whose case matters."""
    text = re.sub("^please ", "", text, flags=re.IGNORECASE)
    is_ordinary = kind != "fact" or text.split()[0] in ("the", "we", "our", "all", "a", "an", "my", "every")
    return text[0].upper() + text[1:] if is_ordinary else text
