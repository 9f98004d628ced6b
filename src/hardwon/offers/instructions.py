"""Finds the rules in an instruction file such as CLAUDE.md, each in words that stand without their heading."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hardwon.gates import sentences
from hardwon.gates.clauses import NEVER, match
from hardwon.text import markdown

_LONGEST = 400  # all of a rule is shown before it is accepted
_FOR_SOME_FILES = re.compile(r"^(?:paths:|globs:[ \t]*[^\s\"'\[]|globs:\s*[\[\"'-]+\s*[\w*.])", re.MULTILINE)
_CONDITIONAL = re.compile(r"(?i)^(?:when|if|while|during|for|in|on|only)\b|\b(?:examples?|production|prod)\b")
_DECORATION = re.compile(r"^(?:\[[ x]\]|\d+\.|[^\w`./~@-])+|(?<![/*])\*\*(?!/)")
_MENTIONS_A_RULE = re.compile(r"(?i)\b(?:never|don't|do not|must|avoid|instead of|before|forbidden|not `|no `)")
_A_BETTER_WAY = re.compile(r"(?i)✅|\b(?:good|instead|correct|right|safe|do this|ok)\b")


class Stated(NamedTuple):
    text: str
    line: int
    context: str  # the headings and the lead-in above it
    is_plain: bool  # it holds as it stands, under no heading such as "When releasing"


def rules(document: str) -> Iterator[Stated]:
    front = markdown.FRONT_MATTER.match(document)
    if front and _FOR_SOME_FILES.search(front[1]):
        return
    body = "\n" * front[0].count("\n") + document[front.end() :] if front else document
    headings, leads = dict[int, str](), dict[int, str]()  # by level, and by the depth of the lists that they lead into
    depth, opened = 0, ""
    for token in markdown.parser().parse(body):
        depth += token.nesting * token.type.startswith("list_item")
        if token.type == "inline" and opened.startswith("h"):
            level, title = int(opened[1]), _plain(token.content)
            headings = {above: words for above, words in headings.items() if above < level} | {level: title}
            leads = {0: title}
        elif token.type in ("inline", "fence") and token.map:
            is_fence = token.type == "fence"
            above = [words for at, words in leads.items() if at < depth + is_fence]
            context = list(dict.fromkeys([*headings.values(), *above]))
            is_plain = not any(map(_CONDITIONAL.search, context))
            for offset, item in _commands(token.content) if is_fence else _statements(token.content):
                label, _, rest = item.partition(": ")
                text = _under(label, rest) if match("ask first", label) else _under(above[-1] if above else "", item)
                is_rule = text != item or (not is_fence and (_MENTIONS_A_RULE.search(text) or sentences.is_rule(text)))
                if is_rule and len(text) <= _LONGEST and not text.endswith(":"):
                    yield Stated(text, token.map[0] + offset + 1, " > ".join(context), is_plain)
                if not is_fence and (depth or item.endswith(":") or len(item) < 40):
                    leads = {at: words for at, words in leads.items() if at < depth} | {depth: item}
        opened = token.tag if token.nesting == 1 else opened


def _statements(paragraph: str) -> Iterator[tuple[int, str]]:
    """A line that begins like a sentence after one that has none to finish is no wrapped line."""
    offset = 0
    for part in re.split(r"(?<![,a-z])\n(?=\s*(?:[A-Z*]|[^\w\s`(]))|\n(?=\s*(?:Never|NEVER|Do|Always|•))", paragraph):
        if not part.startswith("|"):
            yield offset, _plain(part)
        offset += part.count("\n") + 1


def _commands(block: str) -> Iterator[tuple[int, str]]:
    lines = [] if _A_BETTER_WAY.search(block) else block.splitlines()
    commands = ((number, _DECORATION.sub("", line.partition("#")[0]).strip()) for number, line in enumerate(lines, 1))
    return ((number, f"`{command}`") for number, command in commands if command and not command.endswith(":"))


def _plain(text: str) -> str:
    return _DECORATION.sub("", " ".join(re.sub(r"\[([^\]]+)\]\([^)]*\)", r"\1", text).split()))


def _under(lead: str, item: str) -> str:
    """An item of a list that is headed "Never:", "Ask first" or "Before committing"."""
    lead, is_command = re.sub(r"[\W_]+$", "", lead), item.startswith("`")
    lowered = item[:1].lower() + item[1:] if item[1:2].islower() else item
    if not item or match(rf"(?:{NEVER}|always|ask)\b.*", item):
        return item
    these = r"(?: (?:any of )?(?:these|this|the following))?(?: (?:commands?|files|things))?"
    if found := match(
        rf"(?:.*[-:] |(?:[\w']+ ){{0,3}})(?:{NEVER}|don'ts|what not to)(?: ever| do)?( \w+(?<![^e]ed))??{these}", lead
    ):
        return f"Never{(found[1] or ' run' * is_command).lower()} {lowered}"
    if match(r"(?:\w+ )?(?:forbidden|prohibited|banned)(?: (?:commands|actions|operations))?", lead):
        return f"Never {'run ' * (is_command and 'command' in lead.lower())}{lowered}"
    if match(r"(?:always )?ask(?: me| the user)?(?: for)?(?: permission)? (?:first|before)", lead):
        return f"Ask before {'running ' * is_command}{lowered}"
    if found := match(r"((?:before|after) .+?)(?:,? (?:always )?run)?", lead):
        return f"{found[1]}, {'run ' * is_command}{lowered}"
    return item
