"""Where a value ends. A password may hold any punctuation, so a sign ends it only when what follows makes sense."""

from typing import NamedTuple

from hardwon.core.redact.looks import MASK, compiled, is_random, line_before

_LONGEST = 300  # that is looked at, before a value is known to be secret

_QUOTED = (
    r"""[bruNE@]?(?:\"\"\"([^"]{1,2000}+)\"\"\"|"((?:[^"\\\n]|\\.){0,2000}+)"|\\"((?:[^"\\\n]|\\\\\\"|\\[^"\n]){0,2000}+)\\\""""
    r"""|'((?:[^'\n]|'\\''|'"'"'|''){0,2000}+)'|`([^`\n]{0,2000}+)`|[“‘「«]([^”’」»\n]{1,300}+)[”’」»])"""
)
_NEXT_NAME = r"(?:[A-Z]?[a-z]{2,20}+|[A-Z]{2,20}+(?![a-z]))(?:[_ .-]?[A-Z]?[a-z]{2,20}+|_[A-Z0-9]{1,20}+){0,6}+"
_STOP = (
    rf"""\s|[。、，；！]|(?P<quote>\\?["'`])|</[A-Za-z][\w:.-]{{2,60}}>"""
    rf"""|(?P<field>&amp;|[&;,]|\\r|\\n)(?P<next>{_NEXT_NAME}[=:])?"""
)


class Value(NamedTuple):
    start: int
    end: int
    quoted: bool


def value_at(text: str, at: int) -> Value:
    """For one with no end in sight, this is only its beginning: `whole` has the rest."""
    before = line_before(text, at)
    if (quoted := compiled(_QUOTED).match(text, at)) and quoted.lastindex:
        start, end = quoted.span(quoted.lastindex)
        rest = compiled(r"\S{0,40}").match(text, quoted.end())
        runs_on = rest and len(rest[0]) > 3 and is_random(text[at : rest.end()]) and _is_more(rest[0])
        if not runs_on:
            return Value(start, end, True)
    start = at + len(opening[0]) if (opening := compiled(r"""\\?["'`]""").match(text, at)) else at
    return Value(start, _bare_end(text, start, start + _LONGEST, before), False)


def whole(text: str, value: Value) -> tuple[int, int]:
    if value.quoted or value.end - value.start < _LONGEST - 10:
        return value.start, value.end
    rest = compiled(r"""[^\s"'`\\]*""").match(text, value.end)
    return value.start, rest.end() if rest else value.end


def _is_more(rest: str) -> bool:
    """Whether what follows a closing quote is the rest of a password that held that quote."""
    return not compiled(r"""[,:;)\]}>/]*+(?:\\?["'`]|\\[nr]|[a-z_]{2,}[=:]|$)|\.[a-z]{3}|></?[a-z]""").match(rest)


def _bare_end(text: str, start: int, limit: int, before: str) -> int:
    end = min(limit, len(text))
    for stop in compiled(_STOP).finditer(text, start, limit):
        if stop["quote"]:
            ends = stop["quote"][-1] in before and not is_random(_word_after(text, stop.end()))
        elif stop["field"] and stop["next"]:
            ends = len(stop["next"]) > 5 or _is_plain(text[start : stop.start()])
        elif stop["field"]:
            in_string = stop["field"][0] == "\\" and ('"' in before or "'" in before)
            ends = in_string and _is_plain(text[start : stop.start()]) and not is_random(_word_after(text, stop.end()))
        else:
            ends = True
        if ends:
            end = stop.start()
            break
    value = text[start:end].rstrip(",;")
    while value[-1:] in (")", "]", "}") and not value.endswith(MASK):
        opener = {")": "(", "]": "[", "}": "{"}[value[-1]]
        if opener not in before or value.count(opener) >= value.count(value[-1]):
            break
        value = value[:-1].rstrip(",;")
    return start + len(value)


def _word_after(text: str, at: int) -> str:
    found = compiled(r"""(?:[^\s"]{0,30})""").match(text, at)
    return found[0] if found else ""


def _is_plain(value: str) -> bool:
    return value == MASK or bool(compiled(r"[\w%.~+/=!@-]{4,}$").match(value))
