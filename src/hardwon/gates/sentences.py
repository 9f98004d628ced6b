"""Compiles a rule in plain English. What is not understood for certain stays advice."""

import re
from collections.abc import Iterator
from dataclasses import replace

from hardwon.core.model import Place
from hardwon.gates import checks, phrases
from hardwon.gates.gate import Form
from hardwon.gates.location import CallLocation
from hardwon.gates.pattern import CallPattern
from hardwon.shell.script import invocations

_LONGEST = 600
_CODE = re.compile(r"`[^`]+`")
_QUOTES = re.compile(r"""(?<!\w)(?:"([^"`]+)"|'([^'`]+)'|“([^“”`]+)”)(?!\w)""")
_NEVER = (
    r"(?:never(?:,? ever,?)?|don'?t|do not|(?:must|should|shall|may)(?: not| never|n't)|avoid|stop|no more|no"
    r"|(?:are|is) not allowed to|under no circumstances(?: should you)?|refrain from)"
)
_LEAD = re.compile(
    r"^(?:(?:please|and|but|also|so|ok|okay|important|rule|note|remember(?: to)?|from now on|going forward|again|here"
    r"|in (?:the )?future|you|we|agents?|the agent|claude|codex|always|make sure (?:to|you)|be sure to|i want you to"
    r")[,:]? )*",
    re.IGNORECASE,
)
_BREAK = re.compile(
    r"(?<![\s.])[.!?;:]+(?:\s+|$)|\n|\s+[-–—]{1,2}\s+|[–—]|\s*[()]\s*|,?\s+(?=(?:because|since|so that|otherwise)\b)"
    r"|(?:,|,?\s+(?:and|but))\s+(?=(?:never|don'?t|do not|always|use|prefer|only|open|create|ask|regenerate"
    r"|it|it's|they|they're|that|this|we|i|as|which|so)\s|run\s.*\binstead)",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"(?:^|,?\s+)(?:ever|again|anymore|any more|here|direct|directly|straight|manually|by hand|yourself|please|at all"
    r"|anywhere|from now on|under any circumstances|for any reason|no matter what|on your own|automatically|first"
    r"|instead(?! of)|(?:in|for|on) (?:this|the|our|my) (?:repo|repository|project|codebase|monorepo)"
    # To lift a gate is how the user gives permission.
    r"|without (?:asking(?: me)?|(?:my |explicit |the user's )*(?:permission|approval|confirmation|consent))"
    r"|unless (?:i|the user) (?:explicitly )?(?:asks?|says?|tells?)(?: (?:you|so|to|for it))*"
    r"|unless (?:explicitly )?(?:asked|told|requested)(?: to)?"
    r")(?=$|[\s,])",
    re.IGNORECASE,
)
_PERMITS = re.compile(r"\b(?:fine|ok|okay|allowed|safe)\b", re.IGNORECASE)
_CONDITION = re.compile(
    r"\b(?:except|unless|until|if|when|while|for now|today|yet)\b|^(?:only|on|in|for|during)\b(?! use)", re.IGNORECASE
)
_REASON = re.compile(r"(?:because|since|otherwise|it|it's|they|they're|that|this|which|as)\b", re.IGNORECASE)
_STEMS = "push|edit|touch|modify|install|amend|stash|publish|open|read|pass|call|do|flush|reset|drop|skip|commit|run"
_SILENT_E = "us|delet|remov|chang|merg|rebas|writ|updat|execut|truncat|pip|creat"
_GERUND = re.compile(rf"(?<![\w/.])(?:({_STEMS})[ptn]?|({_SILENT_E}))ing(?![\w/.-])", re.IGNORECASE)
_CHECKS = {
    r"(?:unit |full |whole )?(?:tests?|test suite|specs)": checks.TESTS,
    r"lint|linters?|linting": checks.LINT,
    r"type[- ]?check(?:er|s|ing)?": checks.TYPES,
    r"build": checks.BUILD,
}
_PURPOSE = (
    r"(?: (?:for|to) (?:install(?:ing)? |manag(?:e|ing) )?(?:python |node |js )?"
    r"(?:everything|anything|installs|packages?|dependencies|deps|(?:package|dependency) management))?"
)
_NOWHERE = CallLocation(Place("/"), "/", lambda place: "", live=False)


def compile_rule(text: str) -> Form:
    """A form without patterns means that the rule stays advice."""
    if len(text) > _LONGEST:
        return Form()
    patterns: list[CallPattern] = []
    others: list[str] = []
    needing, instead = Form(), ""
    for clause in _clauses(text):
        if (form := _sequence(clause)).patterns:
            needing = form
        elif (form := _choice(clause) or Form(tuple(_prohibited(clause)))).patterns:
            patterns += form.patterns
            instead = instead or form.instead
        else:
            others.append(clause)
    better = [found[1] for clause in others if (found := _match(r"(?:only |just )?(?:use|run|prefer) (.+)", clause))]
    instead = instead or next(iter(better), "")
    allowed = [code for clause in (instead, *others) for code in _allowed(clause, clause is instead)]
    patterns = _sparing(patterns or [rival for tool in better for rival in _rivals(tool)], allowed)
    form = Form(tuple(dict.fromkeys(patterns)), instead=instead) if patterns else needing
    return Form() if any(_qualifies(clause, form) for clause in others) else form


def _clauses(text: str) -> Iterator[str]:
    text = _QUOTES.sub(lambda quoted: f"`{quoted[quoted.lastindex or 0]}`", text.replace("’", "'").replace("```", "`"))
    codes = _CODE.findall(text)
    masked = re.sub(r"(?<![/*])\*\*(?!/)", "", _CODE.sub("\0", text.replace("\0", "")))  # bold type, but no glob
    for clause in _BREAK.split(masked):
        clause = _GERUND.sub(_infinitive, " ".join(clause.split()).lstrip("-*• "))
        clause = _LEAD.sub("", _FILLER.sub("", clause).strip(" ,"))
        if clause:
            yield re.sub("\0", lambda _: codes.pop(0), clause)


def _infinitive(gerund: re.Match[str]) -> str:
    return gerund[1] or gerund[2] + "e"


def _match(form: str, clause: str) -> re.Match[str] | None:
    return re.fullmatch(form, clause, re.IGNORECASE)


def _prohibited(clause: str) -> list[CallPattern]:
    if found := _match(rf"{_NEVER},? (.+)", clause):
        return phrases.meaning(found[1])
    if found := _match(
        r"(.+?) (?:is|are) (?:strictly )?(?:forbidden|banned|prohibited|(?:not|never) (?:allowed|permitted))(.*)",
        clause,
    ):
        return phrases.meaning(found[1] + found[2])
    if found := _match(r"(.+?) (?:is|are) (?:read-only|off[- ]limits)|(?:leave|keep out of) (.+?)(?: alone)?", clause):
        return phrases.meaning(f"edit {found[1] or found[2]}")
    if found := _match(
        r"(.+?) (?:must|should) (?:not|never) be (?:(run|used)|edited|modified|changed|touched)", clause
    ):
        return phrases.meaning(f"{'use' if found[2] else 'edit'} {found[1]}")
    return []


def _choice(clause: str) -> Form | None:
    """ "Use pnpm, not npm"."""
    found = _match(
        rf"(?:only |must |should )?(?:use|run|prefer|stick (?:to|with)) (.+?){_PURPOSE},? "
        rf"(?:(?:and |but )?not|instead of|rather than|over) (.+?){_PURPOSE}",
        clause,
    ) or _match(r"(\S+),? not (\S+)", clause)
    if not found:
        return None
    is_conditional = phrases.PROSE & set(_CODE.sub("", found[1]).split()) - {"the", "a", "or", "and"}
    return Form() if is_conditional else Form(tuple(phrases.meaning(f"use {found[2]}")), instead=found[1])


def _rivals(tool: str) -> list[CallPattern]:
    """To name the project's package manager rules out installing with the others, and nothing more."""
    found = _match(rf"(?:only )?`?(\w+)`?(?: only| exclusively| as (?:the|our) package manager)?{_PURPOSE}", tool)
    name = found[1].lower() if found else ""
    if name in phrases.JS_MANAGERS:
        others = [other for other in phrases.JS_MANAGERS if other != name]
        return [
            CallPattern(other, (verb,)) for other in others for verb in ("install", "ci" if other == "npm" else "add")
        ]
    return [CallPattern("pip", ("install",))] if name in ("uv", "poetry") else []


def _sequence(clause: str) -> Form:
    """ "Run the tests before committing"."""
    run = (
        r"(?:(?:must |should )?(?:run|pass) |(?:make sure|ensure|check) (?:that )?)?"
        r"(?P<need>.+?)(?: (?:must |should |have |has )?pass(?:es|ed)?)?"
    )
    act = r"(?:(?:you|we|every|each|any|a|make a|create a) )*(?P<act>.+?)"
    found = (
        _match(rf"{_NEVER} {act} (?:without|before|until|unless) (?:you run |you've run )?{run}", clause)
        or _match(rf"{run},? (?:before|prior to) {act}", clause)
        or _match(rf"before {act}, (?:always )?{run}", clause)
        or _match(rf"before {act},? (?:always )?(?=run ){run}", clause)
    )
    if not found:
        return Form()
    needs = [_check(item) for item in re.split(r",? and (?:run )?|, ", found["need"])]
    act = re.sub(r"(?i)^(commit|push)(?:e?s| (?:your|any|the) (?:changes|code|work))$", r"\1", found["act"])
    opens = _match(r"(?:open|create) (?:a )?(?:pr|pull request)", act)
    patterns = phrases.command("gh pr create") if opens else phrases.meaning(act)
    return Form(tuple(patterns), tuple(need[0] for need in needs)) if all(needs) else Form()


def _check(words: str) -> list[CallPattern]:
    named = [need for form, need in _CHECKS.items() if _match(rf"(?:all )?(?:the )?(?:{form})", words)]
    return named or phrases.command(words)


def _allowed(clause: str, is_better_way: bool) -> list[str]:
    if not (is_better_way or re.search(r"(?i)\b(?:fine|ok|okay|allowed|except|use|prefer)\b", clause)):
        return []
    return [code.strip("`") for code in _CODE.findall(clause)] or (
        [clause] if is_better_way else re.findall(r"--[\w-]+", clause)
    )


def _sparing(patterns: list[CallPattern], allowed: list[str]) -> list[CallPattern]:
    """A gate must let through what its own rule recommends."""
    for example in allowed:
        patterns = [spared for pattern in patterns if (spared := _spared(pattern, example))]
    return patterns


def _spared(pattern: CallPattern, example: str) -> CallPattern | None:
    if example.startswith("-"):
        example = " ".join([pattern.program, *pattern.verbs, example])
    for call in invocations(example):
        if replace(pattern, branches=pattern.branches if call.branch else ()).matches(call, _NOWHERE):
            extra = [name for name in call.options if name not in (one.partition("=")[0] for one in pattern.options)]
            # `docker compose` can be told from `docker-compose` only by the name that it was called by.
            names = [name for name in call.via if name != pattern.program or pattern.verbs == ("compose",)]
            if not (difference := names[:1] or extra[:1]):
                return None
            return replace(pattern, unless=(*pattern.unless, *difference))
    return pattern


def _qualifies(clause: str, form: Form) -> bool:
    """Whether a clause may make an exception that the gate would not."""
    is_narrow = all(pattern.branches or pattern.unless for pattern in form.patterns)
    if _PERMITS.search(clause) and not re.search(r"(?i)\b(?:not|never|isn't) (?:fine|ok|okay|allowed|safe)", clause):
        return not (is_narrow or _match(r"(?:plain )?`[^`]+` (?:is|are) \w+", clause))
    if _REASON.match(clause) or "ask" in clause.lower().split():
        return False
    return bool(_CONDITION.search(clause)) and not (is_narrow and "--" in clause)
