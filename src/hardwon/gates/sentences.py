"""Compiles a rule in plain English. What is not understood for certain stays advice, for a model to translate."""

import re
from collections.abc import Iterator
from dataclasses import replace

from hardwon.core.model import Place
from hardwon.gates import checks, clauses, phrases, written
from hardwon.gates.clauses import CODE, CONSENT, NEVER, PERSON, WHEN_ASKED, Clause, match
from hardwon.gates.gate import Form
from hardwon.gates.location import CallLocation
from hardwon.gates.pattern import ANY_FILE, CallPattern
from hardwon.shell.script import invocations

_LONGEST = 600
_ORDERS = re.compile(
    r"(?:^|[.!:;-] )[\W\d]*(?:(?:please|you|agents?) )*(?:never|don['’]?t|do not|always|must|avoid|ask)\b(?!-)"
    r"|^\W*(?=.*\b(?:before|after)\b)(?:(?:before|after) [^,]+, )?(?:run|format|make sure|ensure|[\w ]+ must) "
    r"|^\W*(?:commit|branch)[\w ]* (?:must|should) "
    rf"|^\W*(?:use|prefer) .*\b(?:not|never|instead of|rather than) |\b(?:requires?|needs?) (?=my ){CONSENT}"
    r"|^\W*(?:nunca|jamais|niemals|никогда|ne \w+ (?:jamais|pas))\b"
    r"|禁止|严禁|不要(?!です)|てはいけ|ないで|ください|必ず|금지",
    re.IGNORECASE,
)
_PERMITS = re.compile(r"\b(?:fine|ok|okay|allowed|safe|you (?:can|may))\b", re.IGNORECASE)
_CONDITION = re.compile(
    r"\b(?:except|unless|until|for now|today|yet|exception)\b"
    r"|^(?:only|on|in|for|during|if|when|while|after|before|at|inside|outside)\b(?! use)",
    re.IGNORECASE,
)
_REASON = re.compile(r"(?:because|since|otherwise|it|it's|they|they're|that|this|which|as)\b", re.IGNORECASE)
_ASK = (
    rf"(?:(?:stop and )?(?:ask|check with|check in with|confirm|confirm with|consult)(?: {PERSON})?(?: for {CONSENT})?"
    rf"|(?:get|obtain|require|wait for) (?:my review and )?{CONSENT})"
)
_BETTER = r"(?:only |just )?(?:use|run|prefer|go through|stick (?:to|with)) (.+)|(\S+) only"
_CHECKS = {
    r"(?:unit |full |whole |entire |relevant |existing )?(?:tests?|test suite|specs)": checks.TESTS,
    r"lint|linters?|linting|lint checks?": checks.LINT,
    r"type[- ]?check(?:er|s|ing)?": checks.TYPES,
    r"build": checks.BUILD,
}
_DONE = (
    r"(?:you're |you are )?(?:finish(?:ed)?|done|stop|stopping|(?:wrap(?:ping)? up|hand(?:ing)? (?:back|off|over)"
    r"|finish|complet(?:e|ing)|conclud(?:e|ing)|end(?:ing)?)(?: \w+){0,3}"
    r"|(?:say|claim|declar|report|mark|consider|call|tell)\w* (?:[\w'`]+ ){0,4}`?(?:done|complete|finished|ready)`?)"
)
# What a program is for. "Use fd to find files, not find" is about all of find; "use jq for JSON, not python" is not.
_PURPOSES = {
    "npm pnpm yarn bun npx node pip poetry conda": r"install|packages?|dependenc|deps|package manage|scripts",
    "grep find": r"search|find|discover",
    "rm": r"delet|remov",
    "black isort prettier flake8 pylint eslint": r"format|lint",
    "pytest jest vitest mocha": r"test",
}
_NOWHERE = CallLocation(Place("/"), "/", lambda place: "", live=False)


def is_rule(text: str) -> bool:
    """Whether the words give an order. "We use pnpm" only tells how things are, and "run it with -v" is a tip."""
    if _ORDERS.search(text):
        return True
    is_tip = all("".join(one.unless).startswith("-") for one in compile_rule(text).patterns)
    return not (is_tip or match(r"we use \S+( here)?\.?", text))


def compile_rule(text: str) -> Form:
    """A form without patterns means that the rule stays advice. Of clauses that fit no one gate, a ban wins."""
    if len(text) > _LONGEST:
        return Form()
    forms, others = list[Form](), list[Clause]()
    for clause, form in _read(list(clauses.of(text))):
        # Deep in a longer note, "never `reload()`" is about the code that the note describes.
        is_local = len(others) > 1 and any(one.part and one.path == ANY_FILE for one in form.patterns)
        if form.patterns and not is_local:
            forms.append(replace(form, ask=not form.patterns[0].finish and (form.ask or clause.asks)))
        else:
            others.append(clause)
    better = [found[1] or found[2] for clause in others if (found := match(_BETTER, clause.text))]
    if not forms:
        forms = [Form(tuple(rival for tool in better for rival in _rivals(tool)), ask=any(one.asks for one in others))]
    first = min(forms, key=lambda one: (one.ask, bool(one.needs)))
    alike = [one for one in forms if replace(one, patterns=first.patterns, instead=first.instead) == first]
    instead = next(filter(None, [*(one.instead for one in alike), *better]), "")
    patterns = [pattern for one in alike for pattern in one.patterns]
    allowed = [code for way in (*(one.instead for one in alike), *better) if way for code in _allowed(way, True)]
    allowed += (code for clause in others for code in _allowed(clause.text, False))
    form = replace(first, patterns=tuple(dict.fromkeys(patterns if first.needs else _sparing(patterns, allowed))))
    for clause in others:
        if spared := _exceptions(clause.text, form):
            form = replace(form, exceptions=(*form.exceptions, *spared))
        elif (clause.asks and not clause.text) or match(rf"(?:if .+, )?{_ASK}", clause.text):
            form = replace(form, ask=not form.needs)
        elif _qualifies(clause.text, form):
            return Form()
    return replace(form, instead=instead if not form.needs else "") if form.patterns else Form()


def _read(parts: list[Clause]) -> Iterator[tuple[Clause, Form]]:
    """Each clause, with what it means in the light of its neighbours."""
    before = ""
    while parts:
        clause = parts.pop(0)
        text = _in_full(clause.text, before)
        form = _meaning(text)
        if parts and (listed := _examples(text, parts[0].text, is_read=bool(form.patterns))).patterns:
            form = replace(listed, patterns=(*form.patterns, *listed.patterns))
            parts.pop(0)
        commas = clauses.split(", ", text)
        for count in range(len(commas) - 1, 0, -1) if not form.patterns else ():
            head, tail = ", ".join(commas[:count]), ", ".join(commas[count:])
            if _stands_alone(tail) and (form := _meaning(head)).patterns:
                parts.insert(0, Clause(tail))
                break
        before = clause.text
        yield clause, form


def _in_full(clause: str, before: str) -> str:
    """Fills in what the clause before it says: "vendor/ is generated, never edit it", "use pnpm (not npm)"."""
    subject = match(r"(.+?) (?:is|are|gets?|contains|holds|comes from) .+", before)
    found = match(rf"({NEVER} .+?) (?:it|them|those|these|that file|(?:anything )?there)|({NEVER} [\w-]+)", clause)
    if subject and found and (found[1] or match(r".* (?:edit|modify|change|touch)", clause)):
        return f"{found[1] or found[2]} {subject[1]}"
    if clause.lower().startswith("not ") and match(r"(?:use|run|prefer|stage) .+|`[^`]+`", before):
        return f"{'use ' * before.startswith('`')}{before}, {clause}"
    return f"{clause} in {before}" if phrases.is_language(before) and match(rf"{NEVER} .+", clause) else clause


def _examples(clause: str, following: str, *, is_read: bool) -> Form:
    """ "Never use kill commands (pkill, killall)": the list after a kind of thing says which are meant."""
    kind = r"(?:(?!(?:on|in|for|against|when|if|that) )[\w-]+ )*(?:commands?|tools|scripts|operations|files)"
    listed = match(r"(such as|like|including|e\.g\.,?)? ?(.+?)(?:,? etc\.?)?", following)
    verb = match(rf"({NEVER} (?:\w+ or )?[\w-]+) (?:{kind}|(.+))", clause)
    if not (listed and verb) or (verb[2] and not (is_read and listed[1])):
        return Form()
    return _meaning(f"{verb[1]} {listed[2]}")


def _stands_alone(tail: str) -> bool:
    """Whether what follows a comma is a reason or a better way, and not the rest of a list or a condition."""
    is_sentence = match(r"(?:or )?(?:the|it|we|they|i|you|else|other|go|run|ask|wait|tell|let|open|create) .+ .+", tail)
    return bool(is_sentence or match(rf"{_ASK}|(?:(?!(?:or|and|in|on|to|under|for)\b)[\w'-]+(?: |$)){{3}}.*", tail))


def _meaning(clause: str) -> Form:
    readers = (written.demanded, _sequence, _asking, _choice, _wrapped, _prohibited)
    return next((form for read in readers if (form := read(clause)).patterns), Form())


def _act(phrase: str) -> Form:
    return Form(tuple(found)) if (found := phrases.meaning(phrase)) else written.forbidden(phrase)


def _prohibited(clause: str) -> Form:
    if found := match(rf"{NEVER},? (.+)", clause):
        return _act(found[1])
    banned = r"forbidden|banned|prohibited|disallowed|(?:not|never) (?:allowed|permitted)"
    if found := match(rf"(.+?) (?:is|are) (?:strictly )?(?:{banned})(.*)", clause):
        return _act(found[1] + found[2])
    if found := match(
        r"(.+?) (?:is|are) (?:read-only|off[- ]limits)|(?:leave|(?:keep|stay) out of) (.+?)(?: alone)?", clause
    ):
        return Form(tuple(phrases.meaning(f"edit {found[1] or found[2]}")))
    if found := match(r"(.+?) (?:must|should) (?:not|never) be (?:(run|used)|edited|modified|changed|touched)", clause):
        return _act(f"{'use' if found[2] else 'edit'} {found[1]}")
    return Form()


def _asking(clause: str) -> Form:
    """ "Ask me before pushing"."""
    found = match(
        rf"{_ASK} (?:before|prior to) (?:you |any |every |each )?(.+)|before (?:you )?(.+?),? (?:always )?{_ASK}"
        rf"|(.+?) (?:always )?(?:requires?|needs?) {CONSENT}"
        rf"|only (.+?) (?:when|if|after) {WHEN_ASKED}|(.+?) only (?:when|if|after) {WHEN_ASKED}",
        clause,
    )
    return replace(_act(found[found.lastindex or 0]), ask=True) if found else Form()


def _choice(clause: str) -> Form:
    """ "Use pnpm, not npm"."""
    purpose = r"(?: (?:for|to) ([^`,]+?))?"
    found = match(
        rf"(?:for (?P<lead>[\w ]+), |(?P<task>(?:run|install|format|lint)[\w ]*) (?:with|via) )?(?:only )?"
        rf"(?:(?:use|run|prefer|stick (?:to|with)|write|create|make|stage) |(?(task)|(?!)))(?P<better>.+?){purpose},? "
        rf"(?:(?:and |but )?not|instead of|rather than|over) (?P<worse>.+?){purpose}",
        clause,
    ) or match(r"(?P<better>\S+),? not (?P<worse>\S+)", clause)
    if not found or phrases.PROSE & set(CODE.sub("", found["better"]).split()) - {"the", "a", "or", "and", "files"}:
        return Form()
    verbs = ["use ", "", *["run "] * bool(phrases.command(found["better"], is_run=False))]
    form = next((read for verb in verbs if (read := _act(verb + found["worse"])).patterns), Form())
    said = [part for part in found.groups() if part and part not in (found["better"], found["worse"])]
    is_whole = all(_is_purpose(words, one.program) for words in said for one in form.patterns)
    return replace(form, instead=found["better"]) if is_whole and form.patterns else Form()


def _is_purpose(words: str, program: str) -> bool:
    own = next((form for programs, form in _PURPOSES.items() if program in programs.split()), "(?!)")
    is_general = match(r"everything|anything|(?:all|every) commands?", words)
    return bool(
        is_general or (re.search(own, words, re.IGNORECASE) and not re.search(r"\b(?:the|in)\b(?! test)", words))
    )


def _wrapped(clause: str) -> Form:
    """ "Run pytest through `uv run`", or with an option."""
    way, what = (
        r"(?P<way>`[^`]+`|\w+ run|--?[\w-]+)",
        r"(?:all )?(?P<what>`[^`]+`|\S+(?: \w+)??)(?: commands| scripts)?",
    )
    found = (
        match(rf"(?:prefix|run) {what} (?:with|through|via|use) {way}", clause)
        or match(rf"{what} (?:must|should) (?:be )?(?:run|go|prefixed) (?:with|through|via) {way}", clause)
        or match(rf"(?:use|pass) {way} (?:for|to run|to|with|when run) {what}", clause)
    )
    if not found:
        return Form()
    if found["way"].strip("`").startswith("-"):
        return Form(tuple(phrases.meaning(f"run {found['what']} without {found['way']}")))
    bare, words = phrases.command(found["what"], is_run=False), found["way"].strip("`")
    is_wrapper = any(len(invocations(f"{words} x {one.program}")) > 1 for one in bare)
    return Form(tuple(bare), instead=found["way"]) if is_wrapper else Form()


def _rivals(tool: str) -> list[CallPattern]:
    """To name the project's package manager rules out installing with the others, and nothing more."""
    only = r"(?: only| exclusively| as (?:the|our) package manager)?"
    found = match(rf"(?:only )?`?(\w+)`?{only}(?: (?:for|to) (.+))?", tool)
    name = found[1].lower() if found and (not found[2] or _is_purpose(found[2], "npm")) else ""
    if name in phrases.JS_MANAGERS:
        others = [other for other in phrases.JS_MANAGERS if other != name]
        return [
            CallPattern(other, (verb,)) for other in others for verb in ("install", "ci" if other == "npm" else "add")
        ]
    return [CallPattern("pip", ("install",))] if name in ("uv", "poetry") else []


def _sequence(clause: str) -> Form:
    """ "Run the tests before committing", or before finishing."""
    run = (
        r"(?:(?:always |must |should )?(?:run|pass) |(?:make sure|ensure|check|verify) (?:that )?"
        r"|(?:format|lint|check|validate|verify)(?: \w+){0,2} (?:with|use|by run) )?"
        r"(?P<need>.+?)(?: from the (?:\w+ )?root| to (?:check|verify|catch|format|ensure)(?: \w+)+)?"
        r"(?: (?:must |should |have |has |all )?(?:pass(?:es|ed)?|succeeds?|(?:is|are) green))?"
    )
    act = r"(?:(?:you|we|every|each|any|a) )*(?P<act>.+?)"
    change = (
        r"(?:(?:you|every|each|any|all|make|a|code) )*"
        r"(?:(?:changes?|edits?|modify)(?: (?:to )?(?P<files>.+?))?|(?P<act>finish(?:ed)?|(?:you're|are) done))"
    )
    found = (
        match(rf"{NEVER} {act} (?:without|before|until|unless) (?:you run |you've run )?{run}", clause)
        or match(rf"{NEVER} {act} (?:if|when|while) {run} (?:fails?|(?:is|are) (?:failing|red))", clause)
        or match(rf"only {act} (?:after|when|once|if) (?=.* pass(?:es)?$){run}", clause)
        or match(rf"{run},? (?:before|prior to) {act}", clause)
        or match(rf"(?=run ){run} at the (?P<act>end of (?:each|every|the|a) (?:task|turn))", clause)
        or match(rf"before {act}, {run}", clause)
        or match(rf"before {act} (?:always )?(?=run ){run}", clause)
        or match(rf"(?=run ){run} (?:after|when) {change}", clause)
        or match(rf"(?:after|when|whenever|if) {change},? (?:always )?(?=run |format ){run}", clause)
    )
    if not found:
        return Form()
    needs = [_check(item) for item in clauses.split(r",? (?:and|then) (?:then )?(?:run )?|, ", found["need"])]
    if not found["act"] or match(_DONE, found["act"]):
        changed = found.groupdict().get("files")
        paths = (
            phrases.files(changed) if changed and not match(r"(?:the |any )?(?:code|files)", changed) else [ANY_FILE]
        )
        patterns = [CallPattern(path=path, finish=True) for path in paths]
    else:
        patterns = phrases.meaning(found["act"])
    return Form(tuple(patterns), tuple(one for need in needs for one in need)) if all(needs) else Form()


def _check(words: str) -> list[CallPattern]:
    named = [need for form, need in _CHECKS.items() if match(rf"(?:all )?(?:the )?(?:{form})", words)]
    each = [phrases.command(part)[:1] for part in clauses.split(" ", words.replace(" && ", "` `"))]
    return named or ([one for (one,) in each] if " && " in words and all(each) else phrases.command(words)[:1])


def _allowed(clause: str, is_better_way: bool) -> list[str]:
    if not (is_better_way or re.search(r"(?i)\b(?:fine|ok|okay|allowed|except|use|prefer)\b", clause)):
        return []
    return [code.strip("`") for code in CODE.findall(clause)] or (
        [clause] if is_better_way else re.findall(r"--[\w-]+", clause)
    )


def _sparing(patterns: list[CallPattern], allowed: list[str]) -> list[CallPattern]:
    """A gate must let through what its own rule recommends."""
    for example in allowed:
        patterns = [spared for pattern in patterns if (spared := _spared(pattern, example))]
    return patterns


def _spared(pattern: CallPattern, example: str) -> CallPattern | None:
    own = " ".join([pattern.program, *pattern.verbs])
    if example.startswith("-"):
        example = f"{own} {example}"
    elif example.endswith((" run", " exec")) or (example in ("uv", "poetry") and own in ("python", "pytest")):
        example = f"{example}{' run' * (' ' not in example)} {own}"
    for call in invocations(example) if not pattern.part else ():
        if replace(pattern, branches=pattern.branches if call.branch else ()).matches(call, _NOWHERE):
            extra = [name for name in call.options if name not in (one.partition("=")[0] for one in pattern.options)]
            # `docker compose` can be told from `docker-compose` only by the name that it was called by.
            names = [name for name in call.via if name != pattern.program or pattern.verbs == ("compose",)]
            if not (difference := names[:1] or extra[:1]):
                return None
            return replace(pattern, unless=tuple(dict.fromkeys((*pattern.unless, *difference))))
    return pattern


def _exceptions(clause: str, form: Form) -> list[CallPattern]:
    """The files that a rule about files leaves out."""
    found = match(r"except (?:for |in |under )?(.+)|(.+?) (?:is|are) (?:fine|ok|okay|allowed)", clause)
    is_on_files = found and all(one.path for one in form.patterns)
    return [CallPattern(path=path) for path in phrases.files(found[1] or found[2])] if found and is_on_files else []


def _qualifies(clause: str, form: Form) -> bool:
    """Whether a clause may make an exception that the gate would not."""
    is_narrow = all(pattern.branches or pattern.unless for pattern in form.patterns)
    if _PERMITS.search(clause) and not re.search(r"(?i)\b(?:not|never|isn't) (?:fine|ok|okay|allowed|safe)", clause):
        return not (is_narrow or match(r"(?:plain )?`[^`]+` (?:is|are) \w+", clause))
    purpose = match(r"for (.+)", clause)
    if purpose and all(_is_purpose(purpose[1], one.program) for one in form.patterns):
        return False
    if _REASON.match(clause) or match(r"(?:if|when) [^,]+, \w+ .+", clause):  # a condition with its own consequence
        return False
    return bool(_CONDITION.search(clause)) and not (is_narrow and "--" in clause)
