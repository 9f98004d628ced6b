"""What the words of a rule about written text mean: "no console.log in src/", "no emoji in commit messages"."""

import re

from hardwon.gates import phrases
from hardwon.gates.clauses import match, split
from hardwon.gates.gate import Form
from hardwon.gates.pattern import ANY_FILE, BY_GIT, COMMENT, EMOJI, CallPattern

_DOCS = CallPattern(path="*.{md,mdx,rst,txt}")  # they may name what code must not use
_COMMENTS = CallPattern(text=COMMENT)
_OF_GITS_MAKING = CallPattern(text=BY_GIT)
_AGENTS = "claude|anthropic|codex|copilot|cursor|gemini|openai"
_TS, _JS = "*.{ts,tsx,mts,cts}", "*.{js,jsx,mjs,cjs,ts,tsx,vue,svelte}"

# Words for a kind of text, wherever it is written.
_CHARACTERS = {
    r"emojis?|emoticons": EMOJI,
    r"em[- ]?dash(?:es)?": "—",
    r"en[- ]?dash(?:es)?": "–",
    r"trailing (?:white ?)?spaces?": r"[ \t]$",
}
# Words of a language that are also English, or a part of other names: how each is used, and in which files.
_KEYWORDS = {
    "any": (r"(:|\bas|[<|])\s*any\s*($|[^\w\s]|as\b)|,\s*any>", _TS),
    "enum": (r"\benum\s+\w+\s*\{", _TS),
    "var": (r"(^|[\s(;])var\s+[\w{\[]", _JS),
    "debugger": (r"(^|[\s;{])debugger\s*($|[;}])", _JS),
    "unsafe": (r"\bunsafe\s*(\{|fn\b|impl\b)", "*.rs"),
    "unwrap": (r"\.unwrap\(\)", "*.rs"),
    "inline styles": (r"\sstyle=[\"'{]", "*.{html,jsx,tsx,vue,svelte}"),
    "default exports": (r"^\s*export default\b", _JS),
    "wildcard imports": (r"^\s*from \S+ import \*|^import [\w.]+\.\*", ANY_FILE),
    "bare except": (r"^\s*except\s*:", "*.py"),
    **{name: (rf"(^|[^\w.]){name}\(", ANY_FILE) for name in ("print", "eval", "exec", "alert", "panic")},
}
_IN_COMMENTS = re.compile(r"^[#/<]|@ts-|-(?:disable|ignore)|noqa|nolint|type: ?ignore|TODO|FIXME|XXX|HACK")
_LOOKS_LIKE_CODE = re.compile(r"\w\.[a-zA-Z]|^(?!camel)[a-z]{3,}[A-Z][a-z]|[(\[@!#:]|\bas \w|^(?:import|from|export) ")
_TRAILING = r"(?: (?:statement|call|comment|keyword|tag|block|type|cast|line|directive|macro|function)s?)?"
_ADDS = r"(?:add|use|leave|write|put|include|introduce|call|commit|ship|(?P<how>import|mention|reference))(?: from)?"
_COMMITS = r"(?:(?:the|a|any|your|git) )*commits?(?: (?:messages?|subjects?|titles?|subject lines?))?"
_REQUESTS = r"(?:(?:the|a|any|your) )?(?:prs?|pull requests?)(?: (?:descriptions?|bodies|body|titles?))?"
_BRANCHES = r"(?:(?:all|new|the|your|git|feature) )*branch(?:es| names?)?"
_TYPES = "feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert"


def forbidden(phrase: str) -> Form:
    """`phrase` is what follows "never" or "no"."""
    found = match(
        rf"(?:{_ADDS} )?(?P<what>.+?)(?: (?:(?:in|to|into|inside|under|within|on) |(?=outside ))(?P<where>.+))?", phrase
    )
    if not found or phrase.count("`", 0, found.end("what")) % 2:
        return Form()
    items, where, how = split(phrases.OR, found["what"]), found["where"] or "", (found["how"] or "").lower()
    is_of_commits = not where and re.search(r"(?i)co-?author", found["what"])
    if carriers := _carriers("commits" if is_of_commits else where):
        texts = [_in_message(item, bool(how)) for item in items]
        return _on_messages(carriers, "|".join(dict.fromkeys(texts))) if all(texts) else Form()
    paths, spared = _files(where)
    each = [_in_code(item, how, is_placed=bool(where)) for item in items]
    if not (paths and all(each)):
        return Form()
    patterns = [
        CallPattern(path=path if where else files, part="lines", text=regex)
        for regex, files in filter(None, each)
        for path in paths
    ]
    is_code = not any(_IN_COMMENTS.search(item.strip("`")) or _characters(item) for item in items)
    has_docs = any(one.path.endswith(("/", "*")) for one in patterns) and not all(map(_characters, items))
    return Form(tuple(dict.fromkeys(patterns)), exceptions=(*spared, *[_DOCS] * has_docs, *[_COMMENTS] * is_code))


def demanded(clause: str) -> Form:
    """The shape that a commit's message or a branch's name must have."""
    commit = [CallPattern("git", ("commit",))]
    conventional = (
        r"(?:the )?conventional[- ]commits?(?: (?:messages?|format|syntax|style|spec\w*|standard|convention))*"
    )
    follow = rf"(?:(?:all )?{_COMMITS} (?:must |should )?)?(?:use|follow|write|be(?: in)?)"
    if match(rf"{follow} {conventional}(?: for {_COMMITS})?", clause):
        return _on_messages(commit, rf"^({_TYPES})(\(.+\))?!?: ", must=True)
    limit = r"(?:(?P<under>under|below|less than|shorter than)|at most|to|within|no (?:more|longer) than|max(?:imum)?)"
    or_less = "(?: or (?:less|fewer)| max)?"
    subject = r"(?:the )?(?:commit (?:message )?(?:subject|title|summary|summarie)s?(?: lines?)?|commit messages)"
    if found := match(
        rf"(?:keep |limit )?{subject} (?:(?:must|should) be )?(?:{limit} )?(\d{{2,3}}) char\w*{or_less}", clause
    ):
        return _on_messages(commit, rf"\A.{{1,{int(found[2]) - bool(found['under'])}}}(\n|\z)", must=True)
    starts = r"(?:(?:must|should|always|have to|need to) )*(?:(?:start|begin|be prefixed) with|be named)"
    every = "(?:all |every )?"
    for noun in (_COMMITS, _BRANCHES):
        found = match(
            rf"{every}{noun} {starts} (.+)|(?:prefix|start|name) {every}{noun} (?:with|like|as) (.+)",
            clause,
        )
        items = split(phrases.OR, found[found.lastindex or 0]) if found else []
        names = [re.sub(r"(?<=/)[<{*].*", "", item.strip("`")) for item in items]
        if names and all(re.fullmatch(r"[\w-]+[:/-]|\[\w+\]", name) for name in names):
            regex = "|".join(re.escape(name).replace(":", r"(\(.+\))?!?:") for name in names)
            if noun is _COMMITS:
                return _on_messages(commit, f"^({regex})", must=True)
            return Form((CallPattern("git", part="branch_name", text=f"^({regex})", must=True),))
    if found := match(rf"(?:keep |write )?({_COMMITS})(?: \w+)?,? (?:with no|without|free of) (.+)", clause) or match(
        rf"({_COMMITS}) (?:must|should|may) (?:not|never) (?:contain|include|have|(mention)) (.+)", clause
    ):
        *_, how, what = found.groups()
        return forbidden(f"{'mention' if how == 'mention' else 'add'} {what} in commits")
    return Form()


def _on_messages(carriers: list[CallPattern], regex: str, *, must: bool = False) -> Form:
    patterns = (CallPattern(one.program, one.verbs, part="message", text=regex, must=must) for one in carriers)
    return Form(tuple(patterns), exceptions=(_OF_GITS_MAKING,) * must)


def _carriers(where: str) -> list[CallPattern]:
    commands = {_COMMITS: CallPattern("git", ("commit",)), _REQUESTS: CallPattern("gh", ("pr", "create"))}
    places = split(phrases.OR, where)
    found = [command for place in places for form, command in commands.items() if match(form, place)]
    return found if len(found) == len(places) else []


def _in_message(item: str, is_mention: bool) -> str:
    item = re.sub(r"(?i)^(?:an?|any|the) | (?:lines?|trailers?|footers?|tags?|headers?)$", "", item)
    agent = rf"(?:(?:{_AGENTS}|ai|yourself|agent)(?: code)? )"
    if found := match(rf"({agent}(?:as (?:an? )?)?)?`?co-?author(?:ed[- ]by|s|ship)?:?( (?:{_AGENTS}))?`?", item):
        return "(?i:co-authored-by:" + f".*({_AGENTS})" * bool(found[1] or found[2]) + ")"
    if match(rf"{agent}?(?:attributions?|signatures?|branding)", item):
        return f"(?i:(co-authored-by:|generated (with|by)).*({_AGENTS}))"
    if item.startswith("`") or (is_mention and re.fullmatch(r"[A-Z]\w+(?: [A-Z]\w+)?", item)):
        literal = _literal(item.strip("`")).replace(" ", r" \[?")
        # A file's name is no mention, and the footer that Claude Code writes has a link in it.
        return literal if item.isupper() else rf"(?i:{literal}($|[^.]|\.($|\W)))"
    return _characters(item)


def _characters(item: str) -> str:
    return next((regex for words, regex in _CHARACTERS.items() if match(rf"(?:any )?(?:{words})", item)), "")


def _in_code(item: str, how: str, *, is_placed: bool) -> tuple[str, str] | None:
    """What to look for, and in which files if the rule names none."""
    if regex := _characters(item):
        return (regex, ANY_FILE) if is_placed else None  # it may be about replies
    found = match(rf"(?:(?:the|an?|any|new|raw|stray|debug) )*(`[^`]+`|[^\s`]+|\w+ \w+?)({_TRAILING})", item)
    if not found:
        return None
    word, is_quoted = re.sub(r"(?<=TODO)s", "", found[1].strip("`")), found[1].startswith("`")
    if how == "import":
        is_name = re.fullmatch(r"[\w@./-]+", word) and (is_quoted or word not in phrases.PROSE)
        return (rf"\b(import|from|require)\b[\s('\"]+{re.escape(word)}($|[^\w-])", ANY_FILE) if is_name else None
    if how:
        return None
    if (keyword := word.lower().removesuffix("()").removeprefix(".")) in _KEYWORDS:
        return _KEYWORDS[keyword]
    is_marked = _IN_COMMENTS.search(word) or (_LOOKS_LIKE_CODE.search(word) and not phrases.is_file(word))
    is_code = is_marked or (is_quoted and (found[2] or is_placed) and not phrases.is_file(word))
    return (_literal(word), ANY_FILE) if is_code and (is_quoted or " " not in word) else None


def _literal(code: str) -> str:
    """A call stands for any call of that function, and `Optional[T]` for any such type."""
    code = re.sub(r"(?<=\()(?:\.\.\.)?\)$|(?<=[\[<])(?:[A-Z]|\.\.\.)[\]>]$", "", code)
    regex = re.escape(code).replace(r"\ ", " ").replace(r"\-", "-").replace(r"\#", "#")
    return r"\b" * bool(re.match(r"\w", code, re.ASCII)) + regex + r"\b" * bool(re.search(r"\w$", code, re.ASCII))


def _files(where: str) -> tuple[list[str], list[CallPattern]]:
    """The paths that a rule is about, and those among them that it spares."""
    if match(r"(?:(?:the|any|new|committed|source|our) )*(?:code|files?|codebase)|", where):
        return [ANY_FILE], []
    if match(r"(?:production|non-test|application|library) (?:code|files)|outside (?:of )?tests", where):
        return [ANY_FILE], [CallPattern(path=path) for path in phrases.files("tests")]
    return phrases.files(where), []
