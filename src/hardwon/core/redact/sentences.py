"""Secrets that are told in a sentence: "the password for staging is …", "use … as the token"."""

from collections.abc import Iterator

from hardwon.core.redact import looks
from hardwon.core.redact.looks import Span, compiled
from hardwon.core.redact.values import value_at, whole

_PASSWORDS = ("pass", "pwd", " pw", "kennwort", "contrase", "senha", "wachtwoord")
_LOGINS = ("login", "log in", "sign in", "cred")
_KEYS = ("token", "secret", "key")
_PHRASES = ("mnemonic", "phrase")
CUES = (*_PASSWORDS, *_LOGINS, *_KEYS, *_PHRASES)

_IN_OTHER_SCRIPTS = ("密码", "密碼", "口令", "密钥", "パスワード", "비밀번호", "пароль", "Пароль")
_NOUN = (
    r"(?<![a-z])(?:(pass(?:words?|wd|phrase|code|wort)|(?<=mot de )passe|pwd?|kennwort|contrase.a|senha|wachtwoord)"
    r"|pass|log ?in|sign in|cred(?:ential)?s|tokens?|secret|keys?)(?:'s|,|\*\*)?(?![\w=(-])"
)
_LINKS = " is was to be as use using with now ist lautet est es é è : = - \u2013 — / -> → it's its "
# Most mentions of a key have nothing after them that could be one.
_PROMISING = r"(?::\n)?(?:\S{0,40}+ {1,20}+){0,10}?(?:[\"'`(]?[\w+/~-]{12}|(?:/|is:?|with|and|using) \S{6})"
_WINDOW = 9  # words
# What is said of a password, as in "the password is wrong".
_DESCRIBES = (
    r"(?i).*(?:ed|ing|ly|ble|ive|al|[ea]nt|ect|[ao]ry|ous|ic|ful|less|id|ty|ure|en|own|here)$"
    r"|(?:wrong|right|weak|strong|short|long|blank|null|none|true|false|fine|good|okay|safe|stale|same|gone|lost|unset"
    r"|reset|used|kept|sent|read|plain(?:text)?|clear(?:text)?|random|secret|private|unique|simple|complex|below|above"
    r"|ready|done|mine|yours|that|this|what|also|still|never|always|only|just|fake|text|string|default|password)$"
)
_NO_SECRET = (
    r"[\w./-]*\.[a-z]{1,4}(?::\d+)*$|[\w.+-]+@[\w-]+\.[a-z.]+$"
    r"|#?\d[\d.:/TZ-]*[a-z]{0,6}$|[A-Z]+-\d+$|--?[a-z][a-z-]*(?:=|$)"
)


def spans(text: str, lower: str, cues: set[str]) -> Iterator[Span]:
    for cue in cues:
        for at in looks.places_of(cue, lower):
            if cue in _PHRASES:
                if phrase := compiled(r"[^\n:=]{0,20}?(?:[:=]| is) ?[\"']?((?:[a-z]{3,8} ){11,23}[a-z]{3,8})\b").match(
                    text, at
                ):
                    yield phrase.span(1)
            elif noun := compiled(_NOUN).match(lower, at + (cue == " pw")):
                is_password, before = bool(noun[1]), looks.line_before(text, at, 200)
                goes_on = text.startswith((" ", ":\n", ":\r\n"), noun.end())
                if goes_on and (is_password or compiled(_PROMISING).match(text, noun.end())):
                    yield from _after(text, noun.end(), is_password=is_password, is_login=cue not in _KEYS)
                yield from _before(before, at, is_password=is_password)


def in_other_scripts(text: str) -> Iterator[Span]:
    for noun in () if text.isascii() else _IN_OTHER_SCRIPTS:
        for at in looks.places_of(noun, text) if noun[0] in text else ():
            if found := compiled(
                r"[^\n。!-~]{0,20}+(?:[a-z]{1,12}[^\n。!-~]{1,6}+)?[:=]? ?[\"'`]?([!-~]{6,200})"
            ).match(text, at):
                given = found[1].rstrip(".,\"'`")
                if _is_told(given, is_password=True, is_linked=True):
                    yield found.start(1), found.start(1) + len(given)


def _after(text: str, at: int, *, is_password: bool, is_login: bool) -> Iterator[Span]:
    previous = ""
    for number, word in enumerate(compiled(r"\S+").finditer(text, at, at + 200)):
        gap, at = text[at : word.start()], word.end()
        if number == _WINDOW or ("\n" in gap and not previous.endswith(":")):
            return
        is_linked = f" {previous.lower()} " in _LINKS or previous.endswith(":")
        is_plain = len(word[0]) < 14 and word[0].rstrip(".,:;)").isalpha() and word[0][1:].islower()
        if len(word[0]) >= 6 and ((is_password and is_linked) or not is_plain):
            value = value_at(text, word.start())
            start, end = whole(text, value) if value.end - value.start < 400 else (value.start, value.end)
            given = text[start:end] if value.quoted else text[start:end].removesuffix(".")
            is_said = is_password and previous.lower() in ("is", "is:", "was")
            ends = value.quoted or bool(compiled(r"\.? *(?:\r?\n|\Z)|[.,] ").match(text, start + len(given)))
            # As in "admin / hunter2" and "my API key is hunter2".
            pair = (is_login and previous == "/") or (number == 1 and previous in ("is", "is:") and ends)
            if _is_told(
                given, is_password=is_password or pair, is_linked=is_linked or not number, is_login=is_login
            ) or (is_said and _is_words(given, quoted=value.quoted, ends=ends)):
                yield start, start + len(given)
                if is_linked:
                    return
        if word[0].endswith((".", "?", ";", "{")):
            return
        previous = word[0]


def _before(before: str, at: int, *, is_password: bool) -> Iterator[Span]:
    """As in "use … as the password"."""
    if link := compiled(r"(?: [\w-]{1,20}+){0,3}? (?:sa|si|rof) ").match(before[::-1]):  # as, is or for, backwards
        given = (head := before[: -len(link[0])]).rpartition(" ")[2]
        if len(given) >= 6 and _is_told(given.strip("\"'`"), is_password=is_password, is_linked=" rof " not in link[0]):
            end = at - len(before) + len(head)
            yield end - len(given), end


def _is_told(value: str, *, is_password: bool, is_linked: bool, is_login: bool = False) -> bool:
    if len(value) < (6 if is_password else 12 if is_login else 16) or " " in value:
        return False
    is_random = (looks.is_random(value) or looks.is_jumbled(value)) and not compiled(
        r"\\[nt].*\\[nt]|[\da-f]{8}-[\da-f]{4}-.*:|^[a-z]{3,}[A-Z][a-z]{1,9}:"
    ).search(value)
    if not (is_random or (is_password and is_linked and looks.is_chosen(value))):
        return False
    if looks.is_stand_in(value) or looks.is_code(value) or looks.is_place(value) or compiled(_NO_SECRET).match(value):
        return False
    if not is_random:
        if len(value) >= 12 and looks.is_mixed(value) and not value[0].isalpha() and "`" not in value:
            return True
        return not compiled(r"[=(){}\[\]<>`\"/:_]|-.*-").search(value)
    if is_password:
        return is_linked or looks.is_mixed(value) or len(value) >= 16
    is_token = bool(compiled(r"[\w+/.~-]+=*$").match(value))
    if looks.is_mixed(value):
        return (is_token or (is_linked and is_login)) and not compiled(r"(?:toolu|call|msg|req|ses)_").match(value)
    return is_linked and is_token and not compiled(r"[\da-f]{40}$").match(value)  # which is a commit


def _is_words(value: str, *, quoted: bool, ends: bool) -> bool:
    """A password of plain words."""
    if looks.is_stand_in(value) or compiled(r"(?i)password|^(?:not|too|case|auto|hard|non|read|write|re)\b").search(
        value
    ):
        return False
    if looks.is_passphrase(value):
        return True
    if compiled(_DESCRIBES).match(value):
        return False
    return ends and bool(compiled(r"[A-Za-z ]{5,60}$|\d{4,}$" if quoted else r"[A-Za-z]{5,}$|\d{4,}$").match(value))
